#include "io/row_buffer.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <utility>

#include "lowdim/error.hpp"

namespace lowdim::io {

RowBuffer::~RowBuffer() {
    if (memory_ != nullptr) munmap(memory_, capacity_);
}

void RowBuffer::reserve(std::size_t bytes) {
    if (bytes <= capacity_) return;
    constexpr std::size_t kStep = std::size_t{64} << 20;
    const std::size_t capacity = (bytes / kStep + 1) * kStep;
    void* memory = memory_ == nullptr
                       ? mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                       : mremap(memory_, capacity_, capacity, MREMAP_MAYMOVE);
    if (memory == MAP_FAILED) throw OutOfMemory(fmt::format("out of host memory after reading {} rows", rows_));
    madvise(memory, capacity, MADV_HUGEPAGE);
    memory_ = memory;
    capacity_ = capacity;
}

AnyMatrix RowBuffer::release() {
    std::shared_ptr<void> storage(std::exchange(memory_, nullptr),
                                  [capacity = capacity_](void* memory) { munmap(memory, capacity); });
    if (dtype_ == Dtype::f32) return Matrix<float>(std::move(storage), rows_, columns_, Memory::host);
    return Matrix<double>(std::move(storage), rows_, columns_, Memory::host);
}

}  // namespace lowdim::io
