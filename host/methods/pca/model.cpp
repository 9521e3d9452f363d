#include <cmath>
#include <numbers>
#include <numeric>

#include "methods/gaps/em.hpp"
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
    if (own(pca).varying_components() == pca.n_components() && noise_of(pca).value_or(1) > 0) return;
    throw NumericalError(
        "the model's covariance is singular, so it has no inverse and no density: keep fewer components");
}

/// `function` of the model's covariance, which is the same with `function` of each eigenvalue.
Matrix<double> function_of_covariance(const Device& device, const Pca& pca, double (*function)(double)) {
    const std::optional<double> noise = noise_of(pca);
    const double across = noise ? function(*noise) : 0;
    backend::Weights weighted{own(pca).principal_components()};
    for (const double variance : own(pca).principal_variances())
        weighted.factors.push_back(function(variance) - across);
    Matrix<double> result = pca.n_components() == 0 ? zeros<double>(weighted.matrix.columns, weighted.matrix.columns)
                                                    : backend_of(device).multiply(backend::transposed(weighted.matrix),
                                                                                  {weighted.as<double>()});
    for (Index j = 0; j < result.rows(); ++j) result(j, j) += across;
    return result;
}

constexpr double kSlack = 1e-6;

/// Refuses what no PCA could hold: it stores some things twice.
void check_agreement(const Archive& archive, const PcaState& pca) {
    double shares = 0;
    for (Index k = 0; k < pca.n_components(); ++k) {
        const double variance = pca.explained_variance[k];
        const double deviation = pca.singular_values[k] / std::sqrt(pca.count() - 1);
        archive.require(
            std::abs(deviation * deviation - variance) <= kSlack * variance + std::numeric_limits<double>::min(),
            "its variances do not follow from its singular values and its 'rows'");
        shares += pca.explained_variance_ratio[k];
    }
    archive.require(shares <= 1.01, "its shares of the variance add up to {}", shares);
}

void exchange_rotated(Archive& archive, methods::Rotated& rotated, Index count, Index columns) {
    Rotation rotation = Rotation::varimax;
    archive.choice("rotate", rotation, {Rotation::varimax});
    archive.matrix("principal_components", rotated.components, count, columns);
    archive.vector("principal_variance", rotated.variances, count, std::numeric_limits<double>::denorm_min());
    archive.matrix("rotation", rotated.rotation, count, count);
}

const methods::Registration kPca("pca", methods::blank<PcaState>);

}  // namespace

// Whitening divides each score by its deviation, or makes it 0 where that is 0.
std::optional<backend::Weights> PcaState::weights(Backend& backend, Direction direction) const {
    backend::Weights weights{components};
    const bool unrotates = rotated && direction == Direction::forward;
    if (unrotates) {
        const auto encoder = std::make_shared<const Matrix<double>>(standard_weights(backend, direction));
        weights = {*encoder, {}, encoder};
    }
    for (const double value : whitened != unrotates ? singular_values : std::vector<double>()) {
        const double deviation = value * (1 / std::sqrt(count() - 1));
        const bool divides = whitened && direction == Direction::forward && deviation > 0;
        weights.factors.push_back(divides ? 1 / deviation : deviation);
    }
    return weights;
}

Matrix<double> PcaState::standard_weights(Backend& backend, Direction direction) const {
    backend::Weights principal{principal_components()};
    for (const double variance : principal_variances())
        principal.factors.push_back(variance > 0 ? std::pow(variance, direction == Direction::forward ? -0.5 : 0.5)
                                                 : 0);
    return rotated ? backend.on_host().multiply({rotated->rotation}, {principal.as<double>()}) : principal.as<double>();
}

Samples PcaState::admit(Backend& backend, const Samples& given) const {
    const Samples rows_so_far = ModelState::admit(backend, given);
    const bool has_gaps = takes_gaps && backend.nearest_to(rows_so_far).find_non_finite(rows_so_far);
    return has_gaps ? methods::filled(backend, gap_model(), rows_so_far) : rows_so_far;
}

double PcaState::variance_left() const {
    return noise_variance * static_cast<double>(methods::most_components(rows, count(), columns()) - n_components());
}

double PcaState::total_variance() const {
    return std::reduce(explained_variance.begin(), explained_variance.end(), variance_left());
}

GapModel PcaState::gap_model() const {
    return gaps ? *gaps : methods::probabilistic_pca(*this, std::min(varying_components(), columns() - 1));
}

GapModel methods::probabilistic_pca(const PcaState& pca, Index factors) {
    const std::span variances = pca.principal_variances();
    const double left = std::reduce(variances.begin() + factors, variances.end(), pca.variance_left());
    const double noise = std::max(left / static_cast<double>(pca.columns() - factors),
                                  kLeastNoise * (variances.empty() ? 0 : variances.front()));
    GapModel model{pca.standardization.mean, {}, {}};
    for (Index j = 0; j < pca.columns(); ++j) {
        const double scale = pca.standardization.scale[j];
        model.noise.push_back(scale * std::sqrt(noise));
        for (Index k = 0; k < factors; ++k) {
            const double variance = std::max(variances[k] - noise, 1e-6 * variances[k]);
            model.loadings.push_back(scale * std::sqrt(variance) * pca.principal_components()(k, j));
        }
    }
    return model;
}

Matrix<double> methods::standard_scores(const Device& device, const Pca& pca, const Samples& data) {
    Matrix<double> scores(data.rows(), pca.n_components());
    pca.transform(device, data, scores);
    std::vector<double> factors;
    for (const double variance : pca.explained_variance())
        factors.push_back(variance > 0 ? 1 / std::sqrt(variance) : 0);
    for (Index i = 0; i < scores.rows() && !pca.whitened(); ++i)
        std::ranges::transform(scores.row(i), factors, scores.row(i).begin(), std::multiplies());
    return scores;
}

void methods::ComponentsState::truncate(Index keep) {
    components = copy_as<double>(components.view().slice_rows(0, keep));
    for (auto* values : {&explained_variance, &explained_variance_ratio, &singular_values}) values->resize(keep);
}

// The variances that are dropped join those that were left out.
void PcaState::truncate(Index keep) {
    if (rotated)
        refuse("keep", "cannot shorten a rotated PCA, whose components serve only together: fit one with fewer");
    if (takes_gaps && !gaps) gaps = gap_model();
    const double left_before = variance_left();
    const std::vector dropped(explained_variance.begin() + keep, explained_variance.end());
    const double left = std::reduce(dropped.begin(), dropped.end(), left_before);
    for (int power = 2; double& sum : std::span(residual_shape).first(left > 0 ? residual_shape.size() : 0)) {
        sum *= std::pow(left_before / left, power);
        for (const double variance : dropped) sum += std::pow(variance / left, power);
        ++power;
    }
    ComponentsState::truncate(keep);
    noise_variance = left / static_cast<double>(methods::most_components(rows, count(), columns()) - keep);
}

void methods::ComponentsState::exchange(Archive& archive) {
    standardization.exchange(archive);
    exchange_weights(archive, "components", components, kind() == "pca" ? 0 : 1);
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
    if (archive.has("takes_gaps", takes_gaps)) archive.field("takes_gaps", takes_gaps);
    if (archive.has("residual_shape", !residual_shape.empty())) archive.vector("residual_shape", residual_shape, 2, 0);
    if (double* part = archive.part_if("effective_rows", effective_rows))
        archive.number("effective_rows", *part, 1 + 1e-9, 1e15);
    if (auto* part = archive.part_if("rotate", rotated)) exchange_rotated(archive, *part, n_components(), columns());
    if (GapModel* part = archive.part_if("gap_mean", gaps)) methods::exchange_gap_model(archive, *part, columns());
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
double Pca::effective_rows() const { return own(*this).count(); }
Rotation Pca::rotation() const { return own(*this).rotated ? Rotation::varimax : Rotation::none; }
bool Pca::takes_gaps() const { return own(*this).takes_gaps; }
GapModel Pca::gap_model() const { return own(*this).gap_model(); }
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
    const std::span variances = own(*this).principal_variances();
    double normalizer = static_cast<double>(columns_after_steps()) * std::log(2 * std::numbers::pi);
    for (Index k = 0; k < columns_after_steps(); ++k)
        normalizer += std::log(k < n_components() ? variances[k] : noise_variance());

    const Matrix<double> scores = methods::standard_scores(device, *this, data);
    std::vector<double> densities = noise ? reconstruction_error(device, data) : std::vector<double>(data.rows());
    for (Index i = 0; i < data.rows(); ++i)
        densities[i] = -(normalizer + densities[i] / noise.value_or(1) + dot(scores.row(i), scores.row(i))) / 2;
    return densities;
}

}  // namespace lowdim
