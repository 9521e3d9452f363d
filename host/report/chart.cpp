#include "report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lowdim::report {
namespace {

constexpr int kWidth = 440;
constexpr int kLeft = 70;
constexpr int kRight = 24;
constexpr int kTop = 10;
constexpr int kBottom = 42;

/// A tick's value, with enough digits to tell it from the next tick.
std::string tick_label(double value, const Axis& axis) {
    if (axis.kind == Axis::Kind::logarithmic) return fmt::format("{:g}", value);
    const double size = std::max(std::abs(axis.low), std::abs(axis.high));
    const int digits = static_cast<int>(std::clamp(3 + std::log10(size / (axis.high - axis.low)), 3.0, 15.0));
    return fmt::format("{:.{}g}", value, size < 1e6 ? std::max(digits, 6) : digits);
}

}  // namespace

Axis Axis::around(std::string title, std::span<const double> values, Kind kind) {
    constexpr double kLargest = 1e300;  // so that no difference overflows
    const auto [least, most] = std::ranges::minmax(values);
    if (kind == Kind::logarithmic) {
        const double high = std::clamp(most, 1e-280, kLargest);
        return {std::move(title), std::clamp(least, 1e-12 * high, high) / 1.3, 1.3 * high, kind};
    }
    const double low = std::clamp(least, -kLargest, kLargest);
    const double high = std::clamp(most, -kLargest, kLargest);
    const double margin = high - low > 1 / kLargest ? std::max(0.04 * (high - low), 1e-12 * std::abs(high))
                                                    : std::max(1.0, 0.04 * std::abs(high));
    return {std::move(title), low - margin, high + margin, kind};
}

double Axis::share(double value) const {
    const double inside = std::clamp(value, low, high);
    return kind == Kind::logarithmic ? std::log(inside / low) / std::log(high / low) : (inside - low) / (high - low);
}

std::vector<double> Axis::ticks() const {
    std::vector<double> values;
    if (kind == Kind::logarithmic && high > 100 * low) {
        const int step = 1 + static_cast<int>(std::log10(high / low) / 6);
        for (auto power = static_cast<int>(std::ceil(std::log10(low))); power <= std::log10(high); power += step)
            values.push_back(std::pow(10.0, power));
        return values;
    }
    if (kind == Kind::logarithmic && high > 5 * low) {
        for (int i = 0; i < 12; ++i) {
            const double value =
                std::pow(10.0, std::floor(std::log10(low)) + std::floor(i / 3.0)) * std::array{1, 2, 5}[i % 3];
            if (low <= value && value <= high) values.push_back(value);
        }
        return values;
    }
    const double rough = std::max((high - low) / 5, kind == Kind::whole ? 1.0 : 0.0);
    const double decade = std::pow(10.0, std::floor(std::log10(rough)));
    const double step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
    for (int i = 0; i < 6; ++i) {
        if (const double value = (std::ceil(low / step) + i) * step; value <= high) values.push_back(value);
    }
    return values;
}

Chart::Chart(Axis x, Axis y, int height) : x_(std::move(x)), y_(std::move(y)), height_(height) {}

Point Chart::place(Point point) const {
    return {kLeft + x_.share(point.x) * (kWidth - kLeft - kRight),
            height_ - kBottom - y_.share(point.y) * (height_ - kTop - kBottom)};
}

void Chart::curve(std::span<const double> values, Index first, std::string_view colour) {
    const Index count = std::ssize(values);
    std::vector<Point> points;
    for (Index i = 0; i < count; i = i + 1 == count ? count : std::min(i + 1 + i / 200, count - 1))
        points.push_back({static_cast<double>(first + i), values[i]});
    curve(points, colour);
}

void Chart::curve(std::span<const Point> points, std::string_view colour) {
    std::string path;
    curve_.clear();
    for (const Point& point : points) {
        const Point at = curve_.emplace_back(place(point));
        path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', at.x, at.y);
    }
    body_ +=
        fmt::format(R"(<path fill="none" stroke="{}" stroke-width="2" stroke-linejoin="round" d="{}"/>)", colour, path);
    if (points.size() <= 40) dots(points, colour, 7);
}

// A line of no length with round ends is the shortest way to write a dot.
void Chart::dots(std::span<const Point> points, std::string_view colour, double size) {
    body_ +=
        fmt::format(R"(<path stroke="{}" stroke-width="{}" stroke-linecap="round" opacity=".8" d=")", colour, size);
    for (const Point& point : points) body_ += fmt::format("M{:.1f} {:.1f}h0", place(point).x, place(point).y);
    body_ += "\"/>";
}

void Chart::bars(std::span<const double> heights, std::string_view colour) {
    const double width = (kWidth - kLeft - kRight) / static_cast<double>(heights.size());
    body_ += fmt::format(R"(<path stroke="{}" stroke-width="{:.1f}" d=")", colour, width - 1);
    for (Index i = 0; i < std::ssize(heights); ++i) {
        body_ += fmt::format("M{:.1f} {}V{:.1f}", kLeft + (static_cast<double>(i) + 0.5) * width, height_ - kBottom,
                             place({0, heights[i]}).y);
    }
    body_ += "\"/>";
}

void Chart::mark(double x, std::string_view label) {
    const double at = place({x, y_.high}).x;
    const bool leftward = x_.share(x) > 0.6;
    const auto from_label = [&](Point point) { return std::abs(point.x - at - (leftward ? -40 : 40)); };
    const bool at_top = curve_.empty() || 2 * std::ranges::min(curve_, {}, from_label).y > kTop + height_ - kBottom;
    const int inset = 18 * marks_++;
    body_ += fmt::format(
        R"(<path stroke="#c0392b" stroke-dasharray="4 3" d="M{:.1f} {}V{}"/>)"
        R"(<text x="{:.1f}" y="{}" text-anchor="{}" fill="#c0392b" stroke="#fff" stroke-width="3" paint-order="stroke">{}</text>)",
        at, kTop, height_ - kBottom, at + (leftward ? -6 : 6),
        at_top ? kTop + 16 + inset : height_ - kBottom - 8 - inset, leftward ? "end" : "start", label);
}

void Chart::level(double y, std::string_view label) {
    const double at = place({x_.low, y}).y;
    body_ += fmt::format(
        R"(<path stroke="#c0392b" stroke-dasharray="4 3" d="M{} {:.1f}H{}"/>)"
        R"(<text x="{}" y="{:.1f}" text-anchor="end" fill="#c0392b" stroke="#fff" stroke-width="3" paint-order="stroke">{}</text>)",
        kLeft, at, kWidth - kRight, kWidth - kRight, at + (y_.share(y) > 0.9 ? 16 : -6), label);
}

std::string Chart::svg() const {
    std::string grid;
    std::string labels;
    for (const double tick : y_.ticks()) {
        const double y = place({x_.low, tick}).y;
        grid += fmt::format("M{} {:.1f}H{}", kLeft, y, kWidth - kRight);
        labels += fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", kLeft - 6, y + 4,
                              tick_label(tick, y_));
    }
    for (const double tick : x_.ticks()) {
        const double x = place({tick, y_.low}).x;
        grid += fmt::format("M{:.1f} {}V{}", x, kTop, height_ - kBottom + 4);
        labels += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", x, height_ - kBottom + 18, tick_label(tick, x_));
    }
    return fmt::format(
        R"svg(<svg viewBox="0 0 {0} {1}" role="img" aria-label="{2} against {3}" text-anchor="middle"><path stroke="#e6eaee" d="{4}"/>{5})svg"
        R"svg(<text x="{6}" y="{7}">{3}</text><text transform="translate(12 {8}) rotate(-90)">{2}</text>{9}</svg>)svg",
        kWidth, height_, y_.title, x_.title, grid, labels, (kLeft + kWidth - kRight) / 2, height_ - 5,
        (kTop + height_ - kBottom) / 2, body_);
}

std::string legend(const std::vector<LegendEntry>& entries) {
    std::string html;
    for (const auto& [name, colour] : entries)
        html += fmt::format(R"(<span><i style="background:{}"></i>{}</span>)", colour, name);
    return R"(<div class="legend">)" + html + "</div>";
}

std::vector<double> count_in_bins(std::span<const double> values, const Axis& axis, int bins) {
    std::vector<double> counts(bins);
    for (const double value : values) ++counts[std::min(static_cast<int>(axis.share(value) * bins), bins - 1)];
    return counts;
}

}  // namespace lowdim::report
