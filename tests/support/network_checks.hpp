#pragma once

#include "support/harness.hpp"

namespace test {

/// One part of `x`, z-scaled as the training part of a fit with these options dictates.
inline Grid scaled_part(const Grid& x, const NetworkOptions& options, Part part) {
    const std::vector<Part> parts = assign_parts(std::ssize(x), options.split, options.seed);
    return z_scores(rows_in(x, parts, part), rows_in(x, parts, Part::training));
}

inline Weights weights_of(const Network& network) { return {to_grid(network.encoder()), to_grid(network.decoder())}; }

/// Every curve that the network reports is what its weights give on the rows themselves.
template <Real T>
void check_curves(const Network& network, const Grid& x, const NetworkOptions& options) {
    const Growth& growth = network.growth();
    const auto error = [&](const Vector& curve, Part part) {
        return largest_difference(curve, mse_curve(scaled_part(x, options, part), weights_of(network))) / curve.front();
    };
    CHECK(error(growth.train_mse, Part::training) < kTolerance<T>);
    CHECK(error(growth.validation_mse, Part::validation) < kTolerance<T>);
    if (options.split.test > 0) CHECK(error(growth.test_mse, Part::test) < kTolerance<T>);
    CHECK(growth.test_mse.empty() == (options.split.test == 0));
}

}  // namespace test
