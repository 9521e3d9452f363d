#include <sys/resource.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "cli/commands.hpp"
#include "cli/console.hpp"

namespace lowdim::cli {

int run_program(int count, const char* const* arguments, const std::string& program, const Supervisor& supervise) {
    std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file sizes is an error like a full disk
    rlimit files{};                 // stacked files are all open at once
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    try {
        auto parsed = parse_command_line(count, arguments, program);
        if (const int* status = std::get_if<int>(&parsed)) return *status;
        auto& invocation = std::get<Invocation>(parsed);
        supervise(invocation, [&] {
            std::visit([&](const auto& command) { run(command, invocation.settings); }, invocation.command);
        });
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
            throw IoError(std::string("cannot write the result: ") + std::strerror(errno));
        return 0;
    } catch (const InvalidArgument& error) {
        print_error(error.what());
        return kWrongUsage;
    } catch (const std::bad_alloc&) {
        print_error("out of host memory");
    } catch (const std::exception& error) {
        print_error(error.what());
    }
    return kFailure;
}

}  // namespace lowdim::cli
