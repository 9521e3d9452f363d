#include "methods/pca/subspace.hpp"

#include <cmath>

#include "lowdim/error.hpp"
#include "methods/directions.hpp"

namespace lowdim::methods::pca {
namespace {

using backend::transposed;

backend::Eigensystem decompose_gram(backend::Backend& backend, MatrixView<const double> rows) {
    return backend.algebra->decompose(backend.algebra->multiply({rows}, transposed(rows)), backend::Wanted::vectors);
}

/// Each projection leaves rounding errors in the span, 16 digits smaller than what it removed. So it is repeated until
/// they no longer outweigh what lies outside.
void remove_span_fully(backend::Backend& backend, MatrixView<double> vectors, MatrixView<const double> basis) {
    const auto squared_norm = [](MatrixView<const double> matrix) {
        double sum = 0;
        for (Index i = 0; i < matrix.rows; ++i) sum += backend::dot(matrix.row(i), matrix.row(i));
        return sum;
    };
    for (double removed = INFINITY; removed > squared_norm(vectors);) {
        removed = squared_norm(remove_span(backend, vectors, basis));
    }
}

}  // namespace

Matrix<double> remove_span(backend::Backend& backend, MatrixView<double> vectors, MatrixView<const double> basis) {
    if (basis.rows == 0) return {vectors.rows, 0};
    Matrix<double> coefficients = backend.algebra->multiply({vectors}, transposed(basis));
    backend.algebra->multiply_into({coefficients}, {basis}, vectors, -1, 1);
    return coefficients;
}

// Stathopoulos and Wu's SVQB: with UΛUᵀ the vectors' Gram matrix, the rows of Λ^(−½)UᵀV are orthonormal. One round
// resolves seven digits of their lengths, so it is repeated, and what two rounds cannot raise is dropped.
Index extend_basis(backend::Backend& backend, MatrixView<double> basis, Index used, MatrixView<double> vectors) {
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
        if (settled && count == vectors.rows)
            mixing = backend.algebra->multiply(transposed(vectors_of(count)), {mixing});
        const MatrixView<double> fresh = basis.slice_rows(used, count);
        backend.algebra->multiply_into({mixing}, {vectors}, fresh, 1, 0);
        if (settled) return count;

        vectors = vectors.slice_rows(0, count);
        backend.storage->copy(backend::as_bytes<const double>(fresh), backend::as_bytes(vectors));
        remove_span(backend, vectors, basis.slice_rows(0, used));
    }
}

// Newton's iteration for the Cholesky factor of a Gram matrix that is near I. It squares the error at each step.
void straighten(backend::Backend& backend, Matrix<double>& rows) {
    if (rows.rows() == 0) return;
    for (double error = 1; error > 1e-8;) {
        for (Index i = 0; i < rows.rows(); ++i) normalize(rows.row(i));
        Matrix<double> step = backend.algebra->multiply({rows}, transposed(rows));
        const double before = std::exchange(error, 0);
        for (Index i = 0; i < step.rows(); ++i) {
            const std::span overlaps = step.row(i).first(i);
            error = std::max(error, std::sqrt(backend::dot(overlaps, overlaps)));
            multiply(overlaps, -1);
            std::ranges::fill(step.row(i).subspan(i), 0.0);
            step(i, i) = 1;
        }
        if (error >= before) throw NumericalError("the components are too ill-conditioned to be made orthogonal");
        if (error > 1e-15) rows = backend.algebra->multiply({step}, {rows});
    }
}

// A block form of one-sided Jacobi. The eigenvectors of the rows' Gram matrix rotate them, which disturbs no column by
// more than its own rounding. The rows that come out large are done, and the rest go round again on their own scale.
Axes singular_axes(backend::Backend& backend, Matrix<double> matrix, double floor) {
    constexpr double kLevel = 1e-4;
    constexpr double kSmallest = 1e-280;
    std::vector<double> squares;
    Matrix<double> directions(matrix.rows(), matrix.columns());
    while (matrix.rows() > 0) {
        const Index done = std::ssize(squares);
        remove_span_fully(backend, matrix, directions.view().slice_rows(0, done));
        const auto [values, vectors_of] = decompose_gram(backend, matrix);
        const double least = std::max({kLevel * values.front(), done > 0 ? floor * squares.front() : 0, kSmallest});
        const Index count = std::ranges::count_if(values, [&](double value) { return value > least; });
        if (count == 0) break;

        const Matrix<double> rotation = vectors_of(matrix.rows());
        Matrix<double> large = backend.algebra->multiply({rotation.view().slice_rows(0, count)}, {matrix});
        straighten(backend, large);
        std::copy_n(large.data(), count * large.columns(), &directions(done, 0));
        for (Index k = 0; k < count; ++k) squares.push_back(done > 0 ? std::min(values[k], squares.back()) : values[k]);
        if (count == matrix.rows()) break;
        matrix = backend.algebra->multiply({rotation.view().slice_rows(count, matrix.rows() - count)}, {matrix});
    }
    return axes_from(std::move(squares), std::move(directions));
}

}  // namespace lowdim::methods::pca
