// Both shares are sums of positive terms: 8.17.8 and 8.7.1 of the NIST Digital Library of Mathematical Functions.
#include "linalg/distributions.hpp"

#include <cmath>

namespace lowdim::linalg {
namespace {

double log_gamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}

/// The logarithm of 1 + r₀ + r₀r₁ + ..., for the ratios rₙ.
double log_series(const auto& ratio) {
    double sum = 1;
    double term = 1;
    for (int n = 0; term > 1e-15 * sum; ++n) sum += term *= ratio(n);
    return std::log(sum);
}

}  // namespace

double log_beta_share(double x, double a, double b) {
    // Where b is huge, the difference of two logarithms of Γ would be lost in their rounding.
    const double log_ratio = b > 1e6 * a ? a * std::log(b + (a - 1) / 2) : log_gamma(a + b) - log_gamma(b);
    return a * std::log(x) + b * std::log1p(-x) + log_ratio - log_gamma(a + 1) +
           log_series([&](int n) { return (a + b + n) / (a + 1 + n) * x; });
}

double beta_quantile(double share, double a, double b) {
    return bisect(0, 1, 120, [&](double x) {
        return x <= 0.5 ? log_beta_share(x, a, b) - std::log(share) : std::log1p(-share) - log_beta_share(1 - x, b, a);
    });
}

double chi_squared_quantile(double share, double degrees) {
    const double a = degrees / 2;
    return 2 * bisect(0, a + 10 * std::sqrt(a) + 50, 60, [&](double x) {
               return a * std::log(x) - x - log_gamma(a + 1) + log_series([&](int n) { return x / (a + 1 + n); }) -
                      std::log(share);
           });
}

}  // namespace lowdim::linalg
