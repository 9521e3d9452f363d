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
    static Chart around(std::span<const Point> points, std::string x_title, std::string y_title, int height);

    /// Through values[i] at x = first + i. A long curve is thinned.
    void curve(std::span<const double> values, Index first, std::string_view colour);
    void curve(std::span<const Point> points, std::string_view colour);

    /// A dot whose title, which is HTML, shows on hovering.
    void dot(Point point, std::string_view colour, double radius, std::string_view title);
    void outline(std::span<const Point> points, std::string_view colour);

    /// HTML about a point, or as near it as earlier labels leave room for. With none near, it is left out.
    void label(Point point, std::string_view text) { label_at(place(point), text); }

    struct Arrow {
        Point tip;
        std::string label;  ///< HTML
        std::string title;
    };

    /// From the origin. The first dozen get their labels.
    void arrows(std::span<const Arrow> arrows);

    /// The multiple of this point that reaches the chart's edge, or 0 if the origin lies beyond that.
    double room_along(Point point) const;

    /// Equal bins across the x axis.
    void bars(std::span<const double> heights, std::string_view colour);

    /// A dashed upright line. Its label goes to the top or the bottom, whichever a curve drawn before leaves freer.
    void mark(double x, std::string_view label);

    /// A dashed level line, with its label at the right.
    void level(double y, std::string_view label);

    std::string svg() const;

private:
    struct Box {
        Point centre;
        double half_width;
    };

    Point place(Point point) const;
    std::string path_through(std::span<const Point> points) const;
    void label_at(Point centre, std::string_view text);

    Axis x_;
    Axis y_;
    int height_;
    int marks_ = 0;
    std::vector<Point> curve_;  ///< the last one drawn, as placed
    std::vector<Box> labels_;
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
