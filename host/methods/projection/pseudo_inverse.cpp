#include "methods/projection/pseudo_inverse.hpp"

#include "methods/directions.hpp"
#include "methods/pca/axes.hpp"

namespace lowdim::methods {
namespace {

using backend::transposed;

double mean_of_diagonal(const Matrix<double>& square) {
    double sum = 0;
    for (Index i = 0; i < square.rows(); ++i) sum += square(i, i);
    return sum / static_cast<double>(square.rows());
}

/// (RRᵀ)⁻¹, unless squaring R costs digits. It does not for a random matrix, unless that is nearly square or has rows
/// that depend on each other.
std::optional<Matrix<double>> inverse_gram(backend::Backend& backend, MatrixView<const double> wide) {
    constexpr double kWorstConditioning = 100;  // it is about 1 / (1 − rows / columns)
    Matrix<double> gram = backend.algebra->multiply({wide}, transposed(wide));
    const double size = mean_of_diagonal(gram);
    for (Index i = 0; i < gram.rows(); ++i) {
        if (gram(i, i) == 0) gram(i, i) = size;  // an empty row stays empty, whatever multiplies it
    }
    std::optional<Matrix<double>> inverse = backend.algebra->invert(gram);
    return inverse && mean_of_diagonal(*inverse) * size < kWorstConditioning ? std::move(inverse) : std::nullopt;
}

/// U Σ⁻¹ Vᵀ, as R V Σ⁻² Vᵀ.
Matrix<double> by_svd(backend::Backend& backend, MatrixView<const double> wide) {
    const pca::Axes axes = pca::singular_axes(backend, backend::copy_as<double>(wide), 1e-24);
    if (axes.values.empty()) return backend::zeros<double>(wide.rows, wide.columns);
    const Matrix<double> directions = axes.vectors(std::ssize(axes.values));
    Matrix<double> left = backend.algebra->multiply({directions}, transposed(wide));
    for (Index k = 0; k < left.rows(); ++k) multiply(left.row(k), 1 / axes.values[k]);
    return backend.algebra->multiply(transposed(left), {directions});
}

}  // namespace

Matrix<double> transposed_pseudo_inverse(backend::Backend& backend, MatrixView<const double> matrix) {
    if (matrix.rows > matrix.columns) {
        return backend::transpose(transposed_pseudo_inverse(backend, backend::transpose(matrix)));
    }
    const std::optional<Matrix<double>> inverse = inverse_gram(backend, matrix);
    return inverse ? backend.algebra->multiply({*inverse}, {matrix}) : by_svd(backend, matrix);
}

}  // namespace lowdim::methods
