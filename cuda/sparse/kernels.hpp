// Kernels on sparse rows. Each is queued on the context's stream, and every pointer is to device memory. None uses
// atomics on values, so results repeat bit for bit.
#pragma once

#include "cuda/context.hpp"

namespace lowdim::cuda::sparse {

/// CSR rows, each of whose columns rise and are in range.
struct Csr {
    Csr slice(Index first, Index count) const { return {count, starts + first, columns, values, dtype}; }

    Index rows = 0;
    const int* starts = nullptr;
    const int* columns = nullptr;
    const void* values = nullptr;
    Dtype dtype = Dtype::f64;
};

/// Raises the flag unless the rows are as `Csr` says. Their starts must be sound.
void flag_disorder(Context& context, const Csr& x, Index columns, Flag* flag);

/// Writes the entries into a matrix of zeros, which has their precision.
void expand(Context& context, const Csr& x, const AnyView& dense);

/// The columns of a panel: some vectors side by side, and zeros up to a multiple of four.
constexpr Index panel_width(Index vectors) { return round_up(vectors, 4); }

/// panel = (vectors · D⁻¹)ᵀ, or vectorsᵀ if the scaling is null.
template <Real P>
void to_panel(Context& context, MatrixView<const double> vectors, const ColumnScale* scaling, MatrixView<P> panel);

/// vectors = (D⁻¹ · sums − shifts · the last row of sums)ᵀ, or sumsᵀ if the scaling is null.
template <Real S>
void from_panel(Context& context, MatrixView<const S> sums, const ColumnScale* scaling, MatrixView<double> vectors);

/// out = x · panel − offsets, or with no offsets out += x · panel. It may lack the panel's padding.
template <Real P, Real Out>
void multiply(Context& context, const Csr& x, MatrixView<const P> panel, const double* offsets, MatrixView<Out> out);

/// sums += the sum of the panel's rows.
template <Real P>
void add_rows(Context& context, MatrixView<const P> panel, double* sums);

/// sums += x · weights. The flag is raised if an entry of x is not finite.
void add_sparse_product(Context& context, const Csr& x, const Csr& weights, MatrixView<double> sums, Flag* not_finite);

/// Merges the moments of the entries that are in one part into `totals`, and adds to their `counts`. `transposed` has
/// a row for each column, and the partition starts at its first column.
void add_column_moments(Context& context, const Csr& transposed, const Partition& partition, int part,
                        const double* prescale, ColumnMoments* totals, Index* counts);

}  // namespace lowdim::cuda::sparse
