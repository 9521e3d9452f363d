// How messages count things, name rows and columns, and become errors.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "lowdim/error.hpp"
#include "lowdim/neighbors.hpp"

namespace lowdim {

/// Throws a `Kind` with this message.
template <class Kind, class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw Kind(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Throws `InvalidArgument` for an option that is at fault. Its name opens the message, and is the error's `argument`.
template <class Kind = InvalidArgument, class... Arguments>
[[noreturn]] void refuse(std::string_view option, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw [&] {
        Kind error(fmt::format("`{}` {}", option, fmt::format(format, std::forward<Arguments>(arguments)...)));
        error.argument = option;
        return error;
    }();
}

/// Unless `holds`, throws "`option` is VALUE, but must be ALLOWED".
void require(bool holds, std::string_view option, const auto& value, std::string_view allowed) {
    if (!holds) refuse(option, "is {}, but must be {}", value, allowed);
}

/// "1 row", or "2 rows".
inline std::string counted(Index count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// "Euclidean distance", or the like.
inline std::string_view describe_metric(Metric metric) {
    return metric == Metric::dot ? "dot product" : metric == Metric::cosine ? "cosine" : "Euclidean distance";
}

/// A user's text in single quotes, cut short, and with no control characters.
inline std::string in_quotes(std::string_view text) {
    std::size_t length = std::min<std::size_t>(text.size(), 40);
    while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;  // a whole character
    std::string start(text.substr(0, length));
    std::ranges::replace_if(
        start, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
    return fmt::format("'{}{}'", start, length < text.size() ? "..." : "");
}

/// A column's name in quotes, or else its number from 1.
inline std::string describe_column(std::span<const std::string> names, Index column) {
    return column >= std::ssize(names) || names[column].empty() ? std::to_string(column + 1) : in_quotes(names[column]);
}

/// "row 3", or "rows 3, 8 and 7 more", where `name(i)` gives the ith of `count`.
std::string list_first(std::string_view noun, std::size_t count, const auto& name) {
    constexpr std::size_t kShown = 12;
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < std::min(count, kShown); ++i) shown.push_back(name(i));
    return fmt::format("{}{} {}{}", noun, count > 1 ? "s" : "", fmt::join(shown, ", "),
                       count > kShown ? fmt::format(" and {} more", count - kShown) : "");
}

inline std::string list_columns(std::span<const std::string> names, std::span<const Index> columns) {
    return list_first("column", columns.size(), [&](std::size_t i) { return describe_column(names, columns[i]); });
}

}  // namespace lowdim
