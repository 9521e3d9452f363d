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

SecondMoments SecondMoments::of(Backend& backend, const backend::PartMoments& moments,
                                const backend::Scaling& scaling) {
    SecondMoments result(backend, mean_squares(moments, scaling));
    result.gram_ = second_moments(backend, moments, scaling);
    return result;
}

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
        result.gram_ = backend.square(result.rows_.rows());
        backend.gemm({result.rows_}, backend::transposed(result.rows_), result.gram_, 1, 0);
    }
    return result;
}

SecondMoments SecondMoments::weighted(std::span<const double> weights) const {
    const std::vector<Index> kept = support_of(weights);
    Backend& backend = backend_->suited_to(std::ssize(kept));
    if (is_wide()) {
        const Matrix<double> all = download();
        const double root = std::sqrt(static_cast<double>(all.rows()));
        Matrix<double> picked(all.rows(), std::ssize(kept));
        for (Index i = 0; i < picked.rows(); ++i) {
            for (Index j = 0; j < picked.columns(); ++j) picked(i, j) = all(i, kept[j]) * (root * weights[kept[j]]);
        }
        return from_rows(backend, std::move(picked), true);
    }

    std::vector<backend::RescaledLine> lines;
    std::vector<double> diagonal;
    for (const Index j : kept) {
        lines.push_back({j, weights[j]});
        diagonal.push_back(backend::rescaled(diagonal_[j], lines.back(), lines.back()));
    }
    SecondMoments result(backend, std::move(diagonal));
    result.gram_ = backend.square(std::ssize(kept));
    if (!kept.empty()) backend_->rescale(gram_, lines, result.gram_);
    return result;
}

Matrix<double> SecondMoments::download() const {
    const Samples held = is_wide() ? rows_ : gram_;
    return std::get<Matrix<double>>(copy_to_host(*backend_, held));
}

void SecondMoments::times(MatrixView<const double> vectors, MatrixView<double> out) const {
    if (!is_wide()) return backend_->gemm({vectors}, {gram_}, out, 1, 0);
    Matrix<double> scores = backend_->scratch(vectors.rows, rows_.rows());
    backend_->gemm({vectors}, backend::transposed(rows_), scores, 1, 0);
    backend_->gemm({scores}, {rows_}, out, 1, 0);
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
    // Which vectors are needed turns on the values. Fetching them all takes less time than a second wait, up to a size.
    constexpr Index kMostAtOnce = 1 << 22;
    if (!eigensystem_)
        eigensystem_ = backend_->decompose(gram_, {.at_once = std::min(gram_.rows(), kMostAtOnce / gram_.rows())});
    Spectrum result{eigensystem_->values, lift(vectors > 0 ? eigensystem_->vectors(vectors) : Matrix<double>())};
    for (double& eigenvalue : result.eigenvalues) eigenvalue = std::max(eigenvalue, 0.0);
    result.eigenvalues.resize(columns());
    fix_signs(result.eigenvectors);
    return result;
}

}  // namespace lowdim::methods
