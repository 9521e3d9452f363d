#pragma once

#include <nlohmann/json.hpp>

#include "io/input_file.hpp"
#include "io/limits.hpp"

namespace lowdim::io {

/// Parses JSON from `file`, and stops as soon as it nests too deeply or has more than `most_items`.
inline nlohmann::json parse_json(const InputFile& file, const std::string& text, Index most_items) {
    Index items = 0;
    return nlohmann::json::parse(text, [&](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
        if (depth > kDeepestJson) throw file.error("its header nests JSON deeper than the limit of {}", kDeepestJson);
        if (++items > most_items) throw file.error("its header is over the limit of {} items of JSON", most_items);
        return true;
    });
}

}  // namespace lowdim::io
