#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace lowdim::io {

inline constexpr std::string_view kDigits = "0123456789";

/// Reads the finite number that starts at `first`, correctly rounded. Returns its end, or null if there is none.
inline const char* read_finite(const char* first, const char* last, char decimal, double& value) {
    const auto [end, error] =
        fast_float::from_chars_advanced(first, last, value, fast_float::parse_options(fast_float::general, decimal));
    return error == std::errc() && std::isfinite(value) ? end : nullptr;
}

/// The number that the whole of `text` spells, NaN and infinity included, unless it is too large for float64.
inline std::optional<double> parse_number(std::string_view text, char decimal) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    if (text.empty()) return std::nullopt;
    double value = 0;
    const char* first = std::to_address(text.begin());
    const char* last = std::to_address(text.end());
    if (read_finite(first, last, decimal, value) == last) return value;
    if (const auto [end, error] = std::from_chars(first, last, value);
        error == std::errc() && end == last && !std::isfinite(value))
        return value;
    constexpr std::string_view kMinusSign = "\u2212";
    if (text.starts_with(kMinusSign)) return parse_number('-' + std::string(text.substr(kMinusSign.size())), decimal);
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
    const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
    if (text.size() > 1 && is_letter(text[0]) && is_letter(text[1])) return text == "inf" || text == "Inf";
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
