#pragma once

#include "report/chart.hpp"
#include "report/sample.hpp"

namespace lowdim::report {

/// Which entry of the legend each row of a sample belongs to. With no labels there is one.
struct Colouring {
    explicit Colouring(const std::vector<RowName>& rows, bool has_labels);

    std::vector<LegendEntry> entries;
    std::vector<std::size_t> of_row;
    bool has_classes = false;  ///< and not ranges of a measure
};

/// The number that a text is, with a decimal mark of either kind.
std::optional<double> number_in(std::string text);

}  // namespace lowdim::report
