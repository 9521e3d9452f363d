// The few distributions that limits and estimates need.
#pragma once

namespace lowdim::linalg {

/// The logarithm of the beta distribution's share below x, for x up to ½. Far above its mean it may overflow.
double log_beta_share(double x, double a, double b);

/// The value below which this `share` of the distribution lies.
double beta_quantile(double share, double a, double b);
double chi_squared_quantile(double share, double degrees);

/// Where a rising function passes 0.
double bisect(double low, double high, int steps, const auto& function) {
    for (int step = 0; step < steps; ++step) (function((low + high) / 2) < 0 ? low : high) = (low + high) / 2;
    return (low + high) / 2;
}

}  // namespace lowdim::linalg
