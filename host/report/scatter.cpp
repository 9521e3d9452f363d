#include "report/scatter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "report/figures.hpp"

namespace lowdim::report {
namespace {

constexpr int kSquareHeight = 398;
constexpr std::size_t kMostEllipses = 40;

/// The image of the unit circle under a lower triangular matrix, about a centre.
std::vector<Point> ellipse(Point centre, double xx, double yx, double yy) {
    constexpr int kSides = 60;
    std::vector<Point> points;
    for (int side = 0; side <= kSides; ++side) {
        const double angle = 2 * std::numbers::pi * side / kSides;
        points.push_back({centre.x + xx * std::cos(angle), centre.y + yx * std::cos(angle) + yy * std::sin(angle)});
    }
    return points;
}

struct ClassOutline {
    Point centre;
    std::vector<Point> edge;
};

/// What would hold 95% of these points, if they were normal. Nothing, for too few or too far.
std::optional<ClassOutline> outline_of(std::span<const Point> points) {
    const auto count = static_cast<double>(points.size());
    Point mean{0, 0};
    for (const auto& [x, y] : points) mean = {mean.x + x / count, mean.y + y / count};
    std::array<double, 3> moments{};
    for (const auto& [x, y] : points) {
        const Point step{x - mean.x, y - mean.y};
        moments = {moments[0] + step.x * step.x, moments[1] + step.x * step.y, moments[2] + step.y * step.y};
    }
    if (count < 5 || moments[0] <= 0 || !std::isfinite(moments[0] + moments[2])) return std::nullopt;
    const double reach = std::sqrt(-2 * std::log(0.05) / (count - 1));
    const double slant = moments[1] / std::sqrt(moments[0]);
    return {{mean, ellipse(mean, reach * std::sqrt(moments[0]), reach * slant,
                           reach * std::sqrt(std::max(moments[2] - slant * slant, 0.0)))}};
}

/// The tips of the columns that reach farthest in the plane of a matrix's first two rows.
std::vector<Chart::Arrow> longest_arrows(MatrixView<const double> matrix, const std::vector<std::string>& names,
                                         Index count) {
    std::vector<double> lengths;
    for (Index j = 0; j < matrix.columns; ++j) lengths.push_back(std::hypot(matrix(0, j), matrix(1, j)));
    std::vector<Chart::Arrow> arrows;
    for (const Index j : leading_entries(lengths, count)) {
        if (lengths[j] > 0)
            arrows.push_back({{matrix(0, j), matrix(1, j)}, column_name(names, j, 20), column_name(names, j, 80)});
    }
    return arrows;
}

}  // namespace

Scatter::Scatter(Matrix<double> scores, const Sample& sample, std::string_view noun, std::span<const double> shares)
    : scores_(std::move(scores)),
      sample_(sample),
      noun_(noun),
      shares_(shares),
      colouring_(sample.names, sample.label_name.has_value()) {}

std::string Scatter::title_of(Index score) const {
    return score < scores_.columns() ? score_name(noun_, score, shares_) : "row";
}

std::vector<Point> Scatter::points_of(Index across, Index up) const {
    std::vector<Point> points;
    for (Index i = 0; i < scores_.rows(); ++i)
        points.push_back(
            {scores_(i, across), up < scores_.columns() ? scores_(i, up) : static_cast<double>(sample_.places[i] + 1)});
    return points;
}

Chart Scatter::plot(Index across, Index up, Index most_points, Marks marks) const {
    const std::vector<Point> points = points_of(across, up);
    std::vector<std::vector<Point>> classes(colouring_.entries.size());
    for (std::size_t i = 0; i < points.size(); ++i) classes[colouring_.of_row[i]].push_back(points[i]);
    std::vector<std::optional<ClassOutline>> outlines;
    std::vector<Point> extent = points;
    const bool is_marked = marks != Marks::none && colouring_.has_classes && classes.size() <= kMostEllipses;
    for (std::size_t k = 0; is_marked && k < classes.size(); ++k) {
        if (const auto& outline = outlines.emplace_back(outline_of(classes[k])); outline && marks == Marks::ellipses)
            extent.insert(extent.end(), outline->edge.begin(), outline->edge.end());
    }
    Chart chart = Chart::around(extent, title_of(across), title_of(up), kSquareHeight);

    // Rows are drawn in turns, so that the last class of a sorted table does not bury the others.
    constexpr Index kTurns = 8;
    const Index count = std::min(most_points, scores_.rows());
    for (Index turn = 0; turn < kTurns; ++turn) {
        for (Index drawn = turn; drawn < count; drawn += kTurns) {
            const Index i = drawn * scores_.rows() / count;
            chart.dot(points[i], colouring_.entries[colouring_.of_row[i]].colour, count > 1000 ? 2 : 3,
                      sample_.names[i].title());
        }
    }
    for (std::size_t k = 0; k < outlines.size() && marks == Marks::ellipses; ++k) {
        if (const auto& outline = outlines[k]) chart.outline(outline->edge, colouring_.entries[k].colour);
    }
    for (std::size_t k = 0; k < outlines.size(); ++k) {
        if (const auto& outline = outlines[k]) chart.label(outline->centre, colouring_.entries[k].name);
    }
    return chart;
}

Figure Scatter::first_two(Marks marks) const {
    if (scores_.columns() == 0) return {};
    const bool has_two = scores_.columns() > 1;
    const bool has_ellipses =
        has_two && marks == Marks::ellipses && colouring_.has_classes && colouring_.entries.size() <= kMostEllipses;
    return {has_two ? "The first two scores" : "The one score",
            fmt::format("For {}{}{} Hover over a point for its row.", sample_.description,
                        sample_.label_name ? ", coloured by " + escaped(*sample_.label_name) + "."
                                           : ". --label or --labels colours them.",
                        has_ellipses ? " An ellipse would hold 95% of a normal class." : ""),
            plot(0, 1, scores_.rows(), has_two ? marks : Marks::none).svg() +
                (sample_.label_name ? legend(colouring_.entries) : "")};
}

std::vector<Figure> Scatter::further_pairs() const {
    constexpr Index kMostPoints = 600;
    std::vector<Figure> figures;
    for (Index up = 2; up < std::min<Index>(scores_.columns(), 4); ++up) {
        for (Index across = 0; across < up; ++across) {
            figures.push_back({fmt::format("Scores {} and {}", across + 1, up + 1),
                               scores_.rows() > kMostPoints ? fmt::format("For {} of those rows.", kMostPoints) : "",
                               plot(across, up, kMostPoints,
                                    colouring_.entries.size() <= kColours.size() ? Marks::ellipses : Marks::none)
                                   .svg()});
        }
    }
    return figures;
}

Figure Scatter::biplot(MatrixView<const double> loadings, const std::vector<std::string>& names) const {
    if (scores_.columns() < 2) return {};
    Chart chart = plot(0, 1, 800, Marks::none);
    std::vector<Chart::Arrow> arrows = longest_arrows(loadings, names, 10);
    double stretch = HUGE_VAL;
    for (const Chart::Arrow& arrow : arrows) stretch = std::min(stretch, 0.8 * chart.room_along(arrow.tip));
    for (Chart::Arrow& arrow : arrows) arrow.tip = {stretch * arrow.tip.x, stretch * arrow.tip.y};
    chart.arrows(arrows);
    return {"Biplot",
            "A row that lies along an arrow is high in that column. The arrows are the largest loadings, on one scale.",
            chart.svg()};
}

Figure Scatter::correlation_circle(MatrixView<const double> correlations, const std::vector<std::string>& names) const {
    if (scores_.columns() < 2) return {};
    Chart chart({title_of(0), -1.15, 1.15}, {title_of(1), -1.15, 1.15}, kSquareHeight);
    chart.outline(ellipse({0, 0}, 1, 0, 1), kColours.back());
    chart.arrows(longest_arrows(correlations, names, 60));
    return {"Correlation circle",
            "Each column's correlations with the two scores. One that reaches the circle is wholly explained by them.",
            chart.svg()};
}

}  // namespace lowdim::report
