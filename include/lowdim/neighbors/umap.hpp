#pragma once

#include "lowdim/neighbors/embedding.hpp"

namespace lowdim {

enum class UmapInit { spectral, random };

/// "spectral" or "random".
LOWDIM_API std::string_view name_of(UmapInit init);

/// The names are umap-learn's, but for `keep`, and so are the defaults, but for `n_epochs`.
struct UmapOptions {
    Index n_neighbors = 15;             ///< counting the row itself; more keep more of the large structure
    Index keep = 2;                     ///< the dimensions of the embedding
    Metric metric = Metric::euclidean;  ///< or `cosine`
    double min_dist = 0.1;              ///< how close neighbours come, at most `spread`
    double spread = 1;                  ///< the distance over which their likeness fades
    std::optional<Index> n_epochs{};    ///< by default 1,200 for up to 10,000 rows, falling to 200 at 60,000
    double learning_rate = 1;
    double repulsion_strength = 1;
    Index negative_sample_rate = 5;  ///< the rows that push a row away, for each that pulls it
    UmapInit init = UmapInit::spectral;
    bool standardize = false;  ///< z-scale the columns first
    Search search = Search::automatic;
    std::uint64_t seed = 0;  ///< with the device, it decides every bit, whatever the threads
    ProgressCallback progress{};
};

/// Throws `InvalidArgument` for an option that no data could make valid. Every fit starts with this.
LOWDIM_API void check(const UmapOptions& options);

/// Uniform manifold approximation and projection (McInnes, Healy and Melville, 2018). A new row's scores do not depend
/// on the rows that come with it.
class LOWDIM_API Umap : public Embedding {
public:
    /// Those of its fit, with the neighbours and the epochs that it took.
    const UmapOptions& options() const;

    /// The connected pieces of its graph. Distances between them mean little.
    Index pieces() const;

private:
    friend struct detail::Access;
    using Embedding::Embedding;
};

/// Neighbours and the layout are computed on the device, and the graph and the start on the CPU.
LOWDIM_API Umap fit_umap(const Device& device, const Samples& samples, const UmapOptions& options = {});

/// The size of that fit, for `choose_device`.
LOWDIM_API double fit_operations(const Samples& samples, const UmapOptions& options);

}  // namespace lowdim
