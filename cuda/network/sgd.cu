#include "cuda/gpu.hpp"
#include "cuda/maps/scale_rows.hpp"
#include "cuda/network/sgd_kernel.cuh"

namespace lowdim::cuda {
namespace {

/// Every block adds to the cost of a synchronisation, so each must have a few thousand elements of a batch.
Index useful_blocks(const Context& context, Index batch_size, Index columns) {
    return std::min<Index>({batch_size * columns / 4096, batch_size / 4, context.multiprocessors()});
}

/// The scaled training rows stay on the device where they fit. Otherwise they are streamed and scaled in every epoch.
template <Real T>
class Sgd final : public SgdTrainer {
public:
    Sgd(const SharedContext& context, const ScaledPart& training, Index batch_size)
        : context_(context),
          training_(training),
          columns_(training.samples.columns()),
          length_(block_rows<T>(*context, training.samples.rows(), columns_)),
          resident_(context->has_room_for(training.rows() * columns_ * sizeof(T))),
          scaled_(context->matrix<T>(resident_ ? training.rows() : length_, columns_)),
          scaling_(*context, training.scaling),
          kernel_(*context, train_sgd<T>, kSgdVectorsPerBlock * columns_,
                  useful_blocks(*context, batch_size, columns_)),
          vectors_(*context, SgdVectors::kCount * columns_),
          sums_(*context, (1 + kernel_.blocks()) * 2 * columns_),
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
        const auto train_on = [&](MatrixView<const T> rows, Index first) {
            kernel_.launch({rows,
                            first,
                            until_epoch,
                            {encoder, decoder},
                            rule,
                            vectors_.data(),
                            status_.data(),
                            sums_.data() + 2 * columns_,
                            sums_.data()});
        };

        while (status.phase == SgdPhase::running && status.epochs < until_epoch) {
            if (resident_) {
                train_on(scaled_, 0);
            } else {
                for_each_picked<T>(*context_, training_, length_,
                                   [&](const PickedRows<T>& picked, Index done) { train_on(scale(picked, 0), done); });
            }
            status = status_.front();
        }
        vectors_.download(u);
        vectors_.download(v, columns_);
    }

private:
    MatrixView<const T> scale(const PickedRows<T>& picked, Index at) {
        const MatrixView<T> out = scaled_.view().slice_rows(at, picked.count);
        scale_rows(*context_, scaling_.data(), Direction::forward, picked, out);
        return out;
    }

    SharedContext context_;
    ScaledPart training_;
    Index columns_;
    Index length_;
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
