// The same commands, with the rows shared out among MPI's ranks.
#include <thread>

#include "cli/console.hpp"
#include "core/wording.hpp"
#include "lowdim/mpi.hpp"

namespace lowdim::cli {
namespace {

void check_report(const ReportOptions& report) {
    if (report.path) refuse("report", "needs the rows, and ranks share only moments: use lowdim");
}

void check_shareable(const AnalyzeCommand& command) {
    check_report(command.report);
    if (command.input.files.empty()) throw InvalidArgument("there is no DATA file; 'lowdim generate' writes one");
}

void check_shareable(const FitCommand& command) { check_report(command.report); }

void check_shareable(const MapCommand& /*command*/) {}
void check_shareable(const auto& /*command*/) {
    throw InvalidArgument("this command has no rows to share: use lowdim");
}

/// The ranks of one machine divide its cores, its memory and its GPUs.
void share_machine(Settings& settings, int local_rank, int local_ranks) {
    settings.local_ranks = local_ranks;
    const int fair_threads = std::max(static_cast<int>(std::thread::hardware_concurrency()) / local_ranks, 1);
    if (settings.threads == 0) settings.threads = std::min(fair_threads, Device::cpu().info().cores);
    if (settings.device != "auto" && settings.device != "cuda") return;
    if (const Index gpus = std::ssize(list_devices().devices) - 1; gpus > 0) {
        settings.first_gpu = local_rank % gpus;
        if (settings.device == "cuda") settings.device = fmt::format("cuda:{}", *settings.first_gpu);
    } else if (settings.device == "auto") {
        settings.device = "cpu";
    }
}

int run_among_ranks(int count, const char* const* arguments) {
    MpiGroup world(MPI_COMM_WORLD);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    const MpiGroup local(machine);
    MPI_Comm_free(&machine);
    if (world.rank() > 0) silence_console();  // rank 0 prints every result, warning and error
    const int status = run_program(count, arguments, "lowdim-mpi", [&](Invocation& invocation, const auto& work) {
        world.together([&] {
            std::visit([](const auto& command) { check_shareable(command); }, invocation.command);
            invocation.settings.group = &world;
            share_machine(invocation.settings, local.rank(), local.size());
            work();
        });
    });
    MPI_Barrier(MPI_COMM_WORLD);  // mpirun kills the others once one rank exits with an error
    return status;
}

}  // namespace
}  // namespace lowdim::cli

int main(int count, char** arguments) {
    lowdim::cli::open_console({arguments, arguments + count});
    int provided = 0;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
    const int status = lowdim::cli::run_among_ranks(count, arguments);
    MPI_Finalize();
    return status;
}
