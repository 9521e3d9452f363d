#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lowdim/group.hpp"
#include "lowdim/model.hpp"
#include "lowdim/pca/gaps.hpp"

namespace lowdim {

/// The fewest components that hold more than this share of the variance. A share of 1 gives the numerical rank.
struct Variance {
    double share = 0.95;
};

/// Minka's maximum-likelihood estimate, without constant and repeated columns. For data with no noise it is the rank.
struct Mle {};

/// The directions that stand out of the noise, and one for each independent column. It z-scales the columns, and leaves
/// far rows and rare columns out of the fit, as `analyze` does.
struct Auto {};

/// How many components to keep: by default min(rows, columns), or a count, a share such as 0.95, or one of the above.
struct Keep : std::variant<std::monostate, Index, Variance, Mle, Auto> {
    using variant::variant;
    Keep(std::unsigned_integral auto count) : variant(static_cast<Index>(count)) {}
    Keep(std::floating_point auto share) : variant(Variance{share}) {}
};

enum class PcaSolver {
    automatic,   ///< the cheapest that gives every kept component accurately
    covariance,  ///< eigenvectors of the covariance matrix, or of the Gram matrix for wide data
    svd,         ///< QR and then SVD, in float64: for variances that span more than 11 digits
    randomized,  ///< block Krylov iteration from a random start: for a few components of large data
};

/// "auto", "covariance", "svd" or "randomized".
LOWDIM_API std::string_view name_of(PcaSolver solver);

enum class Rotation { none, varimax };

/// "none" or "varimax".
LOWDIM_API std::string_view name_of(Rotation rotation);

struct PcaOptions {
    Keep keep{};
    bool standardize = false;  ///< z-scale the columns, and not only centre them
    bool whiten = false;       ///< give every score a variance of 1
    PcaSolver solver = PcaSolver::automatic;
    std::uint64_t seed = 0;             ///< `randomized`: decides the start
    std::optional<double> tolerance{};  ///< `randomized`: the residual to reach; see docs/pca.md for the default
    Index max_sweeps = 100;             ///< `randomized`
    ProgressCallback progress{};

    // docs/analysis.md has the rest.
    std::span<const double> weights{};  ///< none, or one for each row: a whole number counts as so many copies
    Missing missing = Missing::error;   ///< with `fit`, NaN is a gap, here and in the model's transforms
    std::optional<Index> min_cells{};   ///< rows with fewer are left out; if unset, those with too few are an error
    Rotation rotate = Rotation::none;
    bool limits = false;  ///< measure what the limit of Q needs, even where that takes three sweeps more
};

/// Throws `InvalidArgument` for an option that no data could make valid. Every fit starts with this.
LOWDIM_API void check(const PcaOptions& options);

/// How far a `randomized` fit got.
struct Convergence {
    double residual = 0;  ///< the largest ‖Cv − λv‖ / λ over the components, beyond rounding
    Index sweeps = 0;     ///< products with the covariance C
};

/// Principal components of the scaled rows z. Names and conventions are scikit-learn's.
class LOWDIM_API Pca : public LinearModel {
public:
    /// Rows of length 1, by falling variance, which are orthogonal unless they are rotated. Each one's
    /// largest-magnitude entry is positive.
    MatrixView<const double> components() const;

    std::span<const double> explained_variance() const;  ///< with a divisor of N − 1
    std::span<const double> explained_variance_ratio() const;
    std::span<const double> singular_values() const;

    /// The mean variance of the min(rows, columns) − `n_components` that were left out.
    double noise_variance() const;

    Index rows() const;             ///< that it was fitted on
    double effective_rows() const;  ///< N: those rows, or what their weights stand for
    Rotation rotation() const;
    bool standardized() const;
    bool whitened() const;
    PcaSolver solver() const;                        ///< the one that ran: never `automatic`
    std::optional<Convergence> convergence() const;  ///< set if that was `randomized`

    /// Whether its transforms take rows with gaps, and what fills those. Any PCA has such a model: if its rows had no
    /// gaps, that of its own components.
    bool takes_gaps() const;
    GapModel gap_model() const;

    /// Probabilistic PCA takes z for normal, with the explained variances along the components and the noise variance
    /// across them. These give that covariance, its inverse, and each row's log-density. The last two throw
    /// `NumericalError` if one of those variances is 0.
    Matrix<double> covariance(const Device& device) const;
    Matrix<double> precision(const Device& device) const;
    std::vector<double> log_likelihood(const Device& device, const Samples& data) const;

private:
    friend struct detail::Access;
    using LinearModel::LinearModel;
};

LOWDIM_API Pca fit_pca(const Device& device, const Samples& samples, const PcaOptions& options = {});
LOWDIM_API Pca fit_pca(Group& group, const Device& device, const Samples& share, const PcaOptions& options = {});

/// The size of that fit, for `choose_device`.
LOWDIM_API double fit_operations(const Samples& samples, const PcaOptions& options);

}  // namespace lowdim
