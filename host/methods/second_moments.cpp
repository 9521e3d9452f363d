#include "methods/second_moments.hpp"

#include <algorithm>
#include <cmath>

#include "methods/directions.hpp"
#include "methods/spectrum.hpp"

namespace lowdim::methods {

SecondMoments SecondMoments::from_matrix(backend::Backend& backend, Matrix<double> matrix) {
    SecondMoments result(backend);
    for (Index j = 0; j < matrix.rows(); ++j) result.trace_ += matrix(j, j);
    result.core_ = backend.storage->hold(std::move(matrix));
    return result;
}

SecondMoments SecondMoments::from_rows(backend::Backend& backend, Matrix<double> rows, bool with_core) {
    SecondMoments result(backend);
    for (Index i = 0; i < rows.rows(); ++i) {
        multiply(rows.row(i), 1 / std::sqrt(static_cast<double>(rows.rows())));
        result.trace_ += backend::dot(rows.row(i), rows.row(i));
    }
    result.rows_ = backend.storage->hold(std::move(rows));
    if (with_core) {
        result.core_ =
            backend.storage->hold(backend.algebra->multiply({result.rows_}, backend::transposed(result.rows_)));
    }
    return result;
}

Matrix<double> SecondMoments::times(std::span<const double> x) const {
    backend::Algebra& algebra = *backend_->algebra;
    if (!is_wide()) return algebra.multiply({backend::as_row(x)}, {core_});
    return algebra.multiply({algebra.multiply({backend::as_row(x)}, backend::transposed(rows_))}, {rows_});
}

Matrix<double> SecondMoments::lift(MatrixView<const double> vectors) const {
    if (vectors.rows == 0) return {0, columns()};
    if (!is_wide()) return backend::copy_as<double>(vectors);
    Matrix<double> lifted = backend_->algebra->multiply({vectors}, {rows_});
    for (Index k = 0; k < lifted.rows(); ++k) {
        normalize(lifted.row(k));
        multiply(lifted.row(k), sign_of(lifted.row(k)));
    }
    return lifted;
}

Spectrum SecondMoments::spectrum(Index vectors) const {
    Spectrum result = sorted_spectrum(*backend_, core_, vectors);
    for (double& eigenvalue : result.eigenvalues) eigenvalue = std::max(eigenvalue, 0.0);
    result.eigenvalues.resize(columns());
    result.eigenvectors = lift(result.eigenvectors);
    return result;
}

}  // namespace lowdim::methods
