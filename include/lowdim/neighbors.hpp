#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "lowdim/device.hpp"
#include "lowdim/progress.hpp"
#include "lowdim/samples.hpp"

namespace lowdim {

enum class Metric {
    euclidean,
    cosine,  ///< 1 − cos θ. A row of zeros is at 1 from all others but its like.
    dot,     ///< −x·y, so that the largest product is the nearest
};

enum class Search {
    exact,
    approximate,  ///< on the CPU, for over 512 queries, aiming at 95% of the true neighbours
    automatic,    ///< approximate where that saves much time
};

/// "euclidean", "cosine" or "dot", and "exact", "approximate" or "auto".
LOWDIM_API std::string_view name_of(Metric metric);
LOWDIM_API std::string_view name_of(Search search);

struct NeighborOptions {
    Index n_neighbors = 10;
    ProgressCallback progress{};
    Metric metric = Metric::euclidean;
    Search search = Search::exact;
};

/// Row i's neighbours, nearest first, are the `n_neighbors` entries from `i * n_neighbors` on.
struct Neighbors {
    Index n_neighbors = 0;
    std::vector<Index> rows;  ///< counting from 0
    std::vector<double> distances;
    std::optional<double> recall{};  ///< of an approximate search: the share that are right, for 256 of the queries
};

/// Each row's nearest other rows. The exact Euclidean ones are those that direct differences in float64 give, on every
/// device, and a tie goes to the earlier row.
LOWDIM_API Neighbors find_neighbors(const Device& device, const Samples& samples, const NeighborOptions& options = {});

/// A copy of some points, for any number of searches. It is cheap to copy and safe to share, as a model is.
class LOWDIM_API NeighborSearch {
public:
    NeighborSearch(const Device& device, const Samples& points, const NeighborOptions& options = {});

    /// The points nearest to each query, or with no queries as `find_neighbors`. For the Euclidean distance, queries
    /// are first rounded to the points' precision.
    Neighbors find(const Device& device, const std::optional<Samples>& queries = {},
                   std::optional<Index> n_neighbors = {}) const;

    Samples points() const;  ///< on the host
    const NeighborOptions& options() const;

    /// The size of such a search, for `choose_device`.
    double operations(Index queries) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

}  // namespace lowdim
