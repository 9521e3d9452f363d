#include "cuda/algebra/blas.hpp"
#include "cuda/algebra/elementwise.hpp"
#include "cuda/gpu.hpp"
#include "cuda/maps/few_rows.hpp"
#include "cuda/maps/map_blocks.hpp"
#include "cuda/maps/scale_rows.hpp"

namespace lowdim::cuda {
namespace {

template <Real T>
class LinearMap final : public DeviceMap {
public:
    LinearMap(const SharedContext& context, Direction direction, const Scaling& scaling,
              const std::optional<Weights>& weights)
        : DeviceMap(context),
          direction_(direction),
          scaling_(*context, scaling),
          weights_(weights ? context->clone<T>(weights->as<T>()) : Matrix<T>()) {}

private:
    void run(const MapTask& task, Flag* not_finite) const override {
        const FusedMap<T> fused{direction_, scaling_.data(), weights_};
        if (fused.run(context(), task, not_finite)) return;

        const Index columns = scaling_.size();
        const bool multiplies = weights_.rows() > 0;
        const bool needs_scratch = multiplies || samples_in(task.out).memory() == Memory::host;
        const Index length =
            needs_scratch ? block_rows<T>(context(), task.in.rows(), columns) : long_block_rows<T>(context(), task.in);
        const Buffer<T> scaled(context(), multiplies ? length * device_stride<T>(columns) : 0);

        map_blocks<T>(context(), task, length, [&](MatrixView<const T> from, MatrixView<T> to) {
            const auto scale = [&](MatrixView<const T> unscaled, MatrixView<T> result) {
                scale_rows<T>(context(), scaling_.data(), direction_, {unscaled}, result, not_finite);
            };
            const MatrixView<T> between = scaled.view(from.rows, columns, device_stride<T>(columns));
            if (!multiplies) {
                scale(from, to);
            } else if (direction_ == Direction::forward) {
                scale(from, between);
                blas::multiply<T>(context(), between, false, weights_, true, to);
                flag_non_finite<T>(context(), to, not_finite);
            } else {
                blas::multiply<T>(context(), from, false, weights_, false, between);
                scale(between, to);
            }
        });
    }

    Direction direction_;
    Buffer<ColumnScale> scaling_;
    Matrix<T> weights_;
};

template <Real T>
std::vector<double> row_errors(Context& context, const Samples& samples, const Scaling& column_scales,
                               const Matrix<T>& encoder, const Matrix<T>& decoder) {
    const Index columns = samples.columns();
    const Index length = block_rows<T>(context, samples.rows(), columns);
    const Buffer<ColumnScale> scaling(context, column_scales);
    const Buffer<T> scaled(context, length * device_stride<T>(columns));
    const Buffer<T> scored(context, length * encoder.rows());
    const Buffer<double> sums(context, std::min(samples.rows(), round_up(1 + context.block_bytes() / 8, length)));
    std::vector<double> errors(samples.rows());
    Index fetched = 0;
    for_each_block<T>(context, samples, length, [&](MatrixView<const T> block, Index first) {
        const MatrixView<T> left = scaled.view(block.rows, columns, device_stride<T>(columns));
        const MatrixView<T> scores = scored.view(block.rows, encoder.rows(), encoder.rows());
        scale_rows<T>(context, scaling.data(), Direction::forward, {block}, left);
        blas::multiply<T>(context, left, false, encoder, true, scores);
        blas::multiply<T>(context, scores, false, decoder, false, left, -1, 1);
        row_squares<T>(context, left, sums.data() + first - fetched);
        const Index done = first + block.rows;
        if (done < samples.rows() && done - fetched < sums.size()) return;
        sums.download(std::span(errors).subspan(fetched, done - fetched));
        fetched = done;
    });
    return errors;
}

template <Real T>
Matrix<double> gather_part(Context& context, const ScaledPart& part) {
    const Samples& samples = part.samples;
    const Index columns = samples.columns();
    const Index length = block_rows<double>(context, samples.rows(), columns);
    const Buffer<ColumnScale> scaling(context, part.scaling);
    Matrix<double> scaled = context.matrix<double>(length, columns);
    Matrix<double> result(part.rows(), columns);
    for_each_picked<T>(context, part, length, [&](const PickedRows<T>& picked, Index done) {
        const MatrixView<double> block = scaled.view().slice_rows(0, picked.count);
        scale_rows(context, scaling.data(), Direction::forward, picked, block);
        context.queue_copy(block, result.view().slice_rows(done, picked.count));
    });
    context.wait();
    return result;
}

}  // namespace

std::unique_ptr<RowMap> Gpu::prepare(Direction direction, const Scaling& scaling, const std::optional<Weights>& weights,
                                     Dtype dtype) {
    const Call call(*context_);
    if (dtype == Dtype::f32) return std::make_unique<LinearMap<float>>(context_, direction, scaling, weights);
    return std::make_unique<LinearMap<double>>(context_, direction, scaling, weights);
}

bool Gpu::finish_queued() {
    const Call call(*context_);
    if (context_->has_flags()) return !context_->take_flag(Context::kQueued);
    context_->wait();
    return true;
}

std::vector<double> Gpu::errors(const Samples& samples, const Scaling& scaling, const Weights& encoder,
                                const Weights& decoder) {
    const Call call(*context_);
    return with_dtype(samples.dtype(), [&]<Real T>(T) {
        return row_errors(*context_, samples, scaling, context_->clone<T>(encoder.as<T>()),
                          context_->clone<T>(decoder.as<T>()));
    });
}

Matrix<double> Gpu::gather(const ScaledPart& part) {
    const Call call(*context_);
    if (part.samples.is_sparse() && part.samples.memory() == Memory::host) return cpu_->gather(part);
    return with_precision(part.samples, Dtype::f32, [&]<Real T>(T, auto) { return gather_part<T>(*context_, part); });
}

}  // namespace lowdim::cuda
