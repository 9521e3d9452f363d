#include <cmath>
#include <numbers>

#include "backend/host_matrix.hpp"
#include "lowdim/error.hpp"
#include "methods/directions.hpp"
#include "methods/pca/summary.hpp"

namespace lowdim {
namespace {

/// The variance across the components, where there are such directions.
std::optional<double> noise_of(const Pca& pca) {
    return pca.n_components() < pca.columns() ? std::optional(pca.noise_variance()) : std::nullopt;
}

void check_has_density(const Pca& pca) {
    if (pca.explained_variance().back() > 0 && noise_of(pca).value_or(1) > 0) return;
    throw NumericalError(
        "the model's covariance is singular, so it has no inverse and no density: keep fewer components");
}

/// `function` of the model's covariance, which is the same with `function` of each eigenvalue.
Matrix<double> function_of_covariance(const Device& device, const Pca& pca, double (*function)(double)) {
    const std::optional<double> noise = noise_of(pca);
    const double across = noise ? function(*noise) : 0;
    backend::Weights weighted{pca.components()};
    for (const double variance : pca.explained_variance()) weighted.factors.push_back(function(variance) - across);
    Matrix<double> result =
        device.backend().algebra->multiply(backend::transposed(pca.components()), {weighted.as<double>()});
    for (Index j = 0; j < result.rows(); ++j) result(j, j) += across;
    return result;
}

template <Real T>
std::vector<double> log_densities(const Device& device, const Pca& pca, MatrixView<const T> data) {
    check_has_density(pca);
    const std::optional<double> noise = noise_of(pca);
    const std::span variances = pca.explained_variance();
    double normalizer = static_cast<double>(pca.columns()) * std::log(2 * std::numbers::pi);
    for (Index k = 0; k < pca.columns(); ++k) {
        normalizer += std::log(k < pca.n_components() ? variances[k] : pca.noise_variance());
    }

    Matrix<T> scores(data.rows, pca.n_components());
    pca.transform(device, data, scores);
    std::vector<double> densities = noise ? pca.reconstruction_error(device, data) : std::vector<double>(data.rows);
    for (Index i = 0; i < data.rows; ++i) {
        double distance = densities[i] / noise.value_or(1);
        for (Index k = 0; k < scores.columns(); ++k) {
            distance += std::pow(scores(i, k), 2) / (pca.whitened() ? 1 : variances[k]);
        }
        densities[i] = -(normalizer + distance) / 2;
    }
    return densities;
}

}  // namespace

Pca methods::make_pca(LinearMap map, Matrix<double> components, PcaSummary summary) {
    map.encoder = map.decoder = std::make_shared<const Matrix<double>>(std::move(components));
    if (summary.whitened) {
        map.whitening = summary.singular_values;
        multiply(map.whitening, 1 / std::sqrt(static_cast<double>(summary.rows - 1)));
    }
    return {std::make_shared<const LinearMap>(std::move(map)), std::make_shared<const PcaSummary>(std::move(summary))};
}

MatrixView<const double> Pca::components() const { return *map().encoder; }
std::span<const double> Pca::explained_variance() const { return summary_->explained_variance; }
std::span<const double> Pca::explained_variance_ratio() const { return summary_->explained_variance_ratio; }
std::span<const double> Pca::singular_values() const { return summary_->singular_values; }
double Pca::noise_variance() const { return summary_->noise_variance; }
Index Pca::rows() const { return summary_->rows; }
bool Pca::standardized() const { return summary_->standardized; }
bool Pca::whitened() const { return summary_->whitened; }
PcaSolver Pca::solver() const { return summary_->solver; }
std::optional<Convergence> Pca::convergence() const { return summary_->convergence; }
const std::vector<std::string>& Pca::warnings() const { return summary_->warnings; }

Matrix<double> Pca::covariance(const Device& device) const {
    return function_of_covariance(device, *this, [](double variance) { return variance; });
}

Matrix<double> Pca::precision(const Device& device) const {
    check_has_density(*this);
    return function_of_covariance(device, *this, [](double variance) { return 1 / variance; });
}

std::vector<double> Pca::log_likelihood(const Device& device, MatrixView<const float> data) const {
    return log_densities(device, *this, data);
}
std::vector<double> Pca::log_likelihood(const Device& device, MatrixView<const double> data) const {
    return log_densities(device, *this, data);
}

}  // namespace lowdim
