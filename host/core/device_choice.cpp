#include <charconv>

#include "core/wording.hpp"
#include "lowdim/device.hpp"

namespace lowdim {
namespace {

/// The N of "cuda:N". The other names have none.
std::optional<int> gpu_number(std::string_view name) {
    if (name == "auto" || name == "cpu" || name == "cuda") return std::nullopt;
    std::uint16_t number = 0;
    const auto [end, error] =
        std::from_chars(name.starts_with("cuda:") ? name.begin() + 5 : name.end(), name.end(), number);
    require(error == std::errc() && end == name.end(), "device", in_quotes(name), "auto, cpu, cuda or cuda:N");
    return number;
}

}  // namespace

DeviceChoice choose_device(const DeviceRequest& request) {
    const int index = gpu_number(request.name).value_or(request.data_on.value_or(0));
    const auto open_gpu = [&] {
        return request.open_gpu ? request.open_gpu(index) : Device::cuda(index, {.host = request.cpu});
    };
    if (request.data_on && (request.name == "cpu" || index != request.data_on))
        refuse("device", "is '{}', but the data is on cuda:{}", request.name, *request.data_on);
    if (request.data_on || request.name.starts_with("cuda")) return {open_gpu()};

    // About what one core does in the time that it takes to load CUDA's libraries and start a GPU.
    constexpr double kOperationsPerCore = 3e10;
    const Device cpu = Device::cpu(request.cpu);
    if (request.name == "cpu") return {cpu};
    if (request.operations < kOperationsPerCore * cpu.info().cores)
        return {cpu, "the job is too small to repay starting a GPU"};
    try {
        return {open_gpu()};
    } catch (const Error& error) {
        return {cpu, error.what()};
    }
}

}  // namespace lowdim
