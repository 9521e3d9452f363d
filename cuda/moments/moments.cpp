#include "core/host_matrix.hpp"
#include "cuda/algebra/blas.hpp"
#include "cuda/algebra/elementwise.hpp"
#include "cuda/gpu.hpp"
#include "cuda/maps/scale_rows.hpp"
#include "cuda/moments/digit_products.hpp"
#include "cuda/moments/kernels.hpp"
#include "cuda/sparse/sweeps.hpp"

namespace lowdim::cuda {
namespace {

/// One part's moments, on the device for the length of a sweep.
struct PartOnDevice {
    Index rows = 0;
    Buffer<ColumnMoments> moments;
    Buffer<ColumnScale> centring;
    Matrix<double> products;

    PartOnDevice(Context& context, const std::vector<double>& prescale, bool with_products)
        : moments(context, std::ssize(prescale)),
          centring(context, std::ssize(prescale)),
          products(context.zeros(with_products ? std::ssize(prescale) : 0)) {
        Scaling scaling(prescale.size());
        for (std::size_t j = 0; j < prescale.size(); ++j) scaling[j].prescale = prescale[j];
        centring.upload(scaling);
    }

    /// The result is complete after the next wait.
    void hand_over(Context& context, Memory memory, PartMoments& result) {
        const Index size = products.rows();
        result.rows = rows;
        result.columns.resize(moments.size());
        moments.queue_download(result.columns);
        if (memory == Memory::host || size == 0) {
            result.products = {size, size};
            return context.queue_copy(products.view(), result.products.view());
        }
        result.diagonal.resize(size);
        context.queue_copy(diagonal_of(products), MatrixView<double>{result.diagonal.data(), size, 1});
        result.products = std::move(products);
    }
};

/// Centres a block in scratch of type `T`, multiplies it slice by slice, and adds the slices to a part's products.
template <Real T>
class FloatProducts {
public:
    /// The slices' products may take a few blocks' room.
    static Index most_rows(const Context& context, Index rows, Index columns) {
        const Index slices = std::max<Index>(4 * context.block_bytes() / (columns * columns * sizeof(T)), 1);
        return std::min(block_rows<T>(context, rows, columns), slices * blas::kSliceLength);
    }

    FloatProducts(Context& context, Index rows, Index columns)
        : context_(context),
          centred_(context, (rows + divide_up(rows, blas::kSliceLength)) * device_stride<T>(columns)),
          products_(context, divide_up(rows, blas::kSliceLength) * columns * columns) {}

    template <Real In>
    void add(const PickedRows<In>& rows, PartOnDevice& part, const double* shifts) {
        const Index columns = rows.block.columns;
        const Index slices = divide_up(rows.count, blas::kSliceLength);
        const MatrixView<T> centred = centred_.view(round_up(rows.count, slices), columns, device_stride<T>(columns));
        scale_rows(context_, part.centring.data(), Direction::forward, rows, centred);
        if (centred.rows > rows.count) {
            const MatrixView<T> padding = centred.slice_rows(rows.count, centred.rows - rows.count);
            LOWDIM_CHECKED(cudaMemsetAsync, padding.data, 0, padding.rows * padding.stride * sizeof(T),
                           context_.stream());
        }
        blas::sliced_cross_products<T>(context_, centred, false, slices, products_.data());
        merge_products(context_, products_.data(), slices, merge_weight(part.rows, rows.count), shifts, part.products);
    }

private:
    Context& context_;
    Buffer<T> centred_;
    Buffer<T> products_;
};

template <Real T, Real P>
std::vector<PartMoments> sweep_moments(Context& context, const Samples& samples, const MomentsRequest& request) {
    const Index columns = samples.columns();
    const bool with_products = request.order == Order::pairs;
    const int planes = with_products ? DigitProducts::planes_for(context, samples.element(), kDtypeOf<P>, columns) : 0;

    // Rounding follows the blocks, so they are the same whether the rows are on the device or streamed.
    Index length = block_rows<T>(context, samples.rows(), columns);
    std::optional<DigitProducts> digits;
    std::optional<FloatProducts<P>> floats;
    if (planes > 0) {
        length = DigitProducts::terms_at_once(context, columns, length, samples.rows());
        digits.emplace(context, planes, columns, length);
    } else if (with_products) {
        length = FloatProducts<P>::most_rows(context, samples.rows(), columns);
        floats.emplace(context, length, columns);
    }
    std::vector<PartOnDevice> parts;
    for (const auto& prescale : request.prescale) parts.emplace_back(context, prescale, with_products);
    RowPicker picker(context, request.partition, length);
    const Buffer<ColumnSums> partials(context, survey_scratch<T>(context, length, columns));
    const Buffer<ColumnMoments> of_block(context, columns);
    const Buffer<double> shifts(context, columns);

    for_each_block<T>(context, samples, length, [&](MatrixView<const T> block, Index first) {
        for (int index = 0; index < std::ssize(parts); ++index) {
            const PickedRows<T> picked = picker.pick(block, first, index);
            if (picked.count == 0) continue;
            PartOnDevice& part = parts[index];
            merge_columns(context, picked,
                          {part.rows, part.moments.data(), of_block.data(), part.centring.data(), shifts.data()},
                          partials.data());
            if (floats) floats->add(picked, part, shifts.data());
            if (digits) {
                digits->add_columns(picked, part.centring.data(), of_block.data(),
                                    merge_weight(part.rows, picked.count), shifts.data(), part.products);
            }
            part.rows += picked.count;
        }
        request.report(first + block.rows);
    });

    std::vector<PartMoments> result(parts.size());
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (digits) DigitProducts::finish(context, parts[index].products);
        result[index].prescale = request.prescale[index];
        result[index].bits = planes == 1 ? std::numeric_limits<double>::digits : 8 * planes;
        parts[index].hand_over(context, request.memory, result[index]);
    }
    context.wait();
    return result;
}

}  // namespace

std::vector<PartMoments> Gpu::moments(const Samples& samples, const MomentsRequest& request) {
    const Call call(*context_);
    if (samples.is_sparse() && request.order == Order::columns)
        return sparse::column_moments(*context_, samples, request);
    return with_precision(samples, request.precision,
                          [&]<Real T, Real P>(T, P) { return sweep_moments<T, P>(*context_, samples, request); });
}

std::optional<Cell> Gpu::find_non_finite(const Samples& samples) {
    const Call call(*context_);
    if (samples.is_sparse()) return cpu_->find_non_finite(sparse_on_host(samples));
    Buffer<Flag> flag(*context_, 1);
    flag.clear();
    with_precision(samples, Dtype::f32, [&]<Real T>(T, auto) {
        for_each_block<T>(
            *context_, samples, long_block_rows<T>(*context_, samples),
            [&](MatrixView<const T> block, Index first) { flag_non_finite(*context_, block, flag.data(), first); });
    });
    const auto cell = static_cast<Index>(~flag.front());
    return cell < 0 ? std::nullopt : std::optional(Cell{cell / samples.columns(), cell % samples.columns()});
}

}  // namespace lowdim::cuda
