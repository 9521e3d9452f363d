#include <cmath>
#include <numbers>

#include "methods/pca/state.hpp"

namespace lowdim {
namespace {

using methods::PcaState;

const PcaState& own(const Pca& pca) { return methods::state_of<PcaState>(pca); }

/// The variance across the components, where there are such directions.
std::optional<double> noise_of(const Pca& pca) {
    return pca.n_components() < pca.columns_after_steps() ? std::optional(pca.noise_variance()) : std::nullopt;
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
    Matrix<double> result = backend_of(device).multiply(backend::transposed(pca.components()), {weighted.as<double>()});
    for (Index j = 0; j < result.rows(); ++j) result(j, j) += across;
    return result;
}

constexpr double kSlack = 1e-6;

/// Refuses what no PCA could hold: it stores some things twice.
void check_agreement(const Archive& archive, const PcaState& pca) {
    double shares = 0;
    for (Index k = 0; k < pca.n_components(); ++k) {
        const double variance = pca.explained_variance[k];
        const double deviation = pca.singular_values[k] / std::sqrt(pca.rows - 1);
        archive.require(
            std::abs(deviation * deviation - variance) <= kSlack * variance + std::numeric_limits<double>::min(),
            "its variances do not follow from its singular values and its 'rows'");
        shares += pca.explained_variance_ratio[k];
    }
    archive.require(shares <= 1.01, "its shares of the variance add up to {}", shares);
}

const methods::Registration kPca("pca", methods::blank<PcaState>);

}  // namespace

// Whitening divides each score by its deviation, or makes it 0 where that is 0.
std::optional<backend::Weights> PcaState::weights(Backend& /*backend*/, Direction direction) const {
    backend::Weights weights{components};
    for (const double value : whitened ? singular_values : std::vector<double>()) {
        const double deviation = value * (1 / std::sqrt(static_cast<double>(rows - 1)));
        weights.factors.push_back(direction == Direction::backward || deviation == 0 ? deviation : 1 / deviation);
    }
    return weights;
}

void methods::ComponentsState::exchange(Archive& archive) {
    standardization.exchange(archive);
    exchange_weights(archive, "components", components, 1);
    archive.number("rows", rows, 2);
    archive.vector("explained_variance", explained_variance, components.rows(), 0);
    archive.vector("explained_variance_ratio", explained_variance_ratio, components.rows(), 0);
    archive.vector("singular_values", singular_values, components.rows(), 0);
    archive.choice("solver", solver, {PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized});
    archive.field("warnings", warnings);
    if (solver == PcaSolver::randomized) {
        archive.number("residual", convergence.residual, 0);
        archive.number("sweeps", convergence.sweeps, 1);
    }
    for (Index k = 0; archive.restores() && k < components.rows(); ++k) {
        archive.require(std::abs(dot(components.row(k), components.row(k)) - 1) <= kSlack,
                        "component {} does not have a length of 1", k + 1);
    }
}

void PcaState::exchange(Archive& archive) {
    ComponentsState::exchange(archive);
    archive.number("noise_variance", noise_variance, 0);
    archive.field("standardize", standardized);
    archive.field("whiten", whitened);
    if (archive.restores()) check_agreement(archive, *this);
}

template <>
struct methods::StateOf<Pca> {
    using Type = PcaState;
};
template std::optional<Pca> Model::as() const;

MatrixView<const double> Pca::components() const { return own(*this).components; }
std::span<const double> Pca::explained_variance() const { return own(*this).explained_variance; }
std::span<const double> Pca::explained_variance_ratio() const { return own(*this).explained_variance_ratio; }
std::span<const double> Pca::singular_values() const { return own(*this).singular_values; }
double Pca::noise_variance() const { return own(*this).noise_variance; }
Index Pca::rows() const { return own(*this).rows; }
bool Pca::standardized() const { return own(*this).standardized; }
bool Pca::whitened() const { return own(*this).whitened; }
PcaSolver Pca::solver() const { return own(*this).solver; }
std::optional<Convergence> Pca::convergence() const { return own(*this).convergence_if_any(); }

Matrix<double> Pca::covariance(const Device& device) const {
    return function_of_covariance(device, *this, [](double variance) { return variance; });
}

Matrix<double> Pca::precision(const Device& device) const {
    check_has_density(*this);
    return function_of_covariance(device, *this, [](double variance) { return 1 / variance; });
}

// Probabilistic PCA is Tipping and Bishop's (1999).
std::vector<double> Pca::log_likelihood(const Device& device, const Samples& data) const {
    check_has_density(*this);
    const std::optional<double> noise = noise_of(*this);
    const std::span variances = explained_variance();
    double normalizer = static_cast<double>(columns_after_steps()) * std::log(2 * std::numbers::pi);
    for (Index k = 0; k < columns_after_steps(); ++k)
        normalizer += std::log(k < n_components() ? variances[k] : noise_variance());

    return with_dtype(data.dtype(), [&]<Real T>(T) {
        Matrix<T> scores(data.rows(), n_components());
        transform(device, data, scores);
        std::vector<double> densities = noise ? reconstruction_error(device, data) : std::vector<double>(data.rows());
        for (Index i = 0; i < data.rows(); ++i) {
            double distance = densities[i] / noise.value_or(1);
            for (Index k = 0; k < scores.columns(); ++k)
                distance += std::pow(scores(i, k), 2) / (whitened() ? 1 : variances[k]);
            densities[i] = -(normalizer + distance) / 2;
        }
        return densities;
    });
}

}  // namespace lowdim
