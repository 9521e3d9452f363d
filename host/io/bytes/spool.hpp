#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "io/bytes/descriptor.hpp"

namespace lowdim::io {

/// An empty file in TMPDIR, which has a name only while `use_name` runs.
Descriptor temporary_file(const std::function<void(const std::string& path)>& use_name = {});

/// Bytes that are appended and then read back. They stay in memory up to a limit, and then move to a file with no name.
/// The memory grows by remapping its pages, so it is never copied, and a header that lies about a size allocates
/// nothing.
class Spool {
public:
    explicit Spool(std::size_t limit) : limit_(limit) {}
    ~Spool();
    Spool(const Spool&) = delete;
    Spool& operator=(const Spool&) = delete;

    std::size_t size() const { return written_ + held_; }
    bool on_disk() const { return static_cast<bool>(file_); }

    /// Room for so many bytes more, which lasts until the next call.
    char* extend(std::size_t bytes) {
        if (held_ + bytes > capacity_) make_room(bytes);
        return memory_ + std::exchange(held_, held_ + bytes);
    }

    void read(std::size_t offset, std::span<char> bytes) const;

    /// Gives up the memory, which has all the bytes unless they are `on_disk`.
    std::shared_ptr<void> release();

private:
    void make_room(std::size_t bytes);
    void write_out();

    std::size_t limit_;
    Descriptor file_;
    std::size_t written_ = 0;
    char* memory_ = nullptr;  ///< what follows the file's bytes
    std::size_t held_ = 0;
    std::size_t capacity_ = 0;
};

}  // namespace lowdim::io
