#include "linalg/krylov.hpp"

#include <cmath>

#include "core/streams.hpp"
#include "linalg/subspace.hpp"
#include "lowdim/error.hpp"

namespace lowdim::linalg {
namespace {

constexpr Index kMostBlocks = 6;
constexpr Index kBlocksKeptAtRestart = 2;

/// The matrix maps every block but the newest into the basis. So a Ritz vector's residual is its part in that block,
/// times what the block's image has outside the basis, of which this is the Gram matrix.
double largest_residual(Backend& cpu, std::span<const double> values, MatrixView<const double> newest_parts,
                        MatrixView<const double> gram, double rounding) {
    const Matrix<double> weighted = cpu.multiply({newest_parts}, {gram});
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
    Matrix<double> fresh = backend.scratch(request.block, request.size);
    Matrix<double> projected(capacity, capacity);  // the matrix, as the basis sees it

    // Adds what a block has outside the first `used` rows of the basis, and returns how many rows that took.
    const auto extend = [&](Index used, MatrixView<double> outside, const BlockSplit& split) {
        if (!split.is_independent || used + outside.rows > capacity) return extend_basis(backend, basis, used, outside);
        backend.copy(fresh.view().slice_rows(0, outside.rows), basis.view().slice_rows(used, outside.rows));
        return outside.rows;
    };

    backend.draw_normals(request.seed, stream(Purpose::krylov_start, 0), images);
    Index newest = extend(0, images, split_block(backend, images, {}, fresh));
    Index used = newest;

    for (Index products = 1;; ++products, used += newest) {
        const Index older = used - newest;
        const MatrixView<const double> span = basis.view().slice_rows(0, used);
        const MatrixView<double> outside = images.view().slice_rows(0, newest);
        request.multiply(span.slice_rows(older, newest), outside);
        const BlockSplit split = split_block(backend, outside, span, fresh.view().slice_rows(0, newest));
        for (Index i = older; i < used; ++i) {
            for (Index j = 0; j <= i; ++j) projected(i, j) = projected(j, i) = split.inside(i - older, j);
        }

        const bool restarts = used + newest > capacity && capacity < request.size;
        const Index kept = restarts ? kBlocksKeptAtRestart * request.block : request.count;
        const backend::Eigensystem ritz = backend.suited_to(used).decompose(
            projected.view().slice_rows(0, used).slice_columns(0, used), backend::Wanted::leading(kept));
        const Matrix<double> wanted = ritz.vectors(request.count);
        const double residual = largest_residual(
            backend.on_host(), ritz.values, wanted.view().slice_columns(older, newest), split.gram, request.rounding);
        if (used == request.size || request.should_stop(residual, products)) {
            std::vector values(ritz.values.begin(), ritz.values.begin() + request.count);
            Axes axes = axes_from(std::move(values), backend.multiply({wanted}, {span}));
            axes.partial = true;
            return {std::move(axes), residual, products};
        }

        if (restarts) {
            used = kept;
            Matrix<double> best = backend.scratch(used, request.size);
            backend.gemm({ritz.vectors(used)}, {span}, best, 1, 0);
            backend.copy(best, basis.view().slice_rows(0, used));
            for (Index i = 0; i < used; ++i) {
                std::ranges::fill(projected.row(i), 0.0);
                projected(i, i) = ritz.values[i];
            }
        }
        newest = extend(used, outside, split);
        if (newest == 0) throw NumericalError("the randomized solver broke down: its residual lies within its basis");
    }
}

}  // namespace lowdim::linalg
