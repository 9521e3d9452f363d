#include "linalg/subspace.hpp"

#include <cmath>

#include "linalg/directions.hpp"
#include "lowdim/error.hpp"

namespace lowdim::linalg {

using backend::transposed;

backend::Eigensystem decompose_gram(Backend& backend, MatrixView<const double> rows) {
    Backend& solver = backend.suited_to(rows.rows);
    Matrix<double> gram = solver.scratch(rows.rows, rows.rows, 6);
    backend.gemm({rows}, transposed(rows), gram, 1, 0);
    return solver.decompose(gram, backend::Wanted::vectors);
}

Matrix<double> remove_span(Backend& backend, MatrixView<double> vectors, MatrixView<const double> basis) {
    if (basis.rows == 0) return {vectors.rows, 0};
    Matrix<double> coefficients = backend.nearest_to(vectors).scratch(vectors.rows, basis.rows);
    backend.gemm({vectors}, transposed(basis), coefficients, 1, 0);
    backend.gemm({coefficients}, {basis}, vectors, -1, 1);
    return coefficients;
}

// Stathopoulos and Wu's SVQB: with UΛUᵀ the vectors' Gram matrix, the rows of Λ^(−½)UᵀV are orthonormal. One round
// resolves seven digits of their lengths, so it is repeated, and what two rounds cannot raise is dropped.
Index extend_basis(Backend& backend, MatrixView<double> basis, Index used, MatrixView<double> vectors) {
    constexpr double kResolved = 1e-14;
    constexpr double kSettled = 0.1;
    for (bool first = true;; first = false) {
        const auto [squares, vectors_of] = decompose_gram(backend, vectors);
        const double least = first ? kResolved * squares.front() : kResolved;
        const Index alive = std::ranges::count_if(squares, [&](double square) { return first || square > least; });
        const Index count = std::min(alive, basis.rows - used);
        if (count == 0 || least <= 0) return 0;

        Matrix<double> mixing = vectors_of(count);
        for (Index i = 0; i < count; ++i) multiply(mixing.row(i), 1 / std::sqrt(std::max(squares[i], least)));
        // Vectors that were nearly orthonormal are turned back, since rounding alone decided their U.
        const bool settled = !first && squares[count - 1] > kSettled;
        if (settled && count == vectors.rows) mixing = backend.multiply(transposed(vectors_of(count)), {mixing});
        const MatrixView<double> fresh = basis.slice_rows(used, count);
        backend.gemm({mixing}, {vectors}, fresh, 1, 0);
        if (settled) return count;

        vectors = vectors.slice_rows(0, count);
        backend.copy(fresh, vectors);
        remove_span(backend, vectors, basis.slice_rows(0, used));
    }
}

// Newton's iteration for the Cholesky factor of a Gram matrix that is near I. It squares the error at each step.
void reorthogonalize(Backend& backend, Matrix<double>& rows) {
    if (rows.rows() == 0) return;
    for (double error = 1; error > 1e-8;) {
        for (Index i = 0; i < rows.rows(); ++i) normalize(rows.row(i));
        Matrix<double> step = backend.multiply({rows}, transposed(rows));
        const double before = std::exchange(error, 0);
        for (Index i = 0; i < step.rows(); ++i) {
            const std::span overlaps = step.row(i).first(i);
            error = std::max(error, std::sqrt(dot(overlaps, overlaps)));
            multiply(overlaps, -1);
            std::ranges::fill(step.row(i).subspan(i), 0.0);
            step(i, i) = 1;
        }
        if (error >= before) throw NumericalError("the components are too ill-conditioned to be made orthogonal");
        if (error > 1e-15) rows = backend.multiply({step}, {rows});
    }
}

}  // namespace lowdim::linalg
