#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "report/chart.hpp"
#include "report/figures.hpp"

namespace lowdim::report {
namespace {

/// Which entry of the legend each row belongs to.
struct Colouring {
    std::vector<LegendEntry> entries;
    std::vector<std::size_t> of_row;
};

/// The number that a label is, with a decimal mark of either kind.
std::optional<double> number_in(std::string label) {
    std::ranges::replace(label, ',', '.');
    double value = 0;
    const auto [end, error] = std::from_chars(label.data(), label.data() + label.size(), value);
    return error == std::errc() && end == label.data() + label.size() && std::isfinite(value) ? std::optional(value)
                                                                                              : std::nullopt;
}

/// Nine ranges with about as many rows each, from dark to light, and grey for what is no number.
Colouring by_ranges(const std::vector<std::string>& labels, std::vector<double> numbers) {
    constexpr std::array kViridis{"#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c",
                                  "#28ae80", "#5ec962", "#addc30", "#e8d71c"};
    std::ranges::sort(numbers);
    std::set<double> starts;
    for (std::size_t k = 0; k < kViridis.size(); ++k) starts.insert(numbers[k * numbers.size() / kViridis.size()]);
    Colouring colouring;
    for (const double start : starts)
        colouring.entries.push_back({fmt::format("from {:.5g}", start), kViridis[colouring.entries.size()]});
    if (numbers.size() < labels.size()) colouring.entries.push_back({"no number", std::string(kColours.back())});
    for (const std::string& label : labels) {
        const auto number = number_in(label);
        colouring.of_row.push_back(number ? std::distance(starts.begin(), starts.upper_bound(*number)) - 1
                                          : starts.size());
    }
    return colouring;
}

/// Where there are more labels than colours, the rarest share the last.
Colouring by_classes(const std::vector<std::string>& labels, const std::map<std::string, Index>& counts) {
    std::multimap<Index, std::string, std::greater<>> by_count;
    for (const auto& [label, count] : counts) by_count.emplace(count, label);
    const std::size_t named = counts.size() > kColours.size() ? kColours.size() - 1 : counts.size();
    std::set<std::string> classes;
    for (auto at = by_count.begin(); classes.size() < named; ++at) classes.insert(at->second);

    Colouring colouring;
    for (const std::string& label : classes)
        colouring.entries.push_back(
            {label.empty() ? "(empty)" : escaped(label), std::string(kColours[colouring.entries.size()])});
    if (named < counts.size())
        colouring.entries.push_back({fmt::format("{} others", counts.size() - named), std::string(kColours.back())});
    for (const std::string& label : labels)
        colouring.of_row.push_back(std::distance(classes.begin(), classes.find(label)));
    return colouring;
}

Colouring colour_rows(const Sample& sample) {
    if (sample.labels.empty())
        return {{{"", std::string(kColours[0])}}, std::vector<std::size_t>(sample.places.size())};
    std::map<std::string, Index> counts;
    std::vector<double> numbers;
    for (const std::string& label : sample.labels) {
        ++counts[label];
        if (const auto number = number_in(label)) numbers.push_back(*number);
    }
    const bool continuous = counts.size() > kColours.size() && 2 * numbers.size() > sample.labels.size();
    return continuous ? by_ranges(sample.labels, numbers) : by_classes(sample.labels, counts);
}

}  // namespace

Figure scatter_figure(MatrixView<const double> scores, const Sample& sample, std::string_view noun) {
    if (scores.columns == 0) return {};
    const bool has_two = scores.columns > 1;
    const std::vector<double> x = column_of(scores, 0);
    std::vector<double> y;
    for (Index i = 0; i < scores.rows; ++i)
        y.push_back(has_two ? scores(i, 1) : static_cast<double>(sample.places[i] + 1));
    Chart chart(Axis::around(fmt::format("{} 1", noun), x),
                Axis::around(has_two ? fmt::format("{} 2", noun) : "row", y), 380);

    // Colours are drawn in turns, so that the last does not bury the others.
    constexpr Index kTurns = 8;
    const Colouring colouring = colour_rows(sample);
    for (Index turn = 0; turn < kTurns; ++turn) {
        std::vector<std::vector<Point>> groups(colouring.entries.size());
        for (Index i = turn; i < scores.rows; i += kTurns) groups[colouring.of_row[i]].push_back({x[i], y[i]});
        for (std::size_t k = 0; k < groups.size(); ++k)
            chart.dots(groups[k], colouring.entries[k].colour, scores.rows > 1000 ? 4 : 6);
    }
    return {has_two ? "The first two scores" : "The one score",
            fmt::format("For {}{}", sample.description,
                        sample.labels.empty() ? ". The option --label colours them."
                                              : ", coloured by " + escaped(sample.label_name) + "."),
            chart.svg() + (sample.labels.empty() ? "" : legend(colouring.entries))};
}

}  // namespace lowdim::report
