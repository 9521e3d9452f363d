#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/colouring.hpp"
#include "report/figures.hpp"

namespace lowdim::report {
namespace {

/// A line for each of the heaviest columns: its name, a bar to the left or the right, and its weight.
std::string weight_bars(std::span<const double> weights, const std::vector<std::string>& names) {
    constexpr int kLine = 22;
    const std::vector<Index> order = leading_entries(weights, 6);
    const auto shown = static_cast<int>(order.size());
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

/// The numbers in the columns' names, as in 400, X400 or 400nm, if they only rise or only fall.
std::vector<double> positions_in(const std::vector<std::string>& names) {
    std::vector<double> positions;
    for (const std::string& name : names) {
        const std::size_t first = name.find_first_of("-0123456789");
        const std::size_t last = name.find_last_of("0123456789");
        const auto number = last != std::string::npos ? number_in(name.substr(first, last + 1 - first)) : std::nullopt;
        if (!number) return {};
        positions.push_back(*number);
    }
    const bool is_series = std::ranges::adjacent_find(positions, std::greater_equal()) == positions.end() ||
                           std::ranges::adjacent_find(positions, std::less_equal()) == positions.end();
    return is_series ? positions : std::vector<double>();
}

/// Whether the columns sample a curve: they are named by numbers that are no mere count, or the leading components
/// change little from each to the next.
bool are_series(MatrixView<const double> components, std::span<const double> positions) {
    constexpr Index kFewestColumns = 12;
    if (components.columns < kFewestColumns || components.rows == 0) return false;
    if (!positions.empty() && positions.back() - positions.front() + 1 != static_cast<double>(positions.size()))
        return true;
    if (!positions.empty() && positions.front() > 1) return true;
    const std::span weights = components.row(std::min<Index>(components.rows - 1, 1));
    const double mean = std::reduce(weights.begin(), weights.end()) / static_cast<double>(weights.size());
    double steps = 0;
    double spread = 0;
    for (std::size_t j = 1; j < weights.size(); ++j) {
        steps += std::pow(weights[j] - weights[j - 1], 2);
        spread += std::pow(weights[j] - mean, 2);
    }
    return steps < spread / 5;
}

/// A long curve keeps the farthest point of each stretch.
std::string weight_curve(std::span<const double> weights, std::span<const double> positions) {
    const Index stretch = 1 + std::ssize(weights) / 800;
    std::vector<Point> points;
    for (Index first = 0; first < std::ssize(weights); first += stretch) {
        const Index j =
            first + leading_entries(weights.subspan(first, std::min(stretch, std::ssize(weights) - first)), 1).front();
        points.push_back({positions.empty() ? static_cast<double>(j + 1) : positions[j], weights[j]});
    }
    points.push_back({points.back().x, 0});
    Chart chart =
        Chart::around(points, positions.empty() ? "column" : "the number in the column's name", "weight", 200);
    chart.outline(std::array{Point{points.front().x, 0}, points.back()}, kColours.back());
    chart.curve(std::span(points).first(points.size() - 1), kColours[0]);
    return chart.svg();
}

}  // namespace

Section weights_section(MatrixView<const double> components, const std::vector<std::string>& names,
                        std::string_view noun, std::span<const double> shares) {
    constexpr Index kMostShown = 8;
    const std::vector<double> positions = positions_in(names);
    const bool as_curves = are_series(components, positions);
    Section section{as_curves ? fmt::format("The {}s as curves", noun) : "The columns that weigh most",
                    components.rows > kMostShown
                        ? fmt::format("In the first {} of the {} {}s.", kMostShown, components.rows, noun)
                        : "Columns with weights of opposite signs move against each other.",
                    {}};
    for (Index k = 0; k < std::min(components.rows, kMostShown); ++k) {
        section.figures.push_back(
            {"In " + score_name(noun, k, shares), "",
             as_curves ? weight_curve(components.row(k), positions) : weight_bars(components.row(k), names)});
    }
    return section;
}

}  // namespace lowdim::report
