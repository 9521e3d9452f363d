#include "linalg/subspace.hpp"

#include <cmath>

#include "linalg/directions.hpp"
#include "lowdim/error.hpp"

namespace lowdim::linalg {

using backend::transposed;

namespace {

/// Whether rows with this Gram matrix come out of one more round of CholeskyQR orthonormal to rounding.
bool is_near_identity(MatrixView<const double> gram) {
    double squares = 0;
    for (Index i = 0; i < gram.rows; ++i) squares += dot(gram.row(i), gram.row(i)) - 2 * gram(i, i) + 1;
    return squares < 0.25;  // false for NaN too
}

[[noreturn]] void refuse_components() {
    throw NumericalError("the components are too ill-conditioned to be made orthogonal");
}

}  // namespace

backend::Eigensystem decompose_gram(Backend& backend, MatrixView<const double> rows) {
    Backend& solver = backend.suited_to(rows.rows);
    Matrix<double> gram = solver.square(rows.rows);
    backend.gemm({rows}, transposed(rows), gram, 1, 0);
    return solver.decompose(gram, {.at_once = rows.rows});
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

BlockSplit split_block(Backend& backend, MatrixView<double> vectors, MatrixView<const double> basis, Index first,
                       MatrixView<double> fresh) {
    const MatrixView<const double> near = basis.slice_rows(first, basis.rows - first);
    // The two Gram matrices and the coefficients lie side by side, and reach the host in one copy.
    const Index count = vectors.rows;
    Matrix<double> found = backend.nearest_to(fresh).scratch(count, 2 * count + near.rows);
    if (near.rows > 0)
        backend.copy(remove_span(backend, vectors, near), found.view().slice_columns(2 * count, near.rows));
    backend.copy(vectors, fresh);
    backend.cholesky_qr(fresh, found.view().slice_columns(0, count));
    remove_span(backend, fresh, basis);
    backend.cholesky_qr(fresh, found.view().slice_columns(count, count));

    found = backend.fetched(std::move(found));
    return {copy_as<double>(found.view().slice_columns(2 * count, near.rows)),
            copy_as<double>(found.view().slice_columns(0, count)),
            is_near_identity(found.view().slice_columns(count, count))};
}

Matrix<double> orthonormalized(Backend& backend, Matrix<double> rows) {
    for (int round = 0; round < 2; ++round) {
        Matrix<double> gram = backend.nearest_to(rows).scratch(rows.rows(), rows.rows());
        backend.cholesky_qr(rows, gram);
        gram = backend.fetched(std::move(gram));
        // Cholesky's factorisation is blind to the rows' lengths, so one round serves if their angles are nearly right.
        std::vector<backend::RescaledLine> lines;
        for (Index i = 0; i < gram.rows(); ++i) lines.push_back({i, 1 / std::sqrt(gram(i, i))});
        backend.on_host().rescale(gram, lines, gram);
        if (is_near_identity(gram)) return backend.fetched(std::move(rows));
    }
    refuse_components();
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
        if (error >= before) refuse_components();
        if (error > 1e-15) rows = backend.multiply({step}, {rows});
    }
}

}  // namespace lowdim::linalg
