#include "io/bytes/spool.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/wording.hpp"

namespace lowdim::io {
namespace {

/// Not /tmp, which often lies in memory.
std::string temporary_folder() {
    const char* folder = std::getenv("TMPDIR");
    return folder != nullptr && *folder != '\0' ? folder : "/var/tmp";
}

IoError spool_error() {
    return IoError{fmt::format(
        "cannot keep what exceeds `memory`, or a scratch file, in {}: {}; set TMPDIR to a folder that has room",
        temporary_folder(), std::strerror(errno))};
}

}  // namespace

Descriptor temporary_file(const std::function<void(const std::string&)>& use_name) {
    std::string path = temporary_folder() + "/lowdim-XXXXXX";
    Descriptor file(mkostemp(path.data(), O_CLOEXEC));
    if (!file) throw spool_error();
    const std::unique_ptr<const char, int (*)(const char*)> name(path.c_str(), unlink);
    if (use_name) use_name(path);
    return file;
}

Spool::~Spool() {
    if (memory_ != nullptr) munmap(memory_, capacity_);
}

void Spool::make_room(std::size_t bytes) {
    constexpr std::size_t kLeastStep = std::size_t{1} << 20;
    constexpr std::size_t kMostStep = std::size_t{64} << 20;
    if (on_disk() || held_ + bytes > limit_) write_out();
    const std::size_t step = capacity_ == 0 ? kLeastStep : kMostStep;
    const std::size_t capacity =
        std::max(held_ + bytes, on_disk() ? kLeastStep : std::min(((held_ + bytes) / step + 1) * step, limit_));
    void* memory = memory_ == nullptr
                       ? mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                       : mremap(memory_, capacity_, capacity, MREMAP_MAYMOVE);
    if (memory == MAP_FAILED) fail<OutOfMemory>("out of host memory after reading {} bytes of rows", size());
    madvise(memory, capacity, MADV_HUGEPAGE);
    memory_ = static_cast<char*>(memory);
    capacity_ = capacity;
}

void Spool::write_out() {
    if (!file_) file_ = temporary_file();
    if (!file_.write_at(written_, {memory_, held_})) throw spool_error();
    written_ += std::exchange(held_, 0);
}

void Spool::read(std::size_t offset, std::span<char> bytes) const {
    const std::size_t from_file = std::min(bytes.size(), written_ - std::min(offset, written_));
    if (!file_.read_at(offset, bytes.first(from_file))) throw spool_error();
    if (from_file < bytes.size())
        std::memcpy(&bytes[from_file], memory_ + (offset + from_file - written_), bytes.size() - from_file);
}

std::shared_ptr<void> Spool::release() {
    return {std::exchange(memory_, nullptr), [capacity = capacity_](void* memory) { munmap(memory, capacity); }};
}

}  // namespace lowdim::io
