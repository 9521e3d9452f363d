#include "lowdim/error.hpp"

#include <fmt/format.h>

namespace lowdim {
namespace {

/// The length of the user's own text that starts at `at`, or 0.
std::size_t users_text_at(std::string_view message, std::size_t at, std::span<const std::string> verbatim) {
    for (const std::string& text : verbatim) {
        if (message.substr(at).starts_with(text)) return text.size();
    }
    if (message[at] != '\'' || (at > 0 && message[at - 1] != ' ')) return 0;
    for (std::size_t end = at; (end = message.find('\'', end + 1)) != std::string_view::npos;) {
        if (end + 1 == message.size() || std::string_view(" ,;:.)").find(message[end + 1]) != std::string_view::npos)
            return end + 1 - at;
    }
    return 0;
}

/// What stands between the backquotes of an option that starts at `at`, or nothing.
std::string_view option_at(std::string_view message, std::size_t at) {
    if (message[at] != '`' || (at > 0 && message[at - 1] != ' ')) return {};
    const std::size_t close = message.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_=", at + 1);
    return close < message.size() && message[close] == '`' ? message.substr(at + 1, close - at - 1) : "";
}

}  // namespace

RowError::RowError(std::int64_t place, std::string why, std::optional<std::int64_t> cell)
    : DataError(fmt::format("row {}{} {}", place + 1, cell ? fmt::format(", column {}", *cell + 1) : "", why)),
      problem(std::move(why)) {
    row = place;
    column = cell;
}

std::string reworded(std::string_view message, const Spelling& spell, std::span<const std::string> verbatim) {
    std::string text;
    for (std::size_t at = 0; at < message.size();) {
        const std::size_t own = users_text_at(message, at, verbatim);
        const std::string_view option = own == 0 ? option_at(message, at) : "";
        const std::size_t length = option.empty() ? std::max<std::size_t>(own, 1) : option.size() + 2;
        const std::size_t equals = option.find('=');
        text += option.empty()
                    ? message.substr(at, length)
                    : spell(option.substr(0, equals), equals < option.size() ? option.substr(equals + 1) : "");
        at += length;
    }
    return text;
}

}  // namespace lowdim
