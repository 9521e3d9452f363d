// Products of sparse rows with a panel: `kSparseLanes` vectors side by side, so that each entry of the matrix meets one
// or two cache lines, and all that is in them.
#pragma once

#include <array>

#include "backend/formulas/column_scale.hpp"
#include "backend/sparse_rows.hpp"

namespace lowdim::cpu {

using backend::kSparseLanes;

template <Real P>
using Lanes = std::array<P, kSparseLanes>;

/// The panel of up to `kSparseLanes` vectors, which are rows. It has a row for each of their columns.
template <Real P>
Matrix<P> panel_of(MatrixView<const double> vectors, int threads);

/// Turns a panel V into the W and the offsets with Z·V = X·W − offsets.
template <Real P>
Lanes<P> fold_scaling(const backend::Scaling& scaling, MatrixView<P> panel);

/// out = the block · panel − offsets, on one thread.
template <Real P>
void multiply_rows(const SparseBlock& block, const P* panel, const Lanes<P>& offsets, P* out);

/// sums += the blockᵀ · panel, on one thread.
template <Real P>
void spread_rows(const SparseBlock& block, const P* panel, P* sums);

}  // namespace lowdim::cpu
