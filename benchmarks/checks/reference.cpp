#include "checks/reference.hpp"

#include <cmath>
#include <numeric>

#include "checks/bare.hpp"

namespace bench {
namespace {

/// Gram–Schmidt, twice over.
Matrix<double> orthonormalized(MatrixView<const double> given) {
    Matrix<double> vectors = converted<double>(given);
    for (Index step = 0; step < 2 * vectors.rows(); ++step) {
        const std::span vector = vectors.row(step / 2);
        for (Index k = 0; k < step / 2; ++k) {
            const double overlap = dot(vector, vectors.row(k));
            for (Index j = 0; j < vectors.columns(); ++j) vector[j] -= overlap * vectors(k, j);
        }
        const double length = std::sqrt(dot(vector, vector));
        for (double& value : vector) value /= length;
    }
    return vectors;
}

}  // namespace

double worse(double error, double other) { return std::isnan(other) ? INFINITY : std::max(error, std::abs(other)); }

double dot(std::span<const double> x, std::span<const double> y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

// The mean is the first row plus a remainder, so no offset costs digits and a constant column comes out as exactly 0.
Centred::Centred(const HostView& x, bool standardize)
    : x_(x), origin_(samples_of(x).columns()), mean_(origin_.size()), gain_(mean_.size(), 1) {
    const auto column_means = [&](auto of) {
        std::vector<double> means(columns());
        for_each_block([&](const Matrix<double>& z, Index) {
            std::vector<double> sums(columns());
            for (Index i = 0; i < z.rows(); ++i) {
                for (Index j = 0; j < z.columns(); ++j) sums[j] += of(z(i, j));
            }
            for (Index j = 0; j < z.columns(); ++j) means[j] += sums[j] / static_cast<double>(rows());
        });
        return means;
    };
    std::ranges::copy(block(0, 1).row(0), origin_.begin());
    mean_ = column_means(std::identity());
    if (!standardize) return;
    std::ranges::transform(column_means([](double z) { return z * z; }), gain_.begin(),
                           [](double variance) { return variance > 0 ? 1 / std::sqrt(variance) : 0; });
}

Matrix<double> Centred::second_moments() const {
    Matrix<double> r(columns(), columns());
    for_each_block([&](const Matrix<double>& z, Index first) {
        bare::syrk<double>(z, false, r, 1 / static_cast<double>(rows()), first > 0 ? 1 : 0);
    });
    for (Index i = 0; i < r.rows(); ++i) {
        for (Index j = 0; j < i; ++j) r(j, i) = r(i, j);
    }
    return r;
}

std::vector<double> Centred::eigenvalues(std::optional<Index> rank) const {
    constexpr Index kSpare = 10;
    if (columns() <= rows()) return bare::syevd(second_moments(), false).eigenvalues;
    if (!rank || 10 * (*rank + kSpare) > rows()) {
        Matrix<double> gram(rows(), rows());
        bare::syrk<double>(block(0, rows()), true, gram, 1 / static_cast<double>(rows()));
        return bare::syevd(gram, false).eigenvalues;
    }

    Matrix<double> images = block(0, *rank + kSpare);
    Matrix<double> basis;
    for (int step = 0; step < 4; ++step) {
        basis = orthonormalized(images);
        images = times_second_moments(basis);
    }
    Matrix<double> projected(basis.rows(), basis.rows());
    bare::multiply<double>(images, false, basis, true, projected);
    std::vector<double> values = bare::syevd(projected, false).eigenvalues;
    values.resize(*rank);
    return values;
}

double Centred::variance_along(MatrixView<const double> vectors) const {
    if (vectors.rows == 0) return 0;
    const Matrix<double> basis = orthonormalized(vectors);
    double squares = 0;
    for_each_block([&](const Matrix<double>& z, Index) {
        Matrix<double> scores(z.rows(), basis.rows());
        bare::multiply<double>(z, false, basis, true, scores);
        const std::span all(scores.data(), scores.rows() * scores.columns());
        squares += dot(all, all);
    });
    return squares / static_cast<double>(rows());
}

double Centred::error_of(const HostView& z) const {
    if (samples_of(z).rows() != rows() || samples_of(z).columns() != columns()) return INFINITY;
    double error = 0;
    for_each_block([&](const Matrix<double>& expected, Index first) {
        const Matrix<double> result = converted<double>(slice_rows(z, first, expected.rows()));
        for (Index k = 0; k < expected.rows() * expected.columns(); ++k) {
            error = worse(error, (result.data()[k] - expected.data()[k]) / std::max(1.0, std::abs(expected.data()[k])));
        }
    });
    return error;
}

Matrix<double> Centred::block(Index first, Index count) const {
    Matrix<double> z = converted<double>(slice_rows(x_, first, count));
    for (Index i = 0; i < count; ++i) {
        for (Index j = 0; j < columns(); ++j) z(i, j) = (z(i, j) - origin_[j] - mean_[j]) * gain_[j];
    }
    return z;
}

void Centred::for_each_block(const std::function<void(const Matrix<double>&, Index)>& visit) const {
    constexpr Index kBlockRows = 400;
    for (Index first = 0; first < rows(); first += kBlockRows)
        visit(block(first, std::min(kBlockRows, rows() - first)), first);
}

Matrix<double> Centred::times_second_moments(MatrixView<const double> vectors) const {
    Matrix<double> result(vectors.rows, vectors.columns);
    for_each_block([&](const Matrix<double>& z, Index first) {
        Matrix<double> scores(z.rows(), vectors.rows);
        bare::multiply<double>(z, false, vectors, true, scores);
        bare::multiply<double>(scores, true, z, false, result, first > 0 ? 1 : 0);
    });
    for (double& value : std::span(result.data(), vectors.rows * vectors.columns)) value /= static_cast<double>(rows());
    return result;
}

double subspace_error(const Centred& z, std::span<const double> eigenvalues, Index count,
                      MatrixView<const double> components, std::span<const double> variances) {
    const double best = std::reduce(eigenvalues.begin(), eigenvalues.begin() + count);
    double error = worse(0, count > 0 ? 1 - z.variance_along(components) / best : 0);
    for (std::size_t k = 0; k < std::min(variances.size(), eigenvalues.size()); ++k) {
        error = worse(error, (variances[k] - eigenvalues[k]) / eigenvalues.front());
    }
    return error;
}

double largest_difference(MatrixView<const double> result, MatrixView<const double> expected) {
    if (result.rows != expected.rows || result.columns != expected.columns) return INFINITY;
    return std::inner_product(result.data, result.data + result.rows * result.columns, expected.data, 0.0, worse,
                              std::minus());
}

double relative_difference(MatrixView<const double> result, MatrixView<const double> expected) {
    double errors = 0;
    double squares = 0;
    for (Index k = 0; k < expected.rows * expected.columns; ++k) {
        errors += std::pow(result.data[k] - expected.data[k], 2);
        squares += std::pow(expected.data[k], 2);
    }
    return worse(0, std::sqrt(errors / squares));
}

}  // namespace bench
