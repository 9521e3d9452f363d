#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "lowdim/progress.hpp"

namespace lowdim::methods {

/// Each part's moments, whatever the columns' units. Throws `DataError` on a value that is not finite.
std::vector<backend::PartMoments> measure(backend::Backend& backend, const Samples& samples,
                                          const backend::Partition& partition, backend::Order order,
                                          const ProgressCallback& progress);

/// A column's mean and standard deviation, in the data's own units.
double mean_of(const backend::PartMoments& moments, Index column);
double deviation_of(const backend::PartMoments& moments, Index column);

/// What gives these rows mean 0 and variance 1. A constant column gets a gain of 0.
backend::Scaling standardizing(const backend::PartMoments& moments);

/// The mean square of one column after `scale`, which may come from other rows.
double mean_square(const backend::PartMoments& moments, Index column, const backend::ColumnScale& scale);

/// ZᵀZ/N, where Z is these rows after `scaling`, which may come from other rows.
Matrix<double> second_moments(const backend::PartMoments& moments, const backend::Scaling& scaling);

}  // namespace lowdim::methods
