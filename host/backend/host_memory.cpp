#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <limits>

#include "backend/host_matrix.hpp"
#include "lowdim/error.hpp"

std::size_t lowdim::backend::host_memory_bytes() {
    const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    std::size_t of_container = 0;
    return std::ifstream("/sys/fs/cgroup/memory.max") >> of_container ? std::min(installed, of_container) : installed;
}

namespace lowdim::detail {

std::size_t matrix_bytes(Index rows, Index columns, std::size_t element_bytes) {
    if (rows < 0 || columns < 0) throw InvalidArgument(fmt::format("a matrix cannot be {} × {}", rows, columns));
    const Index most_elements = std::numeric_limits<Index>::max() / static_cast<Index>(element_bytes);
    if (columns > 0 && rows > most_elements / columns) {
        throw OutOfMemory(fmt::format("no memory can hold a matrix of {} × {}", rows, columns));
    }
    return static_cast<std::size_t>(rows * columns) * element_bytes;
}

std::shared_ptr<void> allocate_host(std::size_t bytes) {
    constexpr std::size_t kCacheLine = 64;
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    const bool large = bytes >= 2 * kHugePage;
    void* memory = nullptr;
    if (posix_memalign(&memory, large ? kHugePage : kCacheLine, bytes) != 0) {
        throw OutOfMemory(fmt::format("out of host memory: cannot allocate {} bytes", bytes));
    }
    // Faulting a result in 4 KB at a time takes longer than computing it.
    if (large) madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, std::free};
}

}  // namespace lowdim::detail
