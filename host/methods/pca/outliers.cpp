// Hotelling's T² (1947) and the residual Q (Jackson and Mudholkar, 1979), with their limits for normal rows.
#include "lowdim/pca/outliers.hpp"

#include "linalg/distributions.hpp"
#include "methods/pca/state.hpp"

namespace lowdim {
namespace {

using methods::PcaState;

/// A fitted row's T² follows a beta distribution, and a new one's an F (Tracy, Young and Mason, 1992).
double t2_limit(double n, double k, const OutlierOptions& options) {
    const double degrees = n - k - (options.fitted ? 1 : 0);
    if (degrees <= 0 || k == 0) return HUGE_VAL;
    const double share = linalg::beta_quantile(options.confidence, k / 2, degrees / 2);
    return (n - 1) / n * (options.fitted ? (n - 1) * share : (n + 1) * share / (1 - share));
}

/// Q is a weighted sum of χ² variables. A shifted and scaled one with its first three cumulants stands in for it
/// (Pearson, 1959), which holds for any spectrum.
double q_limit(const PcaState& pca, double n, double k, const OutlierOptions& options) {
    const double degrees = n - 1 - k;
    const auto across = static_cast<double>(pca.columns()) - k;
    if (across == 0) return 0;
    if (degrees <= 0) return HUGE_VAL;

    // The sample's eigenvalues spread more than the true ones do. These are unbiased (Srivastava, 2005).
    double second = pca.residual_shape[0];
    double third = pca.residual_shape[1];
    if (const double v = degrees; v > 3) {
        third = std::pow(v, 4) / ((v - 1) * (v - 2) * (v + 2) * (v + 4)) * (third - 3 * second / v + 2 / (v * v));
        second = v * v / ((v - 1) * (v + 2)) * (second - 1 / v);
    }
    second = std::clamp(second, 1 / across, 1.0);
    third = std::clamp(third, second * second, std::pow(second, 1.5));

    // The components lean towards the fitted rows: a row's leverage lowers its Q if it is one, and else raises it. A
    // new row is also measured against a mean that is only an estimate.
    double mean = pca.variance_left() * (n - 1) / n;
    if (options.fitted) {
        second += k / (n * (degrees + 2));
    } else {
        const double v = std::max(degrees, 4.0);
        const double leverage = 1 / std::sqrt((v - 3) * (v + k - 1));
        mean *= (n + 1) / degrees * (1 + k / (v - 1)) * (1 + 2 * second / v);
        third += k * std::pow(leverage, 3) * (1 + 3 * k / v) + 3 * second * (second / v + k * leverage * leverage);
        second += k * leverage * leverage + second * (1 + 4 * second) / v;
    }
    const double freedom = std::min(std::pow(second, 3) / (third * third), 1e6);
    const double limit = mean * (1 + (linalg::chi_squared_quantile(options.confidence, freedom) - freedom) *
                                         std::sqrt(second / freedom));
    return std::max(limit, 1e-10 * pca.total_variance());  // below which Q is rounding
}

}  // namespace

void check(const OutlierOptions& options) {
    require(options.confidence > 0.5 && options.confidence < 1, "confidence", options.confidence,
            "above 0.5 and below 1");
}

OutlierLimits outlier_limits(const Pca& pca, const OutlierOptions& options) {
    check(options);
    const auto& state = methods::state_of<PcaState>(pca);
    const auto k = static_cast<double>(state.varying_components());
    const bool knows_q = !state.residual_shape.empty() || pca.n_components() == state.columns();
    return {t2_limit(state.count(), k, options),
            knows_q ? std::optional(q_limit(state, state.count(), k, options)) : std::nullopt};
}

// A component with no variance has no part in T². What lies along it counts towards Q.
Outliers find_outliers(const Device& device, const Pca& pca, const Samples& data, const OutlierOptions& options) {
    Outliers found{.t2 = {}, .q = std::vector<double>(data.rows()), .limits = outlier_limits(pca, options)};
    if (methods::state_of<PcaState>(pca).varying_components() < pca.columns_after_steps())
        found.q = pca.reconstruction_error(device, data.in_float64());
    Matrix<double> scores(data.rows(), pca.n_components());
    pca.transform(device, data, scores);
    found.t2.resize(data.rows());
    const std::span variances = pca.explained_variance();
    for (Index i = 0; i < data.rows(); ++i) {
        for (Index k = 0; k < pca.n_components(); ++k) {
            const double unit = variances[k] > 0 && !pca.whitened() ? variances[k] : 1;
            (variances[k] > 0 ? found.t2 : found.q)[i] += scores(i, k) * scores(i, k) / unit;
        }
    }
    return found;
}

// With s a row's standard scores and E the matrix that gives them, T² is the sum of zⱼ (sE)ⱼ.
OutlierCauses outlier_causes(const Device& device, const Pca& pca, const Samples& data) {
    Backend& backend = backend_of(device);
    const auto& state = methods::state_of<PcaState>(pca);
    const Matrix<double> scores = methods::standard_scores(device, pca, data);
    if (data.rows() == 0) return {{0, state.columns()}, {0, state.columns()}};
    const Samples rows = state.admit(backend, data);
    const Matrix<double> z =
        backend.nearest_to(rows).gather({rows, backend::Partition(rows.rows()), 0,
                                         state.standardization.scaling(backend::Direction::forward, state.columns())});
    OutlierCauses causes{backend.multiply({scores}, {state.standard_weights(backend, backend::Direction::forward)}),
                         backend.multiply({scores}, {state.standard_weights(backend, backend::Direction::backward)})};
    const bool has_q = state.varying_components() < z.columns();
    for (Index i = 0; i < z.rows(); ++i) {
        for (Index j = 0; j < z.columns(); ++j) {
            causes.t2(i, j) *= z(i, j);
            causes.q(i, j) = has_q ? std::pow(z(i, j) - causes.q(i, j), 2) : 0;
        }
    }
    return causes;
}

}  // namespace lowdim
