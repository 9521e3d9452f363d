#include <charconv>
#include <cmath>

#include "backend/cuda_module.hpp"
#include "core/wording.hpp"

namespace lowdim {
namespace {

/// The numbers after "cuda:". The other names have none, and nor has "cuda:all".
std::vector<int> gpu_numbers(std::string_view name) {
    if (name == "auto" || name == "cpu" || name == "cuda" || name == "cuda:all") return {};
    std::vector<int> numbers;
    bool is_list = name.starts_with("cuda:");
    for (std::size_t at = name.find(':'); is_list && at != std::string_view::npos; at = name.find(',', at + 1)) {
        std::uint16_t number = 0;
        const auto [end, error] = std::from_chars(name.data() + at + 1, name.end(), number);
        is_list = error == std::errc() && (end == name.end() || *end == ',');
        numbers.push_back(number);
    }
    require(is_list, "device", in_quotes(name), "auto, cpu, cuda, cuda:N, cuda:N,M,... or cuda:all");
    return numbers;
}

Device open_gpus(const DeviceRequest& request, const std::vector<int>& numbers) {
    return request.open_gpus ? request.open_gpus(numbers) : Device::gpus(numbers, {.host = request.cpu});
}

/// A machine whose GPUs are of no use deserves a warning, unlike one that has none.
DeviceChoice despite_gpus(const Device& cpu, std::string reason) {
    backend_of(cpu).info.warnings.push_back("the CPU is used, since " + reason);
    return {cpu, std::move(reason)};
}

DeviceChoice first_that_works(const DeviceRequest& request, const Device& cpu) {
    int count = 0;
    try {
        count = static_cast<int>(backend::load_cuda_module().list().size());
    } catch (const backend::UnusableGpus& error) {
        return despite_gpus(cpu, error.what());
    } catch (const DeviceError& error) {
        return {cpu, error.what()};
    }
    std::vector<std::string> problems;
    const auto reason = [&] { return fmt::to_string(fmt::join(problems, "; ")); };
    for (int turn = 0; turn < count; ++turn) try {
            const Device gpu = open_gpus(request, {(request.first_gpu + turn) % count});
            if (backend_of(gpu).has_room_for(0)) return {gpu, reason()};
            problems.push_back(gpu.info().id + " has too little memory free");
        } catch (const Error& error) {
            problems.emplace_back(error.what());
        }
    return despite_gpus(cpu, reason());
}

}  // namespace

DeviceChoice choose_device(const DeviceRequest& request) {
    require(request.first_gpu >= 0, "first_gpu", request.first_gpu, "at least 0");
    const std::vector<int> numbers = gpu_numbers(request.name);
    if (request.data_on) {
        if (request.name == "cpu" || (!numbers.empty() && std::ranges::count(numbers, *request.data_on) == 0))
            refuse("device", "is '{}', but the data is on cuda:{}", request.name, *request.data_on);
        return {open_gpus(request, {*request.data_on})};
    }
    if (request.name.starts_with("cuda"))
        return {open_gpus(request, request.name == "cuda" ? std::vector{0} : numbers)};

    // About what one core does in the time that it takes to load CUDA's libraries and start a GPU.
    constexpr double kOperationsPerCore = 3e10;
    const Device cpu = Device::cpu(request.cpu);
    if (request.name == "cpu") return {cpu};
    if (request.operations < kOperationsPerCore * cpu.info().cores)
        return {cpu, "the job is too small to repay starting a GPU"};
    return first_that_works(request, cpu);
}

Device Device::best() { return choose_device({.operations = HUGE_VAL}).device; }

}  // namespace lowdim
