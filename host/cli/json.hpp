#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace lowdim::cli {

using Json = nlohmann::ordered_json;

/// Names that come from a file need not be UTF-8, so bytes that are not are replaced.
inline void print_json(const Json& object) {
    fmt::print("{}\n", object.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace lowdim::cli
