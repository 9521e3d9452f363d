// How far each of a rank's rows lies from the rest. Each function is one sweep, and every rank calls it.
#pragma once

#include <optional>

#include "methods/dimension/split_data.hpp"

namespace lowdim::methods {

/// What stands for a squared distance that overflows.
inline constexpr double kFarthest = 1e300;

/// How many rows nearer than any far one are kept, to show how the tail runs.
inline constexpr Index kTailRows = 25;

struct RowDistance {
    double squared;
    Index row;  ///< in this rank's share
};

/// The rows at a squared distance of `least` or more, and the next `kTailRows`, in no order.
struct Tail {
    double least = 0;
    std::vector<RowDistance> rows{};
};

/// The longest rows by ‖z‖², for the scaled rows z.
Tail longest_rows(const SharedRows& rows, const backend::Scaling& scaling, double least);

struct Mahalanobis {
    Tail tail{};          ///< from four times the mean
    double mean = 0;      ///< of the training rows' squared distances
    double kurtosis = 1;  ///< Mardia's (1970) of all the ranks' rows, over that of normal rows
};

/// Mahalanobis distances from the training rows, which are on rank 0. There are no distances if the rows are too few to
/// judge one by the rest.
Mahalanobis mahalanobis(const SharedRows& rows, const std::optional<SplitData>& data);

}  // namespace lowdim::methods
