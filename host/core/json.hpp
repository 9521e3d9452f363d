#pragma once

#include <nlohmann/json.hpp>

#include "core/wording.hpp"

namespace lowdim {

/// Parses JSON from a model's header, and throws `DataError` as soon as it nests too deeply or has more than
/// `most_items`.
inline nlohmann::json parse_json(const std::string& text, Index most_items = Index{1} << 25) {
    constexpr int kDeepest = 8;
    Index items = 0;
    return nlohmann::json::parse(text, [&](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
        if (depth > kDeepest) fail<DataError>("its header nests JSON deeper than the limit of {}", kDeepest);
        if (++items > most_items) fail<DataError>("its header is over the limit of {} items of JSON", most_items);
        return true;
    });
}

/// Whether a value, or an item of a list, is written with a point or an exponent. The JSON library would cast it to an
/// integer unchecked.
inline bool has_fraction(const nlohmann::json& value) {
    return std::ranges::any_of(value, &nlohmann::json::is_number_float);
}

/// Bytes that are not UTF-8 are replaced.
inline std::string json_text(const nlohmann::json& value) {
    return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace lowdim
