#include "linalg/pseudo_inverse.hpp"

#include "linalg/axes.hpp"
#include "linalg/directions.hpp"

namespace lowdim::linalg {
namespace {

using backend::transposed;

double mean_of_diagonal(const Matrix<double>& square) {
    double sum = 0;
    for (Index i = 0; i < square.rows(); ++i) sum += square(i, i);
    return sum / static_cast<double>(square.rows());
}

/// (RRᵀ)⁻¹, unless squaring R costs digits. It does not for a random matrix, unless that is nearly square or has rows
/// that depend on each other.
std::optional<Matrix<double>> inverse_gram(Backend& backend, MatrixView<const double> wide) {
    constexpr double kWorstConditioning = 100;  // it is about 1 / (1 − rows / columns)
    Matrix<double> gram = backend.multiply({wide}, transposed(wide));
    const double size = mean_of_diagonal(gram);
    for (Index i = 0; i < gram.rows(); ++i) {
        if (gram(i, i) == 0) gram(i, i) = size;  // an empty row stays empty, whatever multiplies it
    }
    std::optional<Matrix<double>> inverse = backend.invert(gram);
    return inverse && mean_of_diagonal(*inverse) * size < kWorstConditioning ? std::move(inverse) : std::nullopt;
}

/// U Σ⁻¹ Vᵀ, as R V Σ⁻² Vᵀ.
Matrix<double> by_svd(Backend& backend, MatrixView<const double> wide) {
    const Axes axes = singular_axes(backend, copy_as<double>(wide), 1e-24);
    if (axes.values.empty()) return zeros<double>(wide.rows, wide.columns);
    const Matrix<double> directions = axes.vectors(std::ssize(axes.values));
    Matrix<double> left = backend.multiply({directions}, transposed(wide));
    for (Index k = 0; k < left.rows(); ++k) multiply(left.row(k), 1 / axes.values[k]);
    return backend.multiply(transposed(left), {directions});
}

}  // namespace

Matrix<double> transposed_pseudo_inverse(Backend& backend, MatrixView<const double> matrix) {
    if (matrix.rows > matrix.columns) return transpose(transposed_pseudo_inverse(backend, transpose(matrix)));
    const std::optional<Matrix<double>> inverse = inverse_gram(backend, matrix);
    return inverse ? backend.multiply({*inverse}, {matrix}) : by_svd(backend, matrix);
}

}  // namespace lowdim::linalg
