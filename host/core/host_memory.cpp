#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <limits>
#include <optional>

#include "core/cgroup.hpp"
#include "core/host_matrix.hpp"
#include "core/wording.hpp"

namespace lowdim {
namespace {

/// A line such as "VmRSS: 1024 kB".
std::optional<double> bytes_in(const char* path, std::string_view field) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(field)) return 1024 * std::stod(line.substr(field.size()));
    }
    return std::nullopt;
}

}  // namespace

std::size_t host_memory_bytes() {
    const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    return static_cast<std::size_t>(std::min(static_cast<double>(installed), CgroupLimits::own().memory_bytes));
}

double free_host_bytes(double untouched) {
    const auto left = [](auto limit, std::string_view used) {
        return static_cast<double>(limit) - bytes_in("/proc/self/status", used).value_or(0);
    };
    rlimit addresses{};
    rlimit data{};
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    return std::max(0.0, std::min({bytes_in("/proc/meminfo", "MemAvailable:").value_or(HUGE_VAL),
                                   left(host_memory_bytes(), "VmRSS:"), left(addresses.rlim_cur, "VmSize:") - untouched,
                                   left(data.rlim_cur, "VmData:") - untouched}));
}

namespace detail {

std::size_t matrix_bytes(Index rows, Index columns, std::size_t element_bytes) {
    if (rows < 0 || columns < 0) fail<InvalidArgument>("a matrix cannot be {} × {}", rows, columns);
    const Index most_elements = std::numeric_limits<Index>::max() / static_cast<Index>(element_bytes);
    if (columns > 0 && rows > most_elements / columns)
        fail<OutOfMemory>("no memory can hold a matrix of {} × {}", rows, columns);
    return static_cast<std::size_t>(rows * columns) * element_bytes;
}

std::shared_ptr<void> allocate_host(std::size_t bytes) {
    constexpr std::size_t kCacheLine = 64;
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    const bool large = bytes >= 2 * kHugePage;
    void* memory = nullptr;
    if (posix_memalign(&memory, large ? kHugePage : kCacheLine, bytes) != 0)
        fail<OutOfMemory>("out of host memory: cannot allocate {} bytes", bytes);
    // Faulting a result in 4 KB at a time takes longer than computing it.
    if (large) madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, std::free};
}

}  // namespace detail
}  // namespace lowdim
