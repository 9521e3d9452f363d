#include <chrono>
#include <cmath>

#include "backend/backend.hpp"
#include "core/checks.hpp"
#include "lowdim/profile.hpp"

namespace lowdim {
namespace {

/// The best of at least three runs, and of as many more as a fifth of a second allows.
double best_rate(double amount, const backend::Meters::Exercise& exercise) {
    constexpr int kMostRuns = 10;
    double best = HUGE_VAL;
    double total = 0;
    for (int run = 0; run < 3 || (total < 0.2 && run < kMostRuns); ++run) {
        const auto start = std::chrono::steady_clock::now();
        exercise();
        const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        best = std::min(best, seconds);
        total += run > 0 ? seconds : 0;
    }
    return amount / best;
}

}  // namespace

Ceilings measure_ceilings(const Device& device, std::optional<Index> side) {
    backend::Meters& meters = backend_of(device);
    const Index n = side.value_or(meters.ample_side());
    require(n >= 1 && n <= 1 << 16, "side", n, "from 1 to 65536");
    const Index bytes = 16 * n * n;

    Ceilings ceilings;
    ceilings.copy_bytes = best_rate(2 * backend::Meters::kCopies * static_cast<double>(bytes), meters.bare_copy(bytes));
    ceilings.f32_operations = best_rate(2 * std::pow(n, 3), meters.bare_gemm(n, Dtype::f32));
    ceilings.f64_operations = best_rate(2 * std::pow(n, 3), meters.bare_gemm(n, Dtype::f64));
    if (const auto upload = meters.bare_upload(bytes))
        ceilings.upload_bytes = best_rate(static_cast<double>(bytes), upload);
    return ceilings;
}

std::optional<std::size_t> take_peak_memory(const Device& device) { return backend_of(device).take_peak_memory(); }

}  // namespace lowdim
