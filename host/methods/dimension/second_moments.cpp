#include "methods/dimension/second_moments.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lowdim::methods {

std::vector<Index> support_of(std::span<const double> weights) {
    std::vector<Index> places;
    for (Index j = 0; j < std::ssize(weights); ++j) {
        if (weights[j] != 0) places.push_back(j);
    }
    return places;
}

SecondMoments::SecondMoments(Backend& backend, std::vector<double> diagonal)
    : backend_(&backend),
      diagonal_(std::move(diagonal)),
      trace_(std::accumulate(diagonal_.begin(), diagonal_.end(), 0.0)) {}

SecondMoments SecondMoments::from_matrix(Backend& backend, Matrix<double> matrix) {
    std::vector<double> diagonal(matrix.rows());
    for (Index j = 0; j < matrix.rows(); ++j) diagonal[j] = matrix(j, j);
    SecondMoments result(backend, std::move(diagonal));
    result.gram_ = backend.resident(std::move(matrix));
    return result;
}

SecondMoments SecondMoments::from_rows(Backend& backend, Matrix<double> rows, bool with_gram) {
    std::vector<double> diagonal(rows.columns());
    for (Index i = 0; i < rows.rows(); ++i) {
        multiply(rows.row(i), 1 / std::sqrt(static_cast<double>(rows.rows())));
        for (Index j = 0; j < rows.columns(); ++j) diagonal[j] += rows(i, j) * rows(i, j);
    }
    SecondMoments result(backend, std::move(diagonal));
    result.rows_ = backend.resident(std::move(rows));
    if (with_gram) {
        result.gram_ = backend.resident(backend.multiply({result.rows_}, backend::transposed(result.rows_)));
    }
    return result;
}

SecondMoments SecondMoments::weighted(std::span<const double> weights) const {
    const std::vector<Index> kept = support_of(weights);
    const Matrix<double> all = download();
    Matrix<double> picked(is_wide() ? all.rows() : std::ssize(kept), std::ssize(kept));
    for (Index i = 0; i < picked.rows(); ++i) {
        const std::span row = all.row(is_wide() ? i : kept[i]);
        const double factor = is_wide() ? std::sqrt(static_cast<double>(all.rows())) : weights[kept[i]];
        for (Index j = 0; j < picked.columns(); ++j) picked(i, j) = row[kept[j]] * (factor * weights[kept[j]]);
    }
    Backend& backend = backend_->suited_to(picked.columns());
    return is_wide() ? from_rows(backend, std::move(picked), true) : from_matrix(backend, std::move(picked));
}

Matrix<double> SecondMoments::download() const {
    const Samples held = is_wide() ? rows_ : gram_;
    return std::get<Matrix<double>>(copy_to_host(*backend_, held));
}

Matrix<double> SecondMoments::times(std::span<const double> x) const {
    backend::Algebra& algebra = *backend_;
    if (!is_wide()) return algebra.multiply({as_row(x)}, {gram_});
    return algebra.multiply({algebra.multiply({as_row(x)}, backend::transposed(rows_))}, {rows_});
}

Matrix<double> SecondMoments::lift(MatrixView<const double> vectors) const {
    if (vectors.rows == 0) return {0, columns()};
    if (!is_wide()) return copy_as<double>(vectors);
    Matrix<double> lifted = backend_->multiply({vectors}, {rows_});
    for (Index k = 0; k < lifted.rows(); ++k) normalize(lifted.row(k));
    return lifted;
}

Spectrum SecondMoments::spectrum(Index vectors) const {
    const Stage stage(*backend_, "eigensolver", eigensystem_ ? Work() : eigenproblem_of(gram_.rows()));
    if (!eigensystem_) eigensystem_ = backend_->decompose(gram_, backend::Wanted::vectors);
    Spectrum result{eigensystem_->values, lift(vectors > 0 ? eigensystem_->vectors(vectors) : Matrix<double>())};
    for (double& eigenvalue : result.eigenvalues) eigenvalue = std::max(eigenvalue, 0.0);
    result.eigenvalues.resize(columns());
    fix_signs(result.eigenvectors);
    return result;
}

}  // namespace lowdim::methods
