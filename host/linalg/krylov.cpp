#include "linalg/krylov.hpp"

#include <cmath>

#include "core/streams.hpp"
#include "linalg/subspace.hpp"
#include "lowdim/error.hpp"

namespace lowdim::linalg {
namespace {

using backend::transposed;

constexpr Index kMostBlocks = 6;
constexpr Index kBlocksKeptAtRestart = 2;

/// The matrix maps every block but the newest into the basis. So a Ritz vector's residual is its part in that block,
/// times what the block's image has `outside` the basis.
double largest_residual(Backend& backend, std::span<const double> values, MatrixView<const double> newest_parts,
                        MatrixView<const double> outside, double rounding) {
    const Matrix<double> gram = backend.multiply({outside}, transposed(outside));
    const Matrix<double> weighted = backend.multiply({newest_parts}, {gram});
    const double noise = rounding * values.front();
    double largest = 0;
    for (Index k = 0; k < newest_parts.rows; ++k) {
        const double residual = std::sqrt(std::max(dot(weighted.row(k), newest_parts.row(k)), 0.0));
        if (residual > noise && noise > 0) largest = std::max(largest, (residual - noise) / std::max(values[k], noise));
    }
    return largest;
}

}  // namespace

KrylovResult leading_eigenpairs(Backend& backend, const KrylovRequest& request) {
    const Index capacity = std::min(kMostBlocks * request.block, request.size);
    Matrix<double> basis = backend.scratch(capacity, request.size);
    Matrix<double> images = backend.scratch(request.block, request.size);
    Matrix<double> projected(capacity, capacity);  // the matrix, as the basis sees it

    backend.draw_normals(request.seed, stream(Purpose::krylov_start, 0), images);
    Index newest = extend_basis(backend, basis, 0, images);
    Index used = newest;

    for (Index products = 1;; ++products, used += newest) {
        const Index older = used - newest;
        const MatrixView<const double> span = basis.view().slice_rows(0, used);
        const MatrixView<double> outside = images.view().slice_rows(0, newest);
        request.multiply(span.slice_rows(older, newest), outside);
        Matrix<double> inside(newest, used);
        backend.copy(remove_span(backend, outside, span), inside);
        for (Index i = older; i < used; ++i) {
            for (Index j = 0; j <= i; ++j) projected(i, j) = projected(j, i) = inside(i - older, j);
        }

        const backend::Eigensystem ritz = backend.suited_to(used).decompose(
            projected.view().slice_rows(0, used).slice_columns(0, used), backend::Wanted::vectors);
        const Matrix<double> wanted = ritz.vectors(request.count);
        const double residual = largest_residual(backend, ritz.values, wanted.view().slice_columns(older, newest),
                                                 outside, request.rounding);
        if (used == request.size || request.should_stop(residual, products)) {
            std::vector values(ritz.values.begin(), ritz.values.begin() + request.count);
            return {axes_from(std::move(values), backend.multiply({wanted}, {span})), residual, products};
        }

        if (used + newest > capacity && capacity < request.size) {
            used = kBlocksKeptAtRestart * request.block;
            Matrix<double> kept = backend.scratch(used, request.size);
            backend.gemm({ritz.vectors(used)}, {span}, kept, 1, 0);
            backend.copy(kept, basis.view().slice_rows(0, used));
            for (Index i = 0; i < used; ++i) {
                std::ranges::fill(projected.row(i), 0.0);
                projected(i, i) = ritz.values[i];
            }
        }
        newest = extend_basis(backend, basis, used, outside);
        if (newest == 0) throw NumericalError("the randomized solver broke down: its residual lies within its basis");
    }
}

}  // namespace lowdim::linalg
