// What counts go through before a method sees them. docs/sparse.md has the formulas.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lowdim/device.hpp"
#include "lowdim/group.hpp"
#include "lowdim/progress.hpp"

namespace lowdim {

/// The steps run in this order. Each keeps zeros, and gives what scanpy's or scikit-learn's gives by default.
struct StepOptions {
    bool any() const { return normalize || log1p || top_variable || tfidf; }

    std::optional<double> normalize{};    ///< scale each row to this total
    bool log1p = false;                   ///< ln(1 + x)
    std::optional<Index> top_variable{};  ///< keep so many columns, which vary most for their mean
    bool tfidf = false;                   ///< weigh each column by its rarity, and scale each row to length 1
    ProgressCallback progress{};
};

/// Throws `InvalidArgument` for an option that no data could make valid.
LOWDIM_API void check(const StepOptions& options);

/// Fitted steps. `Model::after` makes them part of a model.
struct LOWDIM_API Steps {
    bool any() const { return normalize || log1p || !kept.empty() || !idf.empty(); }

    /// The rows after the steps, which are sparse. They are computed as they are read, from samples that must last as
    /// long.
    Samples apply(const Device& device, const Samples& samples) const;

    /// A warning, if the first rows seem to have been through such steps already.
    std::optional<std::string> doubt_about(const Device& device, const Samples& samples) const;

    /// Those of the columns' names that are kept, if there are any.
    std::vector<std::string> names_after(const std::vector<std::string>& names) const;

    Index columns = 0;  ///< of the data
    std::optional<double> normalize{};
    bool log1p = false;
    std::vector<Index> kept{};  ///< rising, and empty if all are
    std::vector<double> idf{};  ///< for each kept column, or empty
    std::vector<std::string> warnings{};
};

LOWDIM_API Steps fit_steps(const Device& device, const Samples& samples, const StepOptions& options);
LOWDIM_API Steps fit_steps(Group& group, const Device& device, const Samples& share, const StepOptions& options);

}  // namespace lowdim
