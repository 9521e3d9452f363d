#include "pca_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bare.hpp"
#include "reference.hpp"

namespace bench {
namespace {

Matrix<double> zeros(Index rows, Index columns) {
    Matrix<double> matrix(rows, columns);
    std::fill_n(matrix.data(), rows * columns, 0.0);
    return matrix;
}

std::vector<double> means_of(MatrixView<const float> x) {
    std::vector<double> mean(x.columns);
    for (Index i = 0; i < x.rows; ++i) {
        for (Index j = 0; j < x.columns; ++j) mean[j] += x(i, j) / static_cast<double>(x.rows);
    }
    return mean;
}

Matrix<double> centred(MatrixView<const float> x, const std::vector<double>& mean) {
    Matrix<double> result(x.rows, x.columns);
    for (Index i = 0; i < x.rows; ++i) std::ranges::transform(x.row(i), mean, result.row(i).begin(), std::minus());
    return result;
}

/// Gram–Schmidt, twice over.
void orthonormalize(Matrix<double>& vectors) {
    for (Index step = 0; step < 2 * vectors.rows(); ++step) {
        const std::span vector = vectors.row(step / 2);
        for (Index k = 0; k < step / 2; ++k) {
            const double overlap = dot(vector, vectors.row(k));
            for (Index j = 0; j < vectors.columns(); ++j) vector[j] -= overlap * vectors(k, j);
        }
        const double length = std::sqrt(dot(vector, vector));
        for (double& value : vector) value /= length;
    }
}

}  // namespace

PcaReference::PcaReference(const Matrix<float>& x) : x_(x), mean_(means_of(x)) {
    Matrix<double> identity = zeros(x.columns(), x.columns());
    for (Index j = 0; j < x.columns(); ++j) identity(j, j) = 1;
    variances_ = bare::syevd(times_covariance(identity)).eigenvalues;
}

PcaReference::PcaReference(const Matrix<float>& x, Index rank) : x_(x), mean_(means_of(x)) {
    Matrix<double> images = centred(x_.slice_rows(0, rank + 10), mean_);
    Matrix<double> basis;
    for (int step = 0; step < 3; ++step) {
        basis = std::move(images);
        orthonormalize(basis);
        images = times_covariance(basis);
    }
    Matrix<double> projected = zeros(basis.rows(), basis.rows());
    bare::add_product(images, false, basis, true, projected);
    variances_ = bare::syevd(projected).eigenvalues;
}

Index PcaReference::count_for(double share) const {
    std::vector<double> held(variances_.size());
    std::partial_sum(variances_.begin(), variances_.end(), held.begin());
    return std::ranges::upper_bound(held, share * held.back()) - held.begin() + 1;
}

double PcaReference::error_of(const Pca& model, Index count) const {
    if (model.n_components() != count) return INFINITY;
    const Matrix<double> images = times_covariance(model.components());
    double error = 0;
    double held = 0;
    for (Index k = 0; k < count; ++k) {
        error = worse(error, (model.explained_variance()[k] - variances_[k]) / variances_.front());
        held += dot(images.row(k), model.components().row(k));
    }
    return worse(error, 1 - held / std::reduce(variances_.begin(), variances_.begin() + count));
}

Matrix<double> PcaReference::times_covariance(MatrixView<const double> vectors) const {
    constexpr Index kBlockRows = 500;
    Matrix<double> result = zeros(vectors.rows, vectors.columns);
    for (Index first = 0; first < x_.rows; first += kBlockRows) {
        const Matrix<double> block = centred(x_.slice_rows(first, std::min(kBlockRows, x_.rows - first)), mean_);
        Matrix<double> scores = zeros(block.rows(), vectors.rows);
        bare::add_product(block, false, vectors, true, scores);
        bare::add_product(scores, true, block, false, result);
    }
    for (double& value : std::span(result.data(), vectors.rows * vectors.columns))
        value /= static_cast<double>(x_.rows - 1);
    return result;
}

}  // namespace bench
