#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lowdim/manifold.hpp"
#include "lowdim/network.hpp"
#include "lowdim/pca/gaps.hpp"
#include "lowdim/spectrum.hpp"

namespace lowdim {

struct AnalyzeOptions {
    NetworkOptions network{};  ///< its split, seed and progress callback serve the other estimates too

    // As for PCA, but a row stays in one part, whatever its weight.
    std::span<const double> weights{};
    Missing missing = Missing::error;
    std::optional<Index> min_cells{};
};

/// What decided the spectrum's count.
enum class SpectrumRule {
    gap,          ///< a clear gap, with nothing below it that stands out of the noise
    noise,        ///< these directions stand out of the noise
    fading,       ///< they do, but the spectrum sinks into the noise with no step
    few_columns,  ///< at least these do, and the columns are too few to tell more from noise
};

/// "gap", "noise", "fading" or "few_columns".
LOWDIM_API std::string_view name_of(SpectrumRule rule);

/// docs/dimension.md says how each figure is found.
struct Dimension {
    Index spectrum = 0;  ///< the directions that stand out of the noise
    Index network = 0;   ///< the nodes that were kept
    bool clear = false;  ///< whether `rule` is `gap`

    /// The dimension of the z-scaled rows, curved or not: see `estimate_manifold_dimension`. If it is unset, a warning
    /// says why.
    std::optional<double> manifold{};
    Index manifold_rows = 0;
    bool manifold_too_few_rows = false;

    Index value = 0;               ///< the one answer: how many components of the z-scaled rows to keep
    std::array<Index, 2> range{};  ///< the least and the most that the linear estimates support
    double lost_share = 0;         ///< of the variance, if `value` components are kept
    Index automatic = 0;           ///< what PCA with `Auto` keeps, which is `value` unless the spectrum is `fading`
    SpectrumRule rule = SpectrumRule::noise;
};

/// The spectrum once each column is divided by the deviation of its own noise.
struct NoiseSpectrum {
    std::vector<double> eigenvalues{};  ///< largest first; those of noise lie about 1
    double edge = 0;                    ///< noise passes it once in a thousand times
    double share = 0;                   ///< of the variance that is noise
};

struct Analysis {
    Dimension dimension;

    /// The spectrum of R = ZᵀZ/N over the z-scaled training rows: an eigenvalue per column, and an eigenvector per
    /// node.
    Spectrum spectrum;
    Network network;

    /// Per node, |cos| of the angle to its eigenvector (to their span, where eigenvalues tie).
    std::vector<double> alignment;

    std::vector<std::string> warnings;
    NoiseSpectrum noise{};
    std::vector<ManifoldScale> manifold_by_scale{};
    std::optional<GapModel> gap_model{};  ///< set if the rows had gaps, which the network itself does not take

    const Screening& screening() const { return network.screening(); }
};

/// Finds the intrinsic dimension of the samples from their spectrum, by growing a network, and from the distances
/// between neighbours.
LOWDIM_API Analysis analyze(const Device& device, const Samples& samples, const AnalyzeOptions& options = {});

/// Rank 0 alone gets the analysis. Among several ranks it has no `manifold` dimension, which needs the rows.
LOWDIM_API std::optional<Analysis> analyze(Group& group, const Device& device, const Samples& share,
                                           const AnalyzeOptions& options = {});

/// An analysis in words.
struct Explanation {
    std::string answer;  ///< "5, in a range of 4 to 6"
    std::string spectrum;
    std::string network;
    std::string manifold;            ///< empty if there is no such estimate
    std::vector<std::string> notes;  ///< sentences on the noise, the columns and what the answer loses
};

LOWDIM_API Explanation explain(const Analysis& analysis, std::span<const std::string> column_names = {});

}  // namespace lowdim
