// Threads, forks and containers.
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>
#include <thread>

#include "../../host/core/cgroup.hpp"
#include "support/harness.hpp"

namespace test {

TEST_CASE("the tightest limit of a process's control groups holds, in either version", "[machine][cpu]") {
    const Scratch root;
    const auto write = [&](const std::filesystem::path& name, std::string_view text) {
        std::filesystem::create_directories(root.path() / name.parent_path());
        root.write(name.string(), text);
    };
    CHECK(std::isinf(CgroupLimits(root.path()).cores));
    if (GENERATE(1, 2) == 1) {
        write("proc/self/cgroup", "4:memory:/job/step\n2:cpu,cpuacct:/outside/the/container\n");
        write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1000\n");
        write("sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
        write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
        write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    } else {
        write("proc/self/cgroup", "0::/job/step\n");
        write("sys/fs/cgroup/job/memory.max", "1000\n");
        write("sys/fs/cgroup/job/step/memory.max", "max\n");
        write("sys/fs/cgroup/job/cpu.max", "max 100000\n");
        write("sys/fs/cgroup/job/step/cpu.max", "150000 100000\n");
    }
    const CgroupLimits limits(root.path());
    CHECK(limits.memory_bytes == 1000);
    CHECK(limits.cores == 1.5);
}

TEST_CASE("any number of threads decomposes a matrix, and repeats itself bit for bit", "[machine][cpu]") {
    const Index size = GENERATE(1, 2, 17, 65, 401);
    const Grid x = low_rank(size, size, 1, 1);
    Matrix<double> a(size, size);
    for (Index i = 0; i < size; ++i) {
        for (Index j = 0; j < size; ++j) a(i, j) = x[i][j] + x[j][i];
    }
    const Device cpu = Device::cpu({GENERATE(1, 5)});
    const Spectrum spectrum = decompose(cpu, a);
    CHECK(to_grid(decompose(cpu, a).eigenvectors) == to_grid(spectrum.eigenvectors));
    double worst = 0;
    for (Index k = 0; k < size; k += 1 + size / 20) {
        const std::span v = spectrum.eigenvectors.row(k);
        CHECK(std::inner_product(v.begin(), v.end(), v.begin(), 0.0) == Approx(1).epsilon(1e-12));
        for (Index i = 0; i < size; ++i)
            worst = std::max(worst, std::abs(std::inner_product(v.begin(), v.end(), &a(i, 0), 0.0) -
                                             spectrum.eigenvalues[k] * v[i]));
    }
    CHECK(worst <= 1e-13 * std::max(std::abs(spectrum.eigenvalues.front()), std::abs(spectrum.eigenvalues.back())));
}

TEST_CASE("a child that is forked while another thread fits can fit", "[.][fork][cpu][unsanitized]") {
    Data<double> data(low_rank(400, 300, 3, 1));
    const Device cpu = Device::cpu({3});
    const auto variance = [&] { return fit_pca(cpu, data.samples()).explained_variance().front(); };
    const double expected = variance();
    const std::jthread other([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) variance();
    });
    for (int i = 0; i < 8; ++i) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit(variance() == expected ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        REQUIRE(status == 0);
    }
}

}  // namespace test
