#include "cuda/blas.hpp"
#include "cuda/elementwise.hpp"
#include "cuda/groups.hpp"
#include "cuda/moments_kernels.hpp"
#include "cuda/scale_rows.hpp"

namespace lowdim::cuda {
namespace {

using backend::MomentsRequest;
using backend::PartMoments;

/// One part's moments, on the device for the length of a sweep.
struct PartOnDevice {
    Index rows = 0;
    Buffer<backend::ColumnMoments> moments;
    Buffer<backend::ColumnScale> centring;
    Buffer<double> products;

    PartOnDevice(Context& context, const std::vector<double>& prescale, bool with_products)
        : moments(context, std::ssize(prescale)),
          centring(context, std::ssize(prescale)),
          products(context, with_products ? std::ssize(prescale) * std::ssize(prescale) : 0) {
        backend::Scaling scaling(prescale.size());
        for (std::size_t j = 0; j < prescale.size(); ++j) scaling[j].prescale = prescale[j];
        centring.upload(scaling);
        if (with_products) products.clear();
    }

    PartMoments download(const std::vector<double>& prescale) const {
        const Index size = products.size() > 0 ? moments.size() : 0;
        PartMoments result{rows, prescale, std::vector<backend::ColumnMoments>(moments.size()),
                           Matrix<double>(size, size)};
        moments.download(result.columns);
        if (size > 0) products.download({result.products.data(), static_cast<std::size_t>(size * size)});
        return result;
    }
};

/// Centres a block in scratch of type `T`, multiplies it slice by slice, and adds the slices to a part's products.
template <Real T>
class BlockProducts {
public:
    /// The slices' products may take a few blocks' room.
    static Index most_rows(const Context& context, Index rows, Index columns) {
        const Index slices = std::max<Index>(4 * context.block_bytes() / (columns * columns * sizeof(T)), 1);
        return std::min(block_rows<T>(context, rows, columns), slices * blas::kSliceLength);
    }

    BlockProducts(Context& context, Index rows, Index columns)
        : context_(context),
          centred_(context, (rows + backend::divide_up(rows, blas::kSliceLength)) * device_stride<T>(columns)),
          products_(context, backend::divide_up(rows, blas::kSliceLength) * columns * columns) {}

    template <Real In>
    void add(const PickedRows<In>& rows, PartOnDevice& part, const double* shifts) {
        const Index columns = rows.block.columns;
        const Index slices = backend::divide_up(rows.count, blas::kSliceLength);
        const MatrixView<T> centred =
            centred_.view(backend::round_up(rows.count, slices), columns, device_stride<T>(columns));
        scale_rows(context_, part.centring.data(), backend::Direction::forward, rows, centred);
        if (centred.rows > rows.count) {
            const MatrixView<T> padding = centred.slice_rows(rows.count, centred.rows - rows.count);
            LOWDIM_CHECKED(cudaMemsetAsync, padding.data, 0, padding.rows * padding.stride * sizeof(T),
                           context_.stream());
        }
        blas::sliced_cross_products<T>(context_, centred, false, slices, products_.data());
        merge_products(context_, products_.data(), slices, backend::merge_weight(part.rows, rows.count), shifts,
                       part.products.view(columns, columns, columns));
    }

private:
    Context& context_;
    Buffer<T> centred_;
    Buffer<T> products_;
};

template <Real T, Real P>
std::vector<PartMoments> sweep_moments(Context& context, const backend::Rows<T>& rows, const MomentsRequest& request) {
    const Index columns = rows.view.columns;
    const bool with_products = request.order == backend::Order::pairs;
    const Index length = with_products ? BlockProducts<P>::most_rows(context, rows.view.rows, columns)
                                       : long_block_rows(context, rows.view);
    std::vector<PartOnDevice> parts;
    for (const auto& prescale : request.prescale) parts.emplace_back(context, prescale, with_products);
    RowPicker picker(context, request.partition, length);
    const Buffer<backend::ColumnSums> partials(context, survey_scratch<T>(context, length, columns));
    const Buffer<double> shifts(context, columns);
    BlockProducts<P> products(context, with_products ? length : 0, columns);

    for_each_block(context, rows, length, [&](MatrixView<const T> block, Index first) {
        for (int index = 0; index < std::ssize(parts); ++index) {
            const PickedRows<T> picked = picker.pick(block, first, index);
            if (picked.count == 0) continue;
            PartOnDevice& part = parts[index];
            merge_columns(context, picked, {part.rows, part.moments.data(), part.centring.data(), shifts.data()},
                          partials.data());
            if (with_products) products.add(picked, part, shifts.data());
            part.rows += picked.count;
        }
        request.report(first + block.rows);
    });

    std::vector<PartMoments> result;
    for (std::size_t index = 0; index < parts.size(); ++index)
        result.push_back(parts[index].download(request.prescale[index]));
    return result;
}

/// One sweep with one wait shows that there is none. Only if there is does a second look for it.
template <Real T>
std::optional<backend::Cell> search_non_finite(Context& context, const backend::Rows<T>& rows) {
    const Index length = long_block_rows(context, rows.view);
    Buffer<int> any(context, 1);
    any.clear();
    for_each_block(context, rows, length,
                   [&](MatrixView<const T> block, Index) { flag_non_finite(context, block, any.data()); });
    if (any.front() == 0) return std::nullopt;

    std::optional<backend::Cell> found;
    for_each_block(context, rows, length, [&](MatrixView<const T> block, Index first) {
        if (found) return;
        found = first_non_finite(context, block);
        if (found) found->row += first;
    });
    return found;
}

class Statistics final : public backend::Statistics {
public:
    explicit Statistics(SharedContext context) : context_(std::move(context)) {}

    std::vector<PartMoments> moments(const Samples& samples, const MomentsRequest& request) override {
        const Call call(*context_);
        return backend::with_precision(samples, request.precision,
                                       [&]<Real T, Real P>(const backend::Rows<T>& rows, P) {
                                           return sweep_moments<T, P>(*context_, rows, request);
                                       });
    }

    std::optional<backend::Cell> find_non_finite(const Samples& samples) override {
        const Call call(*context_);
        return samples.visit([&](const auto& rows) { return search_non_finite(*context_, rows); });
    }

private:
    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::Statistics> make_statistics(const SharedContext& context) {
    return std::make_unique<Statistics>(context);
}

}  // namespace lowdim::cuda
