// What a score and a choice of size share: a sample of the rows, and its neighbours among the scores.
#pragma once

#include "methods/score/true_distances.hpp"

namespace lowdim::methods {

inline constexpr Index kUsualSample = 2000;

/// Checks the options, and the data against them.
void check_scorable(Backend& backend, const Samples& data, const ScoreOptions& options);

/// A seeded choice of no more than `most` rows, rising. Unless the options say how many, it has the `usual` number, or
/// fewer of very wide rows.
std::vector<Index> draw_queries(const Samples& data, const ScoreOptions& options, Index usual, Index most);

/// The `count` nearest other rows of each query.
std::vector<Neighbor> neighbors_among(Backend& backend, const Samples& scores, Metric metric,
                                      std::span<const Index> queries, Index count, const ProgressCallback& progress);

struct Judgement {
    double recall;
    double excess;  ///< of the ranks beyond the neighbours' count, in all
};

/// Judges one query's neighbours, from the rows that lie below each of their `ties_of`. Rows that tie fill the places
/// that their tie has among the true neighbours. Any more get the mean of its other ranks, as chance would give them.
Judgement judge(std::span<const double> counts_below);

/// The mean of one value for each of a sample of so many `rows`.
SampleMean sample_mean(std::span<const double> values, double rows);

/// The z-scaling that a model does, or an empty one.
Standardization scaling_of(const Model& model);

/// The model's scores on the host, if they fit.
AnyMatrix scores_on_host(const Device& device, const Model& model, const Samples& data,
                         const ProgressCallback& progress);

}  // namespace lowdim::methods
