#include <fmt/format.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "output.hpp"

namespace bench {
namespace {

struct Options {
    std::vector<std::string> workloads;
    std::string device = "all";
    int threads = 0;
    int repeats = 7;
    bool small = false;
    bool json = false;
    std::string save_inputs;
};

void add_options(CLI::App& app, Options& options) {
    std::vector<std::string> names;
    std::string list = "Workloads:";
    for (const WorkloadKind& kind : workload_kinds()) {
        names.emplace_back(kind.name);
        list += fmt::format("\n  {:<14}{}", kind.name, kind.description);
    }
    app.add_option("WORKLOAD", options.workloads, "Those to run [all]")
        ->check(CLI::IsMember(names).description(""))
        ->type_name("");
    app.add_option("--device", options.device, "Where to run them [all]")
        ->check(CLI::IsMember({"all", "cpu", "cuda"}))
        ->type_name("");
    app.add_option("--threads", options.threads, "CPU threads; 0 is one per core [0]")->type_name("N");
    app.add_option("--repeats", options.repeats, "Timed runs of each [7]")
        ->check(CLI::Range(1, 10'000).description(""))
        ->type_name("N");
    app.add_flag("--small", options.small, "Tiny sizes, which show only that the results are right");
    app.add_flag("--json", options.json, "Print one JSON object in place of the table");
    app.add_option("--save-inputs", options.save_inputs, "Also write the inputs there as .npy files, for the peers")
        ->check(CLI::ExistingDirectory.description(""))
        ->type_name("FOLDER");
    app.footer(list + "\n\nWith LOWDIM_DATA_DIR set, 'conjugate' reads isolet.data.gz from there.");
}

Devices open_devices(const Options& options) {
    const DeviceList list = list_devices({options.threads});
    omp_set_num_threads(list.devices.front().cores);  // for the bare calls
    for (const std::string& warning : list.devices.front().warnings) fmt::print(stderr, "warning: {}\n", warning);

    Devices devices{.cuda_problem = options.device == "all" ? list.cuda_problem : ""};
    if (options.device != "cuda") devices.cpu = Device::cpu({options.threads});
    if (options.device != "cpu" && devices.cuda_problem.empty()) devices.gpu = Device::cuda();
    return devices;
}

/// Returns whether every result was right.
bool run(const Options& options) {
    const Devices devices = open_devices(options);
    Inputs inputs(options.small);

    std::vector<Result> results;
    if (!options.json) print_heading(devices, options.repeats);
    for (const WorkloadKind& kind : workload_kinds()) {
        if (!options.workloads.empty() && std::ranges::count(options.workloads, kind.name) == 0) continue;
        results.push_back(measure(kind, inputs, devices, options.repeats));
        if (!options.json) print_row(results.back());
    }
    if (!options.save_inputs.empty()) inputs.save(options.save_inputs);
    if (options.json) print_json(devices, options.repeats, results);
    return std::ranges::all_of(results, &Result::right);
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) try {
    CLI::App app("Times lowdim on the CPU and the GPU, and checks every result against float64.", "lowdim-bench");
    bench::Options options;
    bench::add_options(app, options);
    try {
        app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (bench::run(options)) return 0;
    fmt::print(stderr, "error: a result is wrong\n");
    return 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
}
