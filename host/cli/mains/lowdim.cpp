#include "cli/commands.hpp"

int main(int count, char** arguments) {
    return lowdim::cli::run_program(count, arguments, "lowdim", [](auto& /*invocation*/, const auto& work) { work(); });
}
