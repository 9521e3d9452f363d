#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/chart.hpp"
#include "report/figures.hpp"

namespace lowdim::report {
namespace {

/// A line for each of the heaviest columns: its name, a bar to the left or the right, and its weight.
std::string weight_bars(std::span<const double> weights, const std::vector<std::string>& names) {
    constexpr int kLine = 22;
    std::vector<Index> order(weights.size());
    std::iota(order.begin(), order.end(), 0);
    const int shown = static_cast<int>(std::min<Index>(std::ssize(order), 6));
    std::ranges::partial_sort(order, order.begin() + shown, {},
                              [&](Index j) { return std::pair(-std::abs(weights[j]), j); });
    const double largest = std::max(std::abs(weights[order.front()]), 1e-300);

    std::string svg = fmt::format(
        R"(<svg viewBox="0 0 440 {0}" role="img" aria-label="weights" text-anchor="end"><path stroke="#bab0ac" d="M290 0V{0}"/>)",
        shown * kLine + 6);
    for (int line = 0; line < shown; ++line) {
        const double weight = weights[order[line]];
        const int y = line * kLine + 14;
        svg += fmt::format(
            R"(<text x="190" y="{0}">{1}</text><path stroke="{2}" stroke-width="14" d="M290 {3}h{4:.1f}"/><text x="432" y="{0}">{5:+.2f}</text>)",
            y + 4, column_name(names, order[line], 23), kColours[weight < 0 ? 1 : 0], y, 90 * weight / largest, weight);
    }
    return svg + "</svg>";
}

}  // namespace

Section weights_section(MatrixView<const double> components, const std::vector<std::string>& names,
                        std::string_view noun) {
    constexpr Index kMostShown = 8;
    Section section{"The columns that weigh most",
                    components.rows > kMostShown
                        ? fmt::format("In the first {} of the {} {}s.", kMostShown, components.rows, noun)
                        : "Columns with weights of opposite signs move against each other.",
                    {}};
    for (Index k = 0; k < std::min(components.rows, kMostShown); ++k) {
        section.figures.push_back({fmt::format("In {} {}", noun, k + 1), "", weight_bars(components.row(k), names)});
    }
    return section;
}

}  // namespace lowdim::report
