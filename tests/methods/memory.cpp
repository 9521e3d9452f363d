// How far a fit raises the peak of resident memory.
#include <sys/resource.h>

#include <cmath>
#include <fstream>

#include "support/pca_checks.hpp"
#include "support/projection_checks.hpp"

namespace test {
namespace {

double status_bytes(std::string_view field) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(field)) return 1024 * std::stod(line.substr(field.size()));
    }
    skip("the system does not report the peak of resident memory");
}

/// Whole numbers of so many bits.
Matrix<float> noise(Index rows, Index columns, int bits = 16) {
    Matrix<float> x(rows, columns);
    std::uint32_t state = 1;
    std::generate_n(x.data(), rows * columns,
                    [&] { return static_cast<float>((state = state * 1664525 + 1013904223) >> (32 - bits)); });
    return x;
}

/// Fits ten components, and gives the memory that took as a share of the input's.
double extra_memory(Index rows, Index columns, int threads, int bits = 16) {
    const Matrix<float> x = noise(rows, columns, bits);
    const double before = status_bytes("VmRSS:");
    const Pca pca = fit_pca(Device::cpu({threads}), x, {.keep = 10});
    const double extra = status_bytes("VmHWM:") - before;

    const Vector spreads = deviations(to_grid(pca.transform(Device::cpu(), x)));
    CHECK(largest_relative_difference(pca.singular_values(), times({spreads}, std::sqrt(rows)).front()) < 1e-5);
    return extra / static_cast<double>(rows * columns * sizeof(float));
}

}  // namespace

// A peak lasts, so each of these needs a process of its own, and is hidden from a run of all the cases.
TEST_CASE("a tall fit needs under a tenth of its input, with any number of threads",
          "[.][tall_memory][cpu][unsanitized]") {
    CHECK(extra_memory(200'000, 300, 16) < 0.1);
}

TEST_CASE("so does one of floats that hold bytes", "[.][byte_memory][cpu][unsanitized]") {
    CHECK(extra_memory(200'000, 300, 16, 8) < 0.1);
}

TEST_CASE("a wide fit needs less than its input", "[.][wide_memory][cpu][unsanitized]") {
    CHECK(extra_memory(103, 207'400, 4) < 1);
}

TEST_CASE("projecting 20,000 columns to 7,300 needs under 200 MB", "[.][projection_memory][cpu][unsanitized]") {
    const Matrix<float> x = noise(5000, 20'000);
    Matrix<float> scores = noise(5000, 7300);
    const Device cpu = Device::cpu({16});
    const double before = status_bytes("VmRSS:");
    const RandomProjection sparse = fit_sparse(cpu, x, {.standardize = true});
    sparse.transform(cpu, x, scores);
    CHECK(sparse.distortion(cpu, x).within_eps == 1);
    fit_gaussian(cpu, x).transform(cpu, x.view().slice_rows(0, 50), scores.view().slice_rows(0, 50));  // for speed
    CHECK(status_bytes("VmHWM:") - before < 200e6);
}

TEST_CASE("a factor that memory cannot hold is refused before it is computed", "[.][factor_memory][cpu][unsanitized]") {
    const Matrix<float> x = noise(12'000, 12);
    const Device cpu = Device::cpu({1});
    const auto cap_memory = [](const Progress& progress) {
        if (progress.stage == "factor") FAIL("the factorisation started");
        if (progress.stage != "ordering") return true;
        rlimit limit{};
        getrlimit(RLIMIT_AS, &limit);
        limit.rlim_cur = static_cast<rlim_t>(status_bytes("VmSize:") + 200e6);
        return setrlimit(RLIMIT_AS, &limit) == 0;
    };
    check_error<OutOfMemory>([&] { fit_lle(cpu, x, {.progress = cap_memory}); }, {"memory", "fewer rows"});
}

}  // namespace test
