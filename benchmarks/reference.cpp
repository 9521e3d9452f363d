#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bare.hpp"

namespace bench {

double worse(double error, double other) { return std::isnan(other) ? INFINITY : std::max(error, std::abs(other)); }

double dot(std::span<const double> x, std::span<const double> y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

template <Real T>
Matrix<T> training_rows(const Matrix<T>& x) {
    const std::vector<Part> parts = assign_parts(x.rows());
    Matrix<T> training(std::ranges::count(parts, Part::training), x.columns());
    for (Index from = 0, to = 0; from < x.rows(); ++from) {
        if (parts[from] == Part::training) std::ranges::copy(x.row(from), training.row(to++).begin());
    }
    return training;
}

template <Real T>
Matrix<double> z_scores(const Matrix<T>& x) {
    const auto for_each_cell = [&](const auto& visit) {
        for (Index i = 0; i < x.rows(); ++i) {
            for (Index j = 0; j < x.columns(); ++j) visit(i, j);
        }
    };
    const auto rows = static_cast<double>(x.rows());
    std::vector<double> mean(x.columns());
    std::vector<double> variance(x.columns());
    Matrix<double> z(x.rows(), x.columns());
    for_each_cell([&](Index i, Index j) { mean[j] += x(i, j) / rows; });
    for_each_cell([&](Index i, Index j) { z(i, j) = x(i, j) - mean[j]; });
    for_each_cell([&](Index i, Index j) { variance[j] += z(i, j) * z(i, j) / rows; });
    for_each_cell([&](Index i, Index j) { z(i, j) /= std::sqrt(variance[j]); });
    return z;
}

template <Real T>
Matrix<double> correlation(const Matrix<T>& x) {
    Matrix<double> r = bare::syrk(z_scores(x));
    for (Index i = 0; i < r.rows(); ++i) {
        for (Index j = 0; j < i; ++j) r(j, i) = r(i, j);
    }
    return r;
}

template <Real T>
double largest_difference(const Matrix<T>& result, const Matrix<double>& expected) {
    if (result.rows() != expected.rows() || result.columns() != expected.columns()) return INFINITY;
    return std::inner_product(result.data(), result.data() + result.rows() * result.columns(), expected.data(), 0.0,
                              worse, std::minus());
}

double eigenvalue_error(const Spectrum& result, const Spectrum& expected) {
    const std::vector<double>& values = result.eigenvalues;
    if (values.size() != expected.eigenvalues.size()) return INFINITY;
    return std::inner_product(values.begin(), values.end(), expected.eigenvalues.begin(), 0.0, worse, std::minus()) /
           expected.eigenvalues.front();
}

double misalignment(MatrixView<const double> vectors, Index count, const Spectrum& expected) {
    if (vectors.rows != count) return INFINITY;
    double error = 0;
    for (Index k = 0; k < count; ++k) {
        const std::span vector = vectors.row(k);
        error = worse(error, 1 - std::abs(dot(vector, expected.eigenvectors.row(k))) / std::sqrt(dot(vector, vector)));
    }
    return error;
}

template Matrix<float> training_rows(const Matrix<float>&);
template Matrix<double> training_rows(const Matrix<double>&);
template Matrix<double> z_scores(const Matrix<float>&);
template Matrix<double> correlation(const Matrix<float>&);
template Matrix<double> correlation(const Matrix<double>&);
template double largest_difference(const Matrix<float>&, const Matrix<double>&);
template double largest_difference(const Matrix<double>&, const Matrix<double>&);

}  // namespace bench
