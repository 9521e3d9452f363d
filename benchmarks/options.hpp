#pragma once

#include "catalog.hpp"

namespace bench {

struct Options {
    std::vector<const Entry*> entries;
    Suite suite = Suite::quick;
    std::vector<Index> rows;  ///< these two are swept, and are the suite's own if empty
    std::vector<Index> columns;
    std::optional<Index> count;
    std::vector<std::filesystem::path> files;  ///< in place of each workload's own data
    ReadOptions read;                          ///< its `dtype` serves generated data too

    std::string device = "all";
    int threads = 0;
    int repeats = 5;

    bool stages = false;
    bool json = false;
    bool csv = false;
    std::vector<std::filesystem::path> outputs;
    std::optional<std::filesystem::path> save_input;
};

/// Where there is nothing to run, this prints the help or the mistake, and gives the exit status.
std::variant<Options, int> parse_options(int count, const char* const* arguments);

}  // namespace bench
