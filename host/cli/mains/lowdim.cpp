#include "cli/console.hpp"

int main(int count, char** arguments) {
    lowdim::cli::open_console({arguments, arguments + count});
    return lowdim::cli::run_program(count, arguments, "lowdim", [](auto& /*invocation*/, const auto& work) { work(); });
}
