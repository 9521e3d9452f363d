#include "cuda/gpu.hpp"
#include "cuda/maps/scale_rows.hpp"
#include "cuda/network/sgd_kernel.cuh"

namespace lowdim::cuda {
namespace {

/// Every block adds to the cost of a barrier, so each must have a few thousand elements of a batch. And where each
/// reads the sums of all, they must not outnumber its own rows.
Index useful_blocks(const Context& context, Index batch_size, Index columns) {
    const Index most = context.strategies().one_barrier() ? std::llround(std::sqrt(batch_size)) : batch_size / 4;
    return std::min<Index>({batch_size * columns / 4096, most, context.card().multiprocessors});
}

/// The rows of one launch: whole batches if they fit a block, and too few of them for a display's watchdog.
Index stretch_for(Index block_rows, Index batch_size, Index rows) {
    constexpr Index kMostBatches = 1 << 12;
    if (batch_size > block_rows) return block_rows;
    const Index batches = std::min(block_rows / batch_size, kMostBatches);
    return std::min(batches * batch_size, rows);
}

/// The scaled training rows stay on the device where they fit. Otherwise they are streamed and scaled in every epoch.
/// The kernel gets the same stretches of them either way, and so rounds alike.
template <Real T>
class Sgd final : public SgdTrainer {
public:
    Sgd(const SharedContext& context, const ScaledPart& training, Index batch_size)
        : context_(context),
          training_(training),
          columns_(training.samples.columns()),
          length_(block_rows<T>(*context, training.samples.rows(), columns_)),
          stretch_(stretch_for(length_, batch_size, training.rows())),
          resident_(context->has_room_for(training.rows() * columns_ * sizeof(T))),
          scaled_(context->matrix<T>(resident_ ? training.rows() : stretch_, columns_)),
          scaling_(*context, training.scaling),
          kernel_(*context, train_sgd<T>, kSgdVectorsPerBlock * columns_,
                  useful_blocks(*context, batch_size, columns_)),
          vectors_(*context, SgdVectors::kCount * columns_),
          sums_(*context, (1 + 2 * kernel_.blocks()) * 2 * columns_),
          status_(*context, 1) {
        vectors_.clear();
        if (!resident_) return;
        for_each_picked<T>(*context, training_, length_,
                           [&](const PickedRows<T>& picked, Index done) { scale(picked, done); });
    }

    void train(std::span<double> u, std::span<double> v, const FrozenNodes& frozen, const SgdRule& rule,
               Index until_epoch, SgdStatus& status) override {
        const Call call(*context_);
        const Matrix<double> encoder = context_->clone(frozen.encoder);
        const Matrix<double> decoder = context_->clone(frozen.decoder);
        vectors_.upload(u);
        vectors_.upload(v, columns_);
        status_.upload({&status, 1});
        double* totals = context_->strategies().one_barrier() ? nullptr : sums_.data();
        const auto train_on = [&](MatrixView<const T> rows, Index first) {
            kernel_.launch({rows,
                            first,
                            until_epoch,
                            {encoder, decoder},
                            rule,
                            vectors_.data(),
                            status_.data(),
                            sums_.data() + 2 * columns_,
                            totals});
        };

        while (status.phase == SgdPhase::running && status.epochs < until_epoch) {
            for_each_stretch(train_on);
            vectors_.queue_download(u);
            vectors_.queue_download(v, columns_);
            status = status_.front();
        }
    }

private:
    void scale(const PickedRows<T>& picked, Index at) {
        scale_rows(*context_, scaling_.data(), Direction::forward, picked, scaled_.view().slice_rows(at, picked.count));
    }

    template <class Visit>
    void for_each_stretch(const Visit& visit) {
        const Index rows = training_.rows();
        if (resident_) {
            for (Index first = 0; first < rows; first += stretch_)
                visit(scaled_.view().slice_rows(first, std::min(stretch_, rows - first)), first);
            return;
        }
        for_each_picked<T>(*context_, training_, length_, [&](const PickedRows<T>& picked, Index done) {
            for (Index taken = 0; taken < picked.count;) {
                const Index filled = (done + taken) % stretch_;
                const Index count = std::min(stretch_ - filled, picked.count - taken);
                scale(picked.slice(taken, count), filled);
                taken += count;
                if (filled + count == stretch_ || done + taken == rows)
                    visit(scaled_.view().slice_rows(0, filled + count), done + taken - filled - count);
            }
        });
    }

    SharedContext context_;
    ScaledPart training_;
    Index columns_;
    Index length_;
    Index stretch_;
    bool resident_;
    Matrix<T> scaled_;
    Buffer<ColumnScale> scaling_;
    PersistentKernel<SgdArguments<T>> kernel_;
    Buffer<double> vectors_;
    Buffer<double> sums_;
    Buffer<SgdStatus> status_;
};

}  // namespace

std::unique_ptr<SgdTrainer> Gpu::sgd(const ScaledPart& training, Index batch_size) {
    const Call call(*context_);
    if (training.samples.dtype() == Dtype::f32) return std::make_unique<Sgd<float>>(context_, training, batch_size);
    return std::make_unique<Sgd<double>>(context_, training, batch_size);
}

}  // namespace lowdim::cuda
