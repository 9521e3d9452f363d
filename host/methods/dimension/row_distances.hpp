// How far each of a rank's rows lies from the rest. Each function is one sweep, and every rank calls it.
#pragma once

#include <optional>

#include "methods/dimension/split_data.hpp"
#include "methods/shared_rows.hpp"

namespace lowdim::methods {

/// It stands for a squared distance that overflows.
inline constexpr double kFarthest = 1e300;

/// ‖z‖² for the scaled rows z.
std::vector<double> squared_lengths(const SharedRows& rows, const backend::Scaling& scaling);

struct Mahalanobis {
    std::vector<double> own{};  ///< squared
    double mean = 0;            ///< over the training rows
    double kurtosis = 1;        ///< Mardia's (1970) of all the ranks' rows, over that of normal rows
};

/// From the training rows, which are on rank 0. There are no distances if the rows are too few to judge one by the
/// rest.
Mahalanobis mahalanobis(const SharedRows& rows, const std::optional<SplitData>& data);

}  // namespace lowdim::methods
