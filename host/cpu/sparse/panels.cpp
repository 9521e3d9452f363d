#include "cpu/sparse/panels.hpp"

#include "core/vectorized.hpp"

namespace lowdim::cpu {
namespace {

template <Real P>
LOWDIM_PORTABLE void add_lanes(P* __restrict to, P factor, const P* __restrict from) {
#pragma omp simd
    for (Index lane = 0; lane < kSparseLanes; ++lane) to[lane] += factor * from[lane];
}

/// Two sums side by side hide the latency of each other's additions.
template <Real T, Real P>
LOWDIM_VECTORIZED void multiply_loop(std::span<const Index> starts, const SparseColumn* columns, const T* values,
                                     const P* panel, const P* offsets, P* out) {
    for (std::size_t row = 0; row + 1 < starts.size(); ++row, out += kSparseLanes) {
        Lanes<P> even{};
        Lanes<P> odd{};
        const Index end = starts[row + 1];
        Index at = starts[row];
        for (; at + 1 < end; at += 2) {
            add_lanes<P>(even.data(), values[at], panel + columns[at] * kSparseLanes);
            add_lanes<P>(odd.data(), values[at + 1], panel + columns[at + 1] * kSparseLanes);
        }
        if (at < end) add_lanes<P>(even.data(), values[at], panel + columns[at] * kSparseLanes);
#pragma omp simd
        for (Index lane = 0; lane < kSparseLanes; ++lane) out[lane] = (even[lane] + odd[lane]) - offsets[lane];
    }
}

template <Real T, Real P>
LOWDIM_VECTORIZED void spread_loop(std::span<const Index> starts, const SparseColumn* columns, const T* values,
                                   const P* panel, P* sums) {
    for (std::size_t row = 0; row + 1 < starts.size(); ++row, panel += kSparseLanes) {
        Lanes<P> own{};
#pragma omp simd
        for (Index lane = 0; lane < kSparseLanes; ++lane) own[lane] = panel[lane];
        const Index end = starts[row + 1];
        for (Index at = starts[row]; at < end; ++at)
            add_lanes<P>(sums + columns[at] * kSparseLanes, values[at], own.data());
    }
}

template <Real P>
LOWDIM_VECTORIZED Lanes<P> fold_loop(const backend::Scaling& scaling, P* panel) {
    Lanes<double> sums{};
    for (const backend::ColumnScale& column : scaling) {
        const double shift = column.shift();
        const double factor = column.factor();
#pragma omp simd
        for (Index lane = 0; lane < kSparseLanes; ++lane) {
            sums[lane] += shift * panel[lane];
            panel[lane] = static_cast<P>(factor * panel[lane]);
        }
        panel += kSparseLanes;
    }
    Lanes<P> offsets{};
    std::ranges::copy(sums, offsets.begin());
    return offsets;
}

/// No product is in a lower precision than its values.
template <Real P>
void with_values(const SparseBlock& block, const auto& function) {
    if constexpr (std::same_as<P, double>) return block.with_values(function);
    function(static_cast<const float*>(block.values));
}

}  // namespace

template <Real P>
Matrix<P> panel_of(MatrixView<const double> vectors, int threads) {
    Matrix<P> panel(vectors.columns, kSparseLanes);
    if (vectors.rows < kSparseLanes) std::fill_n(panel.data(), panel.rows() * kSparseLanes, P{0});
    Samples(vectors.data, vectors.columns, vectors.rows, {1, vectors.stride})
        .read(panel.view().slice_columns(0, vectors.rows), threads);
    return panel;
}

template <Real P>
Lanes<P> fold_scaling(const backend::Scaling& scaling, MatrixView<P> panel) {
    return fold_loop(scaling, panel.data);
}

template <Real P>
void multiply_rows(const SparseBlock& block, const P* panel, const Lanes<P>& offsets, P* out) {
    with_values<P>(block, [&](const auto* values) {
        multiply_loop(block.starts, block.columns, values, panel, offsets.data(), out);
    });
}

template <Real P>
void spread_rows(const SparseBlock& block, const P* panel, P* sums) {
    with_values<P>(block, [&](const auto* values) { spread_loop(block.starts, block.columns, values, panel, sums); });
}

template Matrix<float> panel_of(MatrixView<const double>, int);
template Matrix<double> panel_of(MatrixView<const double>, int);
template Lanes<float> fold_scaling(const backend::Scaling&, MatrixView<float>);
template Lanes<double> fold_scaling(const backend::Scaling&, MatrixView<double>);
template void multiply_rows(const SparseBlock&, const float*, const Lanes<float>&, float*);
template void multiply_rows(const SparseBlock&, const double*, const Lanes<double>&, double*);
template void spread_rows(const SparseBlock&, const float*, float*);
template void spread_rows(const SparseBlock&, const double*, double*);

}  // namespace lowdim::cpu
