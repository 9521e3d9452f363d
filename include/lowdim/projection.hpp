#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lowdim/model.hpp"

namespace lowdim {

/// The dimensions in which a random projection of this many rows can keep every squared distance within a factor of
/// 1 ± eps: 4 ln(rows) / (eps²/2 − eps³/3), rounded down.
LOWDIM_API Index johnson_lindenstrauss_min_dim(Index rows, double eps = 0.1);

enum class ProjectionKind {
    gaussian,  ///< entries of N(0, 1/k)
    sparse,    ///< entries of ±1/√(k · density), each with probability density/2, and else 0
    hadamard,  ///< k places of two rounds of random signs and a Walsh–Hadamard transform
};

/// "gaussian", "sparse" or "hadamard", and the same as a sentence spells it.
LOWDIM_API std::string_view name_of(ProjectionKind kind);
LOWDIM_API std::string_view title_of(ProjectionKind kind);

struct ProjectionOptions {
    std::optional<Index> keep{};      ///< k, the dimensions to project to; by default as many as `eps` needs
    double eps = 0.1;                 ///< the distortion that is allowed
    std::optional<double> density{};  ///< sparse only; by default 1/√columns
    bool standardize = false;         ///< z-scale the columns first; without it, they are not even centred
    std::uint64_t seed = 0;
    ProgressCallback progress{};
};

/// Throws `InvalidArgument` for an option that no data could make valid. Every fit starts with this.
LOWDIM_API void check(const ProjectionOptions& options);

struct DistortionOptions {
    Index pairs = 2000;
    std::uint64_t seed = 0;
};

/// A pair's distortion is |(the scores' squared distance) / (the scaled rows' squared distance) − 1|.
struct Distortion {
    Index pairs = 0;  ///< that were measured: equal rows do not count
    double median = 0;
    double worst = 0;
    double within_eps = 1;          ///< the share of the pairs
    std::vector<double> changes{};  ///< of each pair: its distortion, with a sign
};

/// scores = z · Rᵀ, for a random k × columns matrix R that is the same on every device. The model holds only its seed
/// and shape, and generates a large R piece by piece for each call, unless it is `materialized`.
///
/// The first `inverse_transform` or `reconstruction_error` computes the pseudo-inverse, which the model and its copies
/// then keep: k × columns doubles.
class LOWDIM_API RandomProjection : public LinearModel {
public:
    ProjectionKind kind() const;  // NOLINT(bugprone-derived-method-shadowing-base-method): the word as an enum
    std::uint64_t seed() const;
    double density() const;  ///< 1 for all but the sparse kind
    double eps() const;
    Index rows() const;         ///< that it was fitted on
    bool standardized() const;  ///< if not, `mean` and `scale` are empty

    /// A copy that keeps R in the device's memory, for many transforms of small batches. It gives the same scores, to
    /// rounding. On another device, or if it is Gaussian in another precision, it generates R as before.
    RandomProjection materialized(const Device& device, Dtype dtype) const;

    /// R, on the host. The second form is for the sparse kind only.
    Matrix<double> components(const Device& device) const;
    SparseMatrix sparse_components(const Device& device) const;

    /// Projects a seeded sample of the rows, and compares their distances. Each takes part in about 16 pairs.
    Distortion distortion(const Device& device, const Samples& samples, const DistortionOptions& options = {}) const;

private:
    friend struct detail::Access;
    using LinearModel::LinearModel;
};

/// The fits read the data only to check that it is finite, or to `standardize` it.
LOWDIM_API RandomProjection fit_gaussian(const Device& device, const Samples& samples,
                                         const ProjectionOptions& options = {});
LOWDIM_API RandomProjection fit_sparse(const Device& device, const Samples& samples,
                                       const ProjectionOptions& options = {});
LOWDIM_API RandomProjection fit_hadamard(const Device& device, const Samples& samples,
                                         const ProjectionOptions& options = {});

/// The size of such a fit with a transform of the same rows, for `choose_device`. The fit alone needs no GPU.
LOWDIM_API double fit_transform_operations(const Samples& samples, const ProjectionOptions& options,
                                           ProjectionKind kind);

}  // namespace lowdim
