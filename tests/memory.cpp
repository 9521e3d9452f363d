// How far a fit raises the peak of resident memory.
#include <cmath>
#include <fstream>

#include "support/pca_checks.hpp"

namespace test {
namespace {

double status_bytes(std::string_view field) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(field)) return 1024 * std::stod(line.substr(field.size()));
    }
    skip("the system does not report the peak of resident memory");
}

/// Fits ten components, and gives the memory that took as a share of the input's.
double extra_memory(Index rows, Index columns, int threads) {
    Matrix<float> x(rows, columns);
    std::uint32_t state = 1;
    std::generate_n(x.data(), rows * columns,
                    [&] { return static_cast<float>((state = state * 1664525 + 1013904223) >> 24); });
    const double before = status_bytes("VmRSS:");
    const Pca pca = fit_pca(Device::cpu({threads}), x, {.keep = 10});
    const double extra = status_bytes("VmHWM:") - before;

    const Vector spreads = deviations(to_grid(pca.transform(Device::cpu(), x)));
    CHECK(largest_relative_difference(pca.singular_values(), times({spreads}, std::sqrt(rows)).front()) < 1e-5);
    return extra / static_cast<double>(rows * columns * sizeof(float));
}

}  // namespace

// A peak lasts, so each of these needs a process of its own, and is hidden from a run of all the cases.
TEST_CASE("a tall fit needs under a tenth of its input, with any number of threads", "[.][tall_memory]") {
    CHECK(extra_memory(200'000, 300, 16) < 0.1);
}

TEST_CASE("a wide fit needs less than its input", "[.][wide_memory]") { CHECK(extra_memory(103, 207'400, 4) < 1); }

}  // namespace test
