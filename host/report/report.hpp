// One self-contained HTML page about an analysis or a fit. It stays under 2 MB, since each part has a bound of its own.
#pragma once

#include <string>
#include <vector>

#include "lowdim/lowdim.hpp"

namespace lowdim::report {

/// The data, and how the result came about.
struct Subject {
    const Table& table;
    std::string name;
    std::vector<Index> image_shape;    ///< height and width, and channels if there are several; or empty
    std::vector<std::string> remarks;  ///< warnings and notes
    std::string command;
    std::uint64_t seed = 0;
    std::optional<Samples> with_gaps{};  ///< the table's rows before their gaps were filled
};

/// The device serves for what the page needs beyond the result: a sample's scores, and a PCA's whole spectrum.
/// `reduction` is the command that acts on an analysis, or is empty.
std::string page_for(const Device& device, const Subject& subject, const Analysis& analysis,
                     std::string_view reduction);
std::string page_for(const Device& device, const Subject& subject, const Model& model, const Distortion& distortion,
                     const std::optional<SizeChoice>& choice);

}  // namespace lowdim::report
