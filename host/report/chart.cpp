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

/// About that of a label. An entity, or a character of several bytes, is one letter.
double half_width_of(std::string_view html) {
    const auto letters = std::ranges::count_if(html, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
    return 3.4 * static_cast<double>(letters - 4 * std::ranges::count(html, '&')) + 1;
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

Chart Chart::around(std::span<const Point> points, std::string x_title, std::string y_title, int height) {
    const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
    const auto [bottom, top] = std::ranges::minmax(points, {}, &Point::y);
    return {Axis::around(std::move(x_title), std::array{left.x, right.x}),
            Axis::around(std::move(y_title), std::array{bottom.y, top.y}), height};
}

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

std::string Chart::path_through(std::span<const Point> points) const {
    std::string path;
    for (const Point& point : points)
        path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', place(point).x, place(point).y);
    return path;
}

void Chart::curve(std::span<const Point> points, std::string_view colour) {
    curve_.clear();
    for (const Point& point : points) curve_.push_back(place(point));
    body_ += fmt::format(R"(<path fill="none" stroke="{}" stroke-width="2" stroke-linejoin="round" d="{}"/>)", colour,
                         path_through(points));
    for (const Point& point : points.first(points.size() <= 40 ? points.size() : 0))
        dot(point, colour, 3.5, fmt::format("{:.6g}: {:.4g}", point.x, point.y));
}

void Chart::dot(Point point, std::string_view colour, double radius, std::string_view title) {
    body_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"><title>{}</title></circle>)",
                         place(point).x, place(point).y, radius, colour, title);
}

void Chart::outline(std::span<const Point> points, std::string_view colour) {
    body_ += fmt::format(R"(<path class="over" fill="none" stroke="{}" stroke-width="1.3" d="{}"/>)", colour,
                         path_through(points));
}

void Chart::label_at(Point centre, std::string_view text) {
    constexpr double kLine = 12;
    Box box{centre, half_width_of(text)};
    box.centre.x = std::clamp(centre.x, box.half_width + 20, std::max(kWidth - box.half_width, box.half_width + 20));
    for (const double lines : {0, -1, 1, -2, 2}) {
        box.centre.y = centre.y + lines * kLine;
        const auto overlaps = [&](const Box& other) {
            return std::abs(other.centre.x - box.centre.x) < other.half_width + box.half_width &&
                   std::abs(other.centre.y - box.centre.y) < kLine - 0.5;
        };
        if (box.centre.y < kTop || std::ranges::any_of(labels_, overlaps)) continue;
        labels_.push_back(box);
        body_ +=
            fmt::format(R"(<text class="label" x="{:.1f}" y="{:.1f}">{}</text>)", box.centre.x, box.centre.y + 4, text);
        return;
    }
}

void Chart::arrows(std::span<const Arrow> arrows) {
    constexpr std::size_t kMostLabels = 12;
    const Point origin = place({0, 0});
    const auto angle_of = [&](const Arrow& arrow) {
        return std::atan2(place(arrow.tip).y - origin.y, place(arrow.tip).x - origin.x);
    };
    for (std::size_t k = arrows.size(); k-- > 0;) {
        const Point tip = place(arrows[k].tip);
        const auto barb = [&](double turn) {
            return fmt::format("M{:.1f} {:.1f}l{:.1f} {:.1f}", tip.x, tip.y, -7 * std::cos(angle_of(arrows[k]) + turn),
                               -7 * std::sin(angle_of(arrows[k]) + turn));
        };
        body_ += fmt::format(
            R"(<path class="arrow" fill="none" stroke="{}" stroke-width="1.4" d="{}{}{}"><title>{}</title></path>)",
            k < kMostLabels ? "#1c2530" : kColours.back(), path_through(std::array{Point{0, 0}, arrows[k].tip}),
            barb(0.4), barb(-0.4), arrows[k].title);
    }
    for (const Arrow& arrow : arrows.first(std::min(arrows.size(), kMostLabels))) {
        const Point tip = place(arrow.tip);
        const double across = (4 + half_width_of(arrow.label)) * std::cos(angle_of(arrow));
        label_at({tip.x + across, tip.y + (std::sin(angle_of(arrow)) < 0 ? -9 : 9)}, arrow.label);
    }
}

double Chart::room_along(Point point) const {
    const auto room = [](const Axis& axis, double value) {
        if (axis.low > 0 || axis.high < 0) return 0.0;
        return value == 0 ? HUGE_VAL : (value > 0 ? axis.high : axis.low) / value;
    };
    return std::min(room(x_, point.x), room(y_, point.y));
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
    constexpr std::size_t kMostEntries = 100;
    std::string html;
    for (const auto& [name, colour] : std::span(entries).first(std::min(entries.size(), kMostEntries)))
        html += fmt::format(R"(<span><i style="background:{}"></i>{}</span>)", colour, name);
    if (entries.size() > kMostEntries) html += fmt::format("<span>and {} more</span>", entries.size() - kMostEntries);
    return R"(<div class="legend">)" + html + "</div>";
}

std::vector<double> count_in_bins(std::span<const double> values, const Axis& axis, int bins) {
    std::vector<double> counts(bins);
    for (const double value : values) ++counts[std::min(static_cast<int>(axis.share(value) * bins), bins - 1)];
    return counts;
}

}  // namespace lowdim::report
