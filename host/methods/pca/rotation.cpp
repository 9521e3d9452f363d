// Kaiser's varimax (1958), with his normalisation. Each pair of components in turn takes the angle that is best for it.
#include "methods/pca/solvers.hpp"

#include <numeric>

namespace lowdim::methods::pca {
namespace {

/// The angle that makes the squares of two rows of loadings vary most. It is 0 where any angle would do.
double best_angle(std::span<const double> x, std::span<const double> y, double columns) {
    double a = 0;
    double b = 0;
    double c = 0;
    double d = 0;
#pragma omp simd reduction(+ : a, b, c, d)
    for (std::size_t j = 0; j < x.size(); ++j) {
        const double u = x[j] * x[j] - y[j] * y[j];
        const double v = 2 * x[j] * y[j];
        a += u;
        b += v;
        c += u * u - v * v;
        d += 2 * u * v;
    }
    const double sine = d - 2 * a * b / columns;
    const double cosine = c - (a * a - b * b) / columns;
    return std::hypot(sine, cosine) > 1e-12 * columns ? std::atan2(sine, cosine) / 4 : 0;
}

void turn(MatrixView<double> rows, Index p, Index q, double angle) {
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
#pragma omp simd
    for (Index j = 0; j < rows.columns; ++j) {
        const double x = rows(p, j);
        rows(p, j) = cosine * x + sine * rows(q, j);
        rows(q, j) = cosine * rows(q, j) - sine * x;
    }
}

/// The orthogonal R for which R · loadings is simplest.
Matrix<double> varimax_of(Matrix<double> loadings, const ProgressCallback& progress) {
    constexpr int kMostSweeps = 1000;
    double columns = 0;
    for (Index j = 0; j < loadings.columns(); ++j) {
        double length = 0;
        for (Index k = 0; k < loadings.rows(); ++k) length = std::hypot(length, loadings(k, j));
        for (Index k = 0; k < loadings.rows() && length > 0; ++k) loadings(k, j) /= length;
        columns += length > 0 ? 1 : 0;
    }
    Matrix<double> rotation = zeros<double>(loadings.rows(), loadings.rows());
    for (Index k = 0; k < rotation.rows(); ++k) rotation(k, k) = 1;
    double largest = HUGE_VAL;
    for (int sweep = 0; sweep < kMostSweeps && largest > 1e-9; ++sweep) {
        report(progress, {"rotation", sweep, 0});
        largest = 0;
        for (Index p = 0; p < loadings.rows(); ++p) {
            for (Index q = p + 1; q < loadings.rows(); ++q) {
                const double angle = best_angle(loadings.row(p), loadings.row(q), columns);
                turn(loadings, p, q, angle);
                turn(rotation, p, q, angle);
                largest = std::max(largest, std::abs(angle));
            }
        }
    }
    return rotation;
}

}  // namespace

void rotate_by_varimax(Backend& backend, PcaState& pca, const ProgressCallback& progress) {
    const Index count = pca.n_components();
    if (const Index rank = pca.varying_components(); rank < count)
        refuse<DataError>("rotate", "needs components that have variance, and only {} of the {} do: `keep` fewer", rank,
                          count);
    backend::Weights scaled{pca.components};
    for (const double variance : pca.explained_variance) scaled.factors.push_back(std::sqrt(variance));
    Matrix<double> loadings = scaled.as<double>();
    for (Index j = 0; j < pca.columns(); ++j) {  // normalising would make much of a constant column's rounding
        for (Index k = 0; k < count && pca.standardization.deviation[j] == 0; ++k) loadings(k, j) = 0;
    }
    const Matrix<double> rotation = varimax_of(copy_as<double>(loadings), progress);
    const Matrix<double> turned = backend.multiply({rotation}, {loadings});

    std::vector<double> variances;
    for (Index k = 0; k < count; ++k) variances.push_back(dot(turned.row(k), turned.row(k)));
    const double total = pca.total_variance();
    Rotated& rotated = pca.rotated.emplace(
        Rotated{std::exchange(pca.components, {count, pca.columns()}), pca.explained_variance, {count, count}});
    for (Index k = 0; const Index from : leading_entries(variances, count)) {
        const double sign = sign_of(turned.row(from));
        std::ranges::copy(rotation.row(from), rotated.rotation.row(k).begin());
        std::ranges::copy(turned.row(from), pca.components.row(k).begin());
        multiply(rotated.rotation.row(k), sign);
        multiply(pca.components.row(k), sign / std::sqrt(variances[from]));
        pca.explained_variance[k] = variances[from];
        pca.explained_variance_ratio[k] = variances[from] / total;
        pca.singular_values[k++] = std::sqrt(variances[from]) * std::sqrt(pca.count() - 1);
    }
}

}  // namespace lowdim::methods::pca
