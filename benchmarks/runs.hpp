// What workloads are put together from.
#pragma once

#include <fmt/format.h>

#include <memory>

#include "workloads.hpp"

namespace bench {

/// What lowdim promises for float32 data.
inline constexpr double kFloat32Tolerance = 2e-6;

template <class Value>
auto share(Value value) {
    return std::make_shared<const Value>(std::move(value));
}

template <Real T>
std::string describe(const Matrix<T>& x) {
    return fmt::format("{} × {} f{}", x.rows(), x.columns(), 8 * sizeof(T));
}

/// Times `compute(device, x)` with x in host memory, and checks it with `error_of(device, result)`.
template <Real T>
auto from_host(const Matrix<T>& x, const auto& compute, const auto& error_of) {
    return [=, view = x.view()](const Device& device) -> Run {
        return
            [=]() -> Check { return [=, result = share(compute(device, view))] { return error_of(device, *result); }; };
    };
}

/// The same with x in the device's memory.
template <Real T>
auto resident(const Matrix<T>& x, const auto& compute, const auto& error_of) {
    return [=, view = x.view()](const Device& device) -> Run {
        const auto uploaded = share(device.upload(view));
        return [uploaded, run = from_host(*uploaded, compute, error_of)(device)] { return run(); };
    };
}

}  // namespace bench
