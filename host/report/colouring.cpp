#include "report/colouring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "report/page.hpp"

namespace lowdim::report {
namespace {

/// Nine ranges with about as many rows each, from dark to light, and grey for what is no number.
void colour_by_ranges(const std::vector<RowName>& rows, std::vector<double> numbers, Colouring& colouring) {
    constexpr std::array kViridis{"#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c",
                                  "#28ae80", "#5ec962", "#addc30", "#e8d71c"};
    std::ranges::sort(numbers);
    std::set<double> starts;
    for (std::size_t k = 0; k < kViridis.size(); ++k) starts.insert(numbers[k * numbers.size() / kViridis.size()]);
    for (const double start : starts)
        colouring.entries.push_back({fmt::format("from {:.5g}", start), kViridis[colouring.entries.size()]});
    if (numbers.size() < rows.size()) colouring.entries.push_back({"no number", std::string(kColours.back())});
    for (const RowName& row : rows) {
        const auto number = number_in(row.label);
        colouring.of_row.push_back(number ? std::distance(starts.begin(), starts.upper_bound(*number)) - 1
                                          : starts.size());
    }
}

/// Beyond ten, hues go round by the golden angle, in three shades, so that neighbours in the legend differ most.
std::string class_colour(std::size_t place, std::size_t classes) {
    if (classes <= kColours.size()) return std::string(kColours.at(place));
    return fmt::format("hsl({:.0f} 68% {}%)", std::fmod(210 + 137.508 * static_cast<double>(place), 360),
                       std::array{46, 32, 62}.at(place % 3));
}

}  // namespace

std::optional<double> number_in(std::string text) {
    std::ranges::replace(text, ',', '.');
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() && std::isfinite(value) ? std::optional(value)
                                                                                            : std::nullopt;
}

// Numbers are classes if they are few, or are whole and repeat.
Colouring::Colouring(const std::vector<RowName>& rows, bool has_labels) {
    const auto key = [](const RowName& row) { return std::pair(number_in(row.label).value_or(HUGE_VAL), row.label); };
    std::map<std::pair<double, std::string>, std::size_t> classes;
    std::vector<double> numbers;
    for (const RowName& row : rows) {
        classes[key(row)];
        if (const auto number = number_in(row.label)) numbers.push_back(*number);
    }
    const bool are_codes = 3 * classes.size() <= 2 * rows.size() &&
                           std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
    if (classes.size() > kColours.size() && 2 * numbers.size() > rows.size() && !are_codes) {
        colour_by_ranges(rows, std::move(numbers), *this);
        return;
    }
    has_classes = has_labels;
    for (auto& [label, place] : classes) {
        place = entries.size();
        entries.push_back(
            {label.second.empty() ? "(empty)" : escaped(label.second), class_colour(place, classes.size())});
    }
    for (const RowName& row : rows) of_row.push_back(classes[key(row)]);
}

}  // namespace lowdim::report
