#include "support/command.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

namespace test {

nlohmann::json Outcome::json() const {
    CAPTURE(err);
    REQUIRE(status == 0);
    return nlohmann::json::parse(out);
}

Outcome run_program(std::string_view name, const Scratch& folder, const std::string& arguments,
                    std::string_view prefix) {
    device();  // skips if there is none
    const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
    const std::string line = fmt::format("cd '{}' && {} '{}' >stdout 2>stderr {}", folder.path().string(), prefix,
                                         program.string(), arguments);
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): as a user would
    return {WEXITSTATUS(status), folder.read("stdout"), folder.read("stderr")};
}

bool contains(std::string_view text, std::string_view phrase) { return text.find(phrase) != std::string_view::npos; }

}  // namespace test
