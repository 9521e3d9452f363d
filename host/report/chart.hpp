#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::report {

/// Tableau's ten, whose last is grey.
inline constexpr std::array<std::string_view, 10> kColours{"#4e79a7", "#f28e2b", "#59a14f", "#e15759", "#76b7b2",
                                                           "#b07aa1", "#edc948", "#ff9da7", "#9c755f", "#bab0ac"};

struct Point {
    double x;
    double y;
};

struct Axis {
    enum class Kind { linear, whole, logarithmic };

    std::string title;  ///< HTML
    double low;
    double high;
    Kind kind = Kind::linear;

    /// An axis around the values, with a margin. A logarithmic one spans at most twelve decades below the largest
    /// value.
    static Axis around(std::string title, std::span<const double> values, Kind kind = Kind::linear);

    /// A value's place, from 0 at `low` to 1 at `high`, and no further.
    double share(double value) const;
    std::vector<double> ticks() const;
};

/// An SVG picture with two axes.
class Chart {
public:
    Chart(Axis x, Axis y, int height = 270);

    /// Through values[i] at x = first + i. A long curve is thinned.
    void curve(std::span<const double> values, Index first, std::string_view colour);
    void curve(std::span<const Point> points, std::string_view colour);
    void dots(std::span<const Point> points, std::string_view colour, double size);

    /// Equal bins across the x axis.
    void bars(std::span<const double> heights, std::string_view colour);

    /// A dashed upright line. Its label goes to the top or the bottom, whichever a curve drawn before leaves freer.
    void mark(double x, std::string_view label);

    /// A dashed level line, with its label at the right.
    void level(double y, std::string_view label);

    std::string svg() const;

private:
    Point place(Point point) const;

    Axis x_;
    Axis y_;
    int height_;
    int marks_ = 0;
    std::vector<Point> curve_;  ///< the last one drawn, as placed
    std::string body_;
};

struct LegendEntry {
    std::string name;  ///< HTML
    std::string colour;
};

std::string legend(const std::vector<LegendEntry>& entries);

/// How many of the values fall into each of `bins` equal parts of the axis.
std::vector<double> count_in_bins(std::span<const double> values, const Axis& axis, int bins);

}  // namespace lowdim::report
