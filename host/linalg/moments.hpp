// The moments of rows: measured in blocks, merged as Chan, Golub and LeVeque (1979) do, and scaled.
#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "lowdim/progress.hpp"

namespace lowdim::linalg {

/// Each part's moments, whatever the columns' units. Throws `DataError` on a value that is not finite.
/// Blocks are multiplied in the wider of the data's own precision and `precision`. The products may stay in `memory`.
std::vector<backend::PartMoments> measure(Backend& backend, const Samples& samples, const backend::Partition& partition,
                                          backend::Order order, const ProgressCallback& progress,
                                          Dtype precision = Dtype::f32, Memory memory = Memory::host);

/// Folds `more` into `total`. Both must have rows, unless `more` may be moved from.
void merge(backend::PartMoments& total, const backend::PartMoments& more);
void merge(backend::PartMoments& total, backend::PartMoments&& more);

/// Turns moments about the means into those about 0.
void take_about_zero(Backend& backend, backend::PartMoments& moments);

/// 1 if deviations of this size can be squared and summed in `precision` with no overflow or underflow, and else a
/// power of two that brings them near 1.
double prescale_for(double size, Dtype precision);

/// A column's mean and standard deviation, in the data's own units.
double mean_of(const backend::PartMoments& moments, Index column);
double deviation_of(const backend::PartMoments& moments, Index column);

/// What gives these rows mean 0 and variance 1. A column that is constant to within rounding gets a gain of 0.
backend::Scaling standardizing(const backend::PartMoments& moments);

/// How far a variance must stand above the estimate of its error: the promised 1,000 times, and a margin.
inline constexpr double kClearOfError = 2e4;

/// The relative error of each column's products in float32. Its own square shows that, since it is also summed in
/// float64. Exact products of rounded values count with the error that would disturb a variance as much.
std::vector<double> product_errors(const backend::PartMoments& moments);

/// Whether the stored values may have a variance that products in float64 would lose. Those of float32 are too coarse
/// for that, unless a few far rows make the largest.
bool outruns_float64_products(const backend::PartMoments& moments, Dtype stored_as);

/// ZᵀZ/N, where Z is these rows after `scaling`, which may come from other rows. It is in the back end's own
/// memory if that could hold it.
Matrix<double> second_moments(Backend& backend, const backend::PartMoments& moments, const backend::Scaling& scaling);

/// Its diagonal.
std::vector<double> mean_squares(const backend::PartMoments& moments, const backend::Scaling& scaling);

}  // namespace lowdim::linalg
