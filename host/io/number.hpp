#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace lowdim::io {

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
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

}  // namespace lowdim::io
