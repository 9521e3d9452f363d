#include "cuda/sparse/sweeps.hpp"

#include "core/host_matrix.hpp"
#include "cuda/algebra/blas.hpp"
#include "cuda/algebra/elementwise.hpp"
#include "cuda/gpu.hpp"
#include "cuda/maps/map_blocks.hpp"
#include "cuda/sparse/device_rows.hpp"

namespace lowdim::cuda {
namespace sparse {
namespace {

/// Some vectors V as the W and the offsets with Z·V = X·W − offsets.
template <Real P>
struct Folded {
    Folded(Context& context, const Scaling& scaling, const ColumnScale* on_device, MatrixView<const double> vectors)
        : weights(context.matrix<P>(vectors.columns, panel_width(vectors.rows))), offsets(context, weights.columns()) {
        const Matrix<double> copy = context.clone(vectors);
        to_panel<P>(context, copy, on_device, weights);
        std::vector<double> shifts;
        for (const ColumnScale& column : scaling) shifts.push_back(column.shift());
        offsets.clear();
        blas::multiply<double>(context, context.clone<double>(as_row(shifts)), false, copy, true,
                               offsets.view(1, vectors.rows, vectors.rows));
    }

    Matrix<P> weights;
    Buffer<double> offsets;
};

/// Z's products with some vectors, which are rows in host or device memory.
template <Real P>
class Products {
public:
    Products(Context& context, const ScaledRows& z, Index vectors)
        : context_(context),
          z_(z),
          sweep_(context, z.samples, Sweep::Use::transposed),
          scaling_(context, z.scaling),
          width_(panel_width(vectors)) {}

    void times_scatter(MatrixView<const double> vectors, MatrixView<double> out) {
        const Folded<P> folded(context_, z_.scaling, scaling_.data(), vectors);
        transposed_times(out, [&](const Block& block, MatrixView<P> u) {
            multiply<P, P>(context_, block.rows, folded.weights, folded.offsets.data(), u);
        });
    }

    void combine(MatrixView<const double> weights, MatrixView<double> out) {
        const Matrix<double> copy = context_.clone(weights);
        transposed_times(out, [&](const Block& block, MatrixView<P> u) {
            to_panel<P>(context_, copy.view().slice_columns(block.first, u.rows), nullptr, u);
        });
    }

    void times_gram(MatrixView<const double> vectors, MatrixView<double> out) {
        Matrix<double> between = context_.matrix<double>(vectors.rows, z_.samples.columns());
        combine(vectors, between);
        const Folded<P> folded(context_, z_.scaling, scaling_.data(), between);
        Matrix<P> u = context_.matrix<P>(z_.samples.rows(), width_);
        sweep_.for_each([&](const Block& block) {
            multiply<P, P>(context_, block.rows, folded.weights, folded.offsets.data(),
                           u.view().slice_rows(block.first, block.rows.rows));
        });
        send<P>(u, nullptr, out);
    }

private:
    /// out = Uᵀ·Z, where `fill(block, u)` gives a block's rows of U.
    void transposed_times(MatrixView<double> out, const auto& fill) {
        const Index columns = z_.samples.columns();
        Buffer<double> buffer(context_, (columns + 1) * width_);  // Xᵀ·U, and then the sums of U's columns
        buffer.clear();
        const MatrixView<double> sums = buffer.view(columns + 1, width_, width_);
        sweep_.for_each([&](const Block& block) {
            Matrix<P> u = context_.matrix<P>(block.rows.rows, width_);
            fill(block, u.view());
            multiply<P, double>(context_, block.transposed, u, nullptr, sums);
            add_rows<P>(context_, u, &sums(columns, 0));
            z_.report(block.first + block.rows.rows, z_.samples.rows());
        });
        send<double>(sums, scaling_.data(), out);
    }

    template <Real S>
    void send(MatrixView<const S> panel, const ColumnScale* scaling, MatrixView<double> out) {
        Matrix<double> result = context_.matrix<double>(out.rows, out.columns);
        from_panel<S>(context_, panel, scaling, result);
        context_.copy(result.view(), out);
    }

    Context& context_;
    const ScaledRows& z_;
    Sweep sweep_;
    Buffer<ColumnScale> scaling_;
    Index width_;
};

/// Calls `multiply(products, vectors, out)` on as many vectors at a time as suit the context's scratch.
void by_panels(Context& context, const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out,
               const auto& multiply) {
    const Index length = std::max(z.samples.columns(), vectors.columns);
    const Index most = round_up(1 + context.block_bytes() / (length * Index{sizeof(double)}), kSparseLanes);
    for_each_piece(0, vectors.rows, most, [&](Index first, Index count) {
        with_dtype(z.dtype(), [&]<Real P>(P) {
            Products<P> products(context, z, count);
            multiply(products, vectors.slice_rows(first, count), out.slice_rows(first, count));
        });
    });
}

/// Calls `map(rows, to)` to queue the results of a few rows at a time, all in device memory.
template <Real T>
void map_rows(Context& context, const MapTask& task, Flag* not_finite, const auto& map) {
    const auto out = std::get<MatrixView<T>>(task.out);
    const Index length = block_rows<double>(context, out.rows, out.columns);
    std::optional<Downloader<T>> downloader;
    if (out.memory == Memory::host) downloader.emplace(context, out, length);
    const Sweep sweep(context, task.in, Sweep::Use::as_rows);
    for (Index first = 0; first < out.rows; first += length) {
        task.report(static_cast<double>(first) / static_cast<double>(out.rows));
        const MatrixView<T> to =
            downloader ? downloader->place(first / length) : out.slice_rows(first, std::min(length, out.rows - first));
        sweep.for_each(first, to.rows, [&](const Block& block) {
            map(block.rows, to.slice_rows(block.first - first, block.rows.rows));
        });
        flag_non_finite<T>(context, to, not_finite);
        if (downloader) downloader->send(first / length);
    }
}

template <Real T>
class PanelMap final : public DeviceMap {
public:
    PanelMap(const SharedContext& context, const Scaling& scaling, MatrixView<const double> weights)
        : DeviceMap(context), folded_(*context, scaling, Buffer<ColumnScale>(*context, scaling).data(), weights) {}

private:
    void run(const MapTask& task, Flag* not_finite) const override {
        map_rows<T>(context(), task, not_finite, [&](const Csr& rows, MatrixView<T> to) {
            multiply<T, T>(context(), rows, folded_.weights, folded_.offsets.data(), to);
        });
    }

    Folded<T> folded_;
};

class SparsePairMap final : public DeviceMap {
public:
    SparsePairMap(const SharedContext& context, const SparseBlock& weights, const std::vector<double>& offsets)
        : DeviceMap(context), weights_(Block::upload(*context, weights, 0)), start_(*context, std::ssize(offsets)) {
        std::vector<double> negated = offsets;
        for (double& offset : negated) offset = 0 - offset;
        start_.upload(negated);
    }

private:
    void run(const MapTask& task, Flag* not_finite) const override {
        with_dtype(samples_in(task.out).dtype(), [&]<Real T>(T) {
            map_rows<T>(context(), task, not_finite, [&](const Csr& rows, MatrixView<T> to) {
                Matrix<double> sums = context().matrix<double>(to.rows, to.columns);
                convert<double, double>(context(), start_.view(to.rows, to.columns, 0), sums);
                add_sparse_product(context(), rows, weights_.rows, sums, not_finite);
                convert<double, T>(context(), sums, to);
            });
        });
    }

    Block weights_;
    Buffer<double> start_;
};

}  // namespace

std::vector<PartMoments> column_moments(Context& context, const Samples& samples, const MomentsRequest& request) {
    const Index columns = samples.columns();
    std::vector<PartMoments> parts;
    for (const std::vector<double>& own : request.prescale)
        parts.push_back({0, own, std::vector<ColumnMoments>(columns)});
    Buffer<double> prescale(context, std::ssize(parts) * columns);
    Buffer<ColumnMoments> totals(context, prescale.size());
    Buffer<Index> counts(context, prescale.size());
    for (Index part = 0; part < std::ssize(parts); ++part) prescale.upload(parts[part].prescale, part * columns);
    totals.clear();
    counts.clear();

    Sweep(context, samples, Sweep::Use::transposed).for_each([&](const Block& block) {
        const Partition own = request.partition.from(block.first);
        for (int part = 0; part < std::ssize(parts); ++part) {
            add_column_moments(context, block.transposed, own, part, prescale.data() + part * columns,
                               totals.data() + part * columns, counts.data() + part * columns);
        }
        for (Index i = 0; i < block.rows.rows; ++i) ++parts[own.part_of(i)].rows;
        request.report(block.first + block.rows.rows);
    });

    std::vector<Index> stored(counts.size());
    for (Index part = 0; part < std::ssize(parts); ++part) totals.queue_download(parts[part].columns, part * columns);
    counts.download(stored);
    for (Index at = 0; at < std::ssize(stored); ++at)
        add_zeros(parts[at / columns].columns[at % columns], stored[at], parts[at / columns].rows);
    return parts;
}

void times_scatter(Context& context, const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) {
    by_panels(context, z, vectors, out, [](auto& rows, auto from, auto to) { rows.times_scatter(from, to); });
}

void combine(Context& context, const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out) {
    by_panels(context, z, weights, out, [](auto& rows, auto from, auto to) { rows.combine(from, to); });
}

}  // namespace sparse

void Gpu::times_gram(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) {
    const Call call(*context_);
    sparse::by_panels(*context_, z, vectors, out, [](auto& rows, auto from, auto to) { rows.times_gram(from, to); });
}

std::unique_ptr<RowMap> Gpu::prepare_for_sparse(const Scaling& scaling, MatrixView<const double> weights, Dtype dtype) {
    const Call call(*context_);
    if (dtype == Dtype::f32) return std::make_unique<sparse::PanelMap<float>>(context_, scaling, weights);
    return std::make_unique<sparse::PanelMap<double>>(context_, scaling, weights);
}

std::unique_ptr<RowMap> Gpu::prepare_sparse_pair(const SparseBlock& weights, const std::vector<double>& offsets) {
    const Call call(*context_);
    return std::make_unique<sparse::SparsePairMap>(context_, weights, offsets);
}

Samples Gpu::sparse_on_host(const Samples& samples) {
    const Call call(*context_);
    return sparse::download(*context_, samples);
}

}  // namespace lowdim::cuda
