#include "cuda/blas.hpp"
#include "cuda/elementwise.hpp"
#include "cuda/groups.hpp"
#include "cuda/map_blocks.hpp"
#include "cuda/scale_rows.hpp"

namespace lowdim::cuda {
namespace {

using backend::Direction;

template <Real T>
bool apply_map(Context& context, const backend::RowMap& map, MatrixView<const T> in, MatrixView<T> out) {
    const Index columns = std::ssize(map.scaling);
    const bool to_host = out.memory == Memory::host;
    const Index length =
        map.weights || to_host ? block_rows<T>(context, in.rows, columns) : long_block_rows(context, in);
    const Buffer<backend::ColumnScale> scaling(context, map.scaling);
    const Matrix<T> weights = map.weights ? context.clone<T>(map.weights->as<T>()) : Matrix<T>();
    const Buffer<T> scaled(context, map.weights ? length * device_stride<T>(columns) : 0);
    return map_blocks<T>(context, in, out, length,
                         [&](MatrixView<const T> from, Index first, MatrixView<T> to, int* not_finite) {
                             map.report(first);
                             const auto scale = [&](MatrixView<const T> unscaled, MatrixView<T> result) {
                                 scale_rows<T>(context, scaling.data(), map.direction, {unscaled}, result, not_finite);
                             };
                             const MatrixView<T> between = scaled.view(from.rows, columns, device_stride<T>(columns));
                             if (!map.weights) {
                                 scale(from, to);
                             } else if (map.direction == Direction::forward) {
                                 scale(from, between);
                                 blas::multiply<T>(context, between, false, weights, true, to);
                                 flag_non_finite<T>(context, to, not_finite);
                             } else {
                                 blas::multiply<T>(context, from, false, weights, false, between);
                                 scale(between, to);
                             }
                         });
}

template <Real T>
std::vector<double> row_errors(Context& context, const backend::Rows<T>& rows, const backend::Scaling& column_scales,
                               const Matrix<T>& encoder, const Matrix<T>& decoder) {
    const Index columns = rows.view.columns;
    const Index length = block_rows<T>(context, rows.view.rows, columns);
    const Buffer<backend::ColumnScale> scaling(context, column_scales);
    const Buffer<T> scaled(context, length * device_stride<T>(columns));
    const Buffer<T> scored(context, length * encoder.rows());
    const Buffer<double> sums(context, length);
    std::vector<double> errors(rows.view.rows);
    for_each_block(context, rows, length, [&](MatrixView<const T> block, Index first) {
        const MatrixView<T> left = scaled.view(block.rows, columns, device_stride<T>(columns));
        const MatrixView<T> scores = scored.view(block.rows, encoder.rows(), encoder.rows());
        scale_rows<T>(context, scaling.data(), Direction::forward, {block}, left);
        blas::multiply<T>(context, left, false, encoder, true, scores);
        blas::multiply<T>(context, scores, false, decoder, false, left, -1, 1);
        row_squares<T>(context, left, sums.data());
        sums.download(std::span(errors).subspan(first, block.rows));
    });
    return errors;
}

template <Real T>
Matrix<double> gather_part(Context& context, const backend::Rows<T>& rows, const backend::ScaledPart& part) {
    const Index columns = rows.view.columns;
    const Index length = block_rows<double>(context, rows.view.rows, columns);
    const Buffer<backend::ColumnScale> scaling(context, part.scaling);
    Matrix<double> scaled = context.matrix<double>(length, columns);
    Matrix<double> result(part.rows(), columns);
    for_each_picked(context, rows, part, length, [&](const PickedRows<T>& picked, Index done) {
        const MatrixView<double> block = scaled.view().slice_rows(0, picked.count);
        scale_rows(context, scaling.data(), Direction::forward, picked, block);
        context.copy(block, result.view().slice_rows(done, picked.count));
    });
    return result;
}

class Maps final : public backend::Maps {
public:
    explicit Maps(SharedContext context) : context_(std::move(context)) {}

    bool apply(const backend::RowMap& map, MatrixView<const float> in, MatrixView<float> out) override {
        const Call call(*context_);
        return apply_map(*context_, map, in, out);
    }
    bool apply(const backend::RowMap& map, MatrixView<const double> in, MatrixView<double> out) override {
        const Call call(*context_);
        return apply_map(*context_, map, in, out);
    }

    std::vector<double> errors(const Samples& samples, const backend::Scaling& scaling, const backend::Weights& encoder,
                               const backend::Weights& decoder) override {
        const Call call(*context_);
        return samples.visit([&]<Real T>(const backend::Rows<T>& rows) {
            return row_errors(*context_, rows, scaling, context_->clone<T>(encoder.as<T>()),
                              context_->clone<T>(decoder.as<T>()));
        });
    }

    Matrix<double> gather(const backend::ScaledPart& part) override {
        const Call call(*context_);
        return part.samples.visit([&](const auto& rows) { return gather_part(*context_, rows, part); });
    }

private:
    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::Maps> make_maps(const SharedContext& context) { return std::make_unique<Maps>(context); }

}  // namespace lowdim::cuda
