// Skipped cases, which Catch2 has only from version 3.3 on.
#include <fmt/format.h>

#include <cstdlib>

#include "support/harness.hpp"

namespace test {
namespace {

constexpr int kSkipped = 77;
bool skipped = false;
int exit_status = 0;

#if __has_include(<catch2/catch_all.hpp>)
using Listener = Catch::EventListenerBase;
#else
using Listener = Catch::TestEventListenerBase;
#endif

/// Catch2's own status is the number of failures, which could pass for a skip too.
struct StatusListener : Listener {
    using Listener::Listener;

    void testRunStarting(const Catch::TestRunInfo& /*run*/) override {
        const std::string problem = on_gpu() ? list_devices().cuda_problem : "";
        if (problem.empty()) return;
        fmt::print(stderr, "skipped: {}\n", problem);
        std::_Exit(kSkipped);
    }

    void testRunEnded(const Catch::TestRunStats& run) override {
        exit_status = run.totals.assertions.failed > 0 ? 1 : skipped ? kSkipped : 0;
        if (exit_status == 0) return;
        std::atexit([] {
            std::fflush(stdout);
            std::_Exit(exit_status);
        });
    }
};
CATCH_REGISTER_LISTENER(StatusListener)

}  // namespace

void skip(std::string_view reason) {
    if (!std::exchange(skipped, true)) fmt::print("skipped: {}\n", reason);
    throw Catch::TestFailureException();  // which ends a case, and is no failure by itself
}

}  // namespace test
