// Random tables, written as people and programs save them.
#pragma once

#include <cstdint>
#include <string>

#include "support/reference.hpp"

namespace test {

struct RandomTable {
    std::string text;
    Grid values;    ///< of its features
    bool is_plain;  ///< whether it has names, and rows enough to leave no doubt
};

RandomTable random_table(std::uint64_t seed);

}  // namespace test
