#pragma once

#include <fmt/format.h>
#include <zlib.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "lowdim/error.hpp"
#include "lowdim/matrix.hpp"

namespace lowdim::io {

/// The bytes of a file, gunzipped if need be, from first to last. It never seeks, so a pipe will do.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);

    const std::string& name() const { return name_; }

    /// The next bytes, which `read` will give again. Fewer than `size` means that the file ends there.
    std::string_view peek(std::size_t size);
    void skip_peeked(std::size_t size) { peeked_.erase(0, size); }

    /// Returns how much of `buffer` it filled: all of it, unless the file ends.
    std::size_t read(std::span<char> buffer);

    /// As stored, for progress. A pipe's are 0.
    Index size() const { return size_; }
    Index position() const;

    /// An error about this file's contents.
    template <class... Arguments>
    DataError error(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        return DataError(fmt::format("{}: {}", name_, fmt::format(format, std::forward<Arguments>(arguments)...)));
    }

private:
    std::size_t read_unpeeked(std::span<char> buffer);

    std::string name_;
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
    Index size_ = 0;
    std::string peeked_;
};

}  // namespace lowdim::io
