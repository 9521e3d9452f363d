#include "report/bars.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace lowdim::report {

std::string plot_bars(std::span<const double> values, Index first, std::optional<Index> mark) {
    constexpr Index kWidth = 66;
    constexpr int kHeight = 6;
    constexpr double kWidestRange = 1e8;
    constexpr std::array kEighths{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

    const Index count = std::ssize(values);
    const Index group = (count + kWidth - 1) / kWidth;
    const Index bars = (count + group - 1) / group;
    const Index bar_width = std::min<Index>(kWidth / bars, 3);
    const double top = std::ranges::max(values);
    double bottom = top;
    for (const double value : values) {
        if (value > top / kWidestRange) bottom = std::min(bottom, value);
    }
    const auto eighths = [&](double value) {
        if (value <= 0 || value < bottom) return 0;
        const double share = top > bottom ? std::log(value / bottom) / std::log(top / bottom) : 1;
        return 1 + static_cast<int>(std::lround(share * (8 * kHeight - 1)));
    };

    std::string text;
    for (int line = kHeight - 1; line >= 0; --line) {
        const bool labelled = line == kHeight - 1 || line == 0;
        text += labelled ? fmt::format("{:>9.3g} ┤", line == 0 ? bottom : top) : fmt::format("{:9} │", "");
        for (Index cell = 0; cell < bars * bar_width; ++cell) {
            const bool gap = bar_width == 3 && cell % 3 == 2;
            text += kEighths.at(gap ? 0 : std::clamp(eighths(values[cell / bar_width * group]) - 8 * line, 0, 8));
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }

    // The mark is placed first, and the ends of the axis only where they leave it clear.
    std::string axis(kWidth + 16, ' ');
    const auto place = [&](Index number, const std::string& label) {
        const auto at = static_cast<std::size_t>(1 + (number - first) / group * bar_width);
        if (axis.find_first_not_of(' ', at - 1) > at + label.size()) axis.replace(at, label.size(), label);
    };
    if (mark && *mark >= first) place(*mark, fmt::format("^{}", *mark));
    place(first, fmt::to_string(first));
    place(first + count - 1, fmt::to_string(first + count - 1));
    axis.erase(axis.find_last_not_of(' ') + 1);
    return fmt::format("{}{:10}{}\n", text, "", axis);
}

}  // namespace lowdim::report
