#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace lowdim::io {

inline constexpr std::string_view kDigits = "0123456789";

/// The number that the whole of `text` spells, NaN and infinity included, if float64 can hold it.
inline std::optional<double> parse_number(std::string_view text, char decimal) {
    if (decimal != '.') {
        if (text.find('.') != std::string_view::npos) return std::nullopt;
        std::string pointed(text);
        std::ranges::replace(pointed, decimal, '.');
        return parse_number(pointed, '.');
    }
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && end == text.data() + text.size()) return value;
    constexpr std::string_view kMinusSign = "\u2212";
    if (text.starts_with(kMinusSign)) return parse_number('-' + std::string(text.substr(kMinusSign.size())), '.');
    return std::nullopt;
}

inline bool is_out_of_range(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc::result_out_of_range && end == text.data() + text.size();
}

/// Whether this is how programs write a value that is missing.
inline bool is_missing(std::string_view text) {
    constexpr std::array<std::string_view, 16> kMarks{"",    "NA",  "N/A", "#N/A", "na",   "n/a",  "<NA>", "NaN",
                                                      "nan", "NAN", "?",   ".",    "null", "NULL", "None", "\\N"};
    return std::ranges::find(kMarks, text) != kMarks.end();
}

/// Whether this looks like a number whose digits are grouped in threes, as in 1,234.5 or 1 234,5.
inline bool has_grouped_digits(std::string_view text) {
    constexpr std::string_view kSeparators = ".,' \u00A0\u202F";
    text.remove_prefix(std::min(text.find_first_not_of("+-"), text.size()));
    const std::size_t separator = text.find_first_not_of(kDigits);
    if (separator < 1 || separator > 3) return false;
    const std::size_t group = text.find_first_not_of(kSeparators, separator);
    return group > separator && group < text.size() &&
           std::min(text.find_first_not_of(kDigits, group), text.size()) == group + 3;
}

/// Whether this is a number, or one in a dress that lowdim does not read: $5, 12%, (3), 1,234.5 or the other decimal
/// mark. A column of these is an error to be mended, where one of words or dates is only left out.
inline bool looks_numeric(std::string_view text) {
    constexpr std::string_view kDress = " '()+-%$€£¥\u00A0\u202F\u2212";
    text.remove_prefix(std::min(text.find_first_not_of(kDress), text.size()));
    text = text.substr(0, text.find_last_not_of(kDress) + 1);
    if (text.find_first_of(kDigits) > 1) return text == "inf" || text == "Inf";
    return parse_number(text, '.') || parse_number(text, ',') || is_out_of_range(text) ||
           (has_grouped_digits(text) &&
            text.find_first_not_of("0123456789.,' \u00A0\u202F") == std::string_view::npos &&
            std::ranges::count(text, '.') < 3);
}

}  // namespace lowdim::io
