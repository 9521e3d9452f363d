// How well a reduction keeps each row's neighbours, and the size that keeps enough of them.
#pragma once

#include "lowdim/neighbors.hpp"
#include "lowdim/svd.hpp"

namespace lowdim {

struct ScoreOptions {
    Index n_neighbors = 10;

    /// Of the data, and of any scores but an `Embedding`'s, which are Euclidean. By default an embedding's own, and
    /// else Euclidean.
    std::optional<Metric> metric{};

    /// The rows whose neighbours are sought, among all the rows. By default 2,000, or 4,000 to choose a size, and fewer
    /// for very many columns.
    std::optional<Index> sample{};
    std::uint64_t seed = 0;
    ProgressCallback progress{};
};

/// Throws `InvalidArgument` for an option that no data could make valid.
LOWDIM_API void check(const ScoreOptions& options);

/// A mean over a sample of the rows. With 99% confidence, that over all the rows is within `error` of it.
struct SampleMean {
    double value = 0;
    double error = 0;
};

struct NeighborScore {
    /// The share of a row's neighbours among the scores that are its neighbours in the data. docs/neighbors.md has the
    /// rule for ties.
    SampleMean recall;

    /// 1 less a penalty for each of the others, by its rank in the data (Venna and Kaski, 2001). Chance gives about
    /// 0.5.
    SampleMean trustworthiness;

    Index n_neighbors = 0;
    Index sample = 0;
    Metric metric = Metric::euclidean;
    bool standardized = false;  ///< whether the data was z-scaled, as the model does
};

/// Compares the data, after the model's steps and any z-scaling, with its scores. Those must fit in memory.
LOWDIM_API NeighborScore score_neighbors(const Device& device, const Model& model, const Samples& data,
                                         const ScoreOptions& options = {});

/// The same for scores from anywhere, with a row for each of the data's.
LOWDIM_API NeighborScore score_neighbors(const Device& device, const Samples& data, const Samples& scores,
                                         const ScoreOptions& options = {}, Metric of_scores = Metric::euclidean);

/// The size of that work, for `choose_device`.
LOWDIM_API double score_operations(const Samples& data, const ScoreOptions& options = {});

struct SizeChoice {
    struct Size {
        Index components;
        SampleMean recall;
    };

    Size chosen;
    std::vector<Size> tried;  ///< rising, to a recall of 0.99 if there is one
    double wanted = 0;
    Index n_neighbors = 0;
    Index held_out = 0;
    Metric metric = Metric::euclidean;
    std::vector<std::string> warnings{};
};

/// The fewest components with which rows that a trial fit has not seen reach this recall, among all the rows. Give the
/// result to the fit as its `keep`, which is ignored here. Throws `DataError` if no size reaches it.
LOWDIM_API SizeChoice choose_size(const Device& device, const Samples& samples, const PcaOptions& fit, double recall,
                                  const ScoreOptions& options = {});
LOWDIM_API SizeChoice choose_size(const Device& device, const Samples& samples, const SvdOptions& fit, double recall,
                                  const ScoreOptions& options = {});

/// Throws `InvalidArgument` for a recall, or a PCA, for which no data could give a size.
LOWDIM_API void check_recall(double recall, const PcaOptions& fit = {});

/// Scales each row of a host matrix to length 1, so that dot products are cosines. A row of zeros stays one.
LOWDIM_API void scale_to_unit_length(const AnyView& rows);

}  // namespace lowdim
