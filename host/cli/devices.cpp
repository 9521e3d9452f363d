#include "cli/console.hpp"
#include "cli/json.hpp"
#include "core/wording.hpp"

namespace lowdim::cli {

void run(const DevicesCommand& /*command*/, const Settings& settings) {
    const DeviceList list = list_devices({settings.threads});
    Json devices = Json::array();
    for (const DeviceInfo& device : list.devices) {
        for (const std::string& warning : device.warnings) print_warning(warning);
        devices.push_back({{"id", device.id},
                           {"name", device.name},
                           {"cores", device.cores},
                           {"memory_bytes", device.memory_bytes},
                           {"libraries", device.libraries},
                           {"warnings", device.warnings}});
    }
    if (settings.json) {
        return print_json(
            {{"devices", devices}, {"cuda_problem", list.cuda_problem.empty() ? Json() : Json(list.cuda_problem)}});
    }

    for (const DeviceInfo& device : list.devices) {
        fmt::print("{:<8}{}; {}; {:.1f} GiB; {}\n", device.id, device.name,
                   counted(device.cores, device.id == "cpu" ? "thread" : "multiprocessor"),
                   static_cast<double>(device.memory_bytes) / (1 << 30), device.libraries);
    }
    if (!list.cuda_problem.empty()) fmt::print("{:<8}not available: {}\n", "cuda", list.cuda_problem);
}

}  // namespace lowdim::cli
