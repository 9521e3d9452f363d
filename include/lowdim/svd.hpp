#pragma once

#include "lowdim/pca.hpp"

namespace lowdim {

/// The solvers and their settings are PCA's.
struct SvdOptions {
    Index keep = 2;
    PcaSolver solver = PcaSolver::automatic;
    std::uint64_t seed = 0;
    std::optional<double> tolerance{};
    Index max_sweeps = 100;
    ProgressCallback progress{};
};

/// Throws `InvalidArgument` for an option that no data could make valid. Every fit starts with this.
LOWDIM_API void check(const SvdOptions& options);

/// The leading right singular vectors of the rows as they are, which for text is latent semantic analysis. Its `mean`
/// is 0 and its `scale` 1. Names and conventions are those of scikit-learn's `TruncatedSVD`.
class LOWDIM_API TruncatedSvd : public LinearModel {
public:
    /// Orthonormal rows, by falling singular value. Each one's largest-magnitude entry is positive.
    MatrixView<const double> components() const;
    std::span<const double> singular_values() const;

    /// Of each column of the scores, with a divisor of N. The first follows the mean, so these need not fall.
    std::span<const double> explained_variance() const;
    std::span<const double> explained_variance_ratio() const;

    Index rows() const;                              ///< that it was fitted on
    PcaSolver solver() const;                        ///< the one that ran: never `automatic`
    std::optional<Convergence> convergence() const;  ///< set if that was `randomized`

private:
    friend struct detail::Access;
    using LinearModel::LinearModel;
};

LOWDIM_API TruncatedSvd fit_svd(const Device& device, const Samples& samples, const SvdOptions& options = {});
LOWDIM_API TruncatedSvd fit_svd(Group& group, const Device& device, const Samples& share,
                                const SvdOptions& options = {});

/// The size of that fit, for `choose_device`.
LOWDIM_API double fit_operations(const Samples& samples, const SvdOptions& options);

}  // namespace lowdim
