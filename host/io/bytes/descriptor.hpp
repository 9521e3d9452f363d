#pragma once

#include <unistd.h>

#include <span>
#include <utility>

namespace lowdim::io {

/// An open file, or none.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }

    explicit operator bool() const { return number_ >= 0; }
    int number() const { return number_; }

    /// Reads and writes return whether they moved every byte.
    bool read_at(std::size_t offset, std::span<char> bytes) const { return transfer(pread, offset, bytes); }
    bool write_at(std::size_t offset, std::span<const char> bytes) const { return transfer(pwrite, offset, bytes); }

private:
    bool transfer(const auto& call, std::size_t offset, auto bytes) const {
        for (std::size_t done = 0; done < bytes.size();) {
            const ssize_t count = call(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
            if (count <= 0) return false;
            done += count;
        }
        return true;
    }

    int number_;
};

}  // namespace lowdim::io
