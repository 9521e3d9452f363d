#include "io/numeric_header.hpp"

#include <algorithm>

namespace lowdim::io {
namespace {

/// The numbers of a record, if each is above the one before. Else none.
std::vector<double> rising_series(const Excerpt& excerpt, const Record& record) {
    std::vector<double> series;
    for (const std::string& cell : record.cells) {
        const auto value = parse_number(cell, excerpt.decimal);
        if (value && !series.empty() && *value <= series.back()) return {};
        if (value) series.push_back(*value);
    }
    return series;
}

bool has_even_steps(const std::vector<double>& series) {
    const auto is_uneven = [&](double a, double b) { return std::abs((b - a) / (series[1] - series[0]) - 1) > 0.01; };
    return series.size() >= 2 && std::ranges::adjacent_find(series, is_uneven) == series.end();
}

bool are_years(const std::vector<double>& series) {
    return series.size() >= 2 && std::ranges::all_of(series, [](double year) {
               return year >= 1800 && year <= 2200 && year == std::floor(year);
           });
}

}  // namespace

bool starts_with_column_numbers(const Excerpt& excerpt, Records records) {
    const Record& record = records.front();
    const Index first = record.cells.front().empty() ? 1 : 0;
    if (record.width - first < 2 || records.size() < 2) return false;
    for (Index j = first; j < record.width; ++j) {
        if (record.cells[j] != std::to_string(j - first)) return false;
    }
    const auto has_fraction = [&](const std::string& cell) { return cell.find(excerpt.decimal) != std::string::npos; };
    return record.width >= 5 || std::ranges::any_of(records[1].cells, has_fraction);
}

void doubt_first_row(const InputFile& file, const Excerpt& excerpt, Records data, std::vector<std::string>& warnings) {
    const std::vector<double> series = rising_series(excerpt, data.front());
    const auto alone = [&](const auto& holds) {
        const auto is_alike = [&](const Record& record) { return holds(rising_series(excerpt, record)); };
        return data.size() > 1 && holds(series) && std::ranges::none_of(data.subspan(1), is_alike);
    };
    if (alone(are_years) ||
        alone([](const auto& numbers) { return numbers.size() >= (has_even_steps(numbers) ? 6 : 10); })) {
        throw file.error("line {} counts {}, {} and so on, so it could be a header or a row; set `header` to yes or no",
                         data.front().line, series[0], series[1]);
    }
    const auto counts = [](const auto& numbers) {
        return numbers.size() >= 3 && has_even_steps(numbers) && numbers[0] <= 1 && numbers[0] >= 0 &&
               numbers[1] == numbers[0] + 1;
    };
    if (data.size() >= 10 && alone(counts)) {
        warnings.push_back(fmt::format(
            "{}: line {} counts {}, {} and so on, and is read as data; set `header` to yes if it names the columns",
            file.name(), data.front().line, series[0], series[1]));
    }
}

}  // namespace lowdim::io
