#include "linalg/axes.hpp"
#include "linalg/directions.hpp"
#include "linalg/subspace.hpp"

namespace lowdim::linalg {
namespace {

/// Each projection leaves rounding errors in the span, 16 digits smaller than what it removed. So it is repeated until
/// they no longer outweigh what lies outside.
void remove_span_fully(Backend& backend, MatrixView<double> vectors, MatrixView<const double> basis) {
    const auto squared_norm = [](MatrixView<const double> matrix) {
        double sum = 0;
        for (Index i = 0; i < matrix.rows; ++i) sum += dot(matrix.row(i), matrix.row(i));
        return sum;
    };
    for (double removed = INFINITY; removed > squared_norm(vectors);) {
        removed = squared_norm(remove_span(backend, vectors, basis));
    }
}

}  // namespace

// A block form of one-sided Jacobi. The eigenvectors of the rows' Gram matrix rotate them, which disturbs no column by
// more than its own rounding. The rows that come out large are done, and the rest go round again on their own scale.
Axes singular_axes(Backend& backend, Matrix<double> matrix, double floor) {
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
        Matrix<double> large = backend.multiply({rotation.view().slice_rows(0, count)}, {matrix});
        reorthogonalize(backend, large);
        std::copy_n(large.data(), count * large.columns(), &directions(done, 0));
        for (Index k = 0; k < count; ++k) squares.push_back(done > 0 ? std::min(values[k], squares.back()) : values[k]);
        if (count == matrix.rows()) break;
        matrix = backend.multiply({rotation.view().slice_rows(count, matrix.rows() - count)}, {matrix});
    }
    return axes_from(std::move(squares), std::move(directions));
}

}  // namespace lowdim::linalg
