#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "support/harness.hpp"

namespace test {

struct Outcome {
    int status = 0;
    std::string out;
    std::string err;

    /// The result of a run that must have succeeded.
    nlohmann::json json() const;
};

/// Runs a program that lies beside this one, in `folder`. The shell splits the arguments, and reads `prefix` first.
Outcome run_program(std::string_view name, const Scratch& folder, const std::string& arguments,
                    std::string_view prefix = "");

inline Outcome run_lowdim(const Scratch& folder, const std::string& arguments) {
    return run_program("lowdim", folder, arguments);
}

bool contains(std::string_view text, std::string_view phrase);

}  // namespace test
