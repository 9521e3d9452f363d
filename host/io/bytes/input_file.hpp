#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/wording.hpp"
#include "io/bytes/byte_source.hpp"
#include "io/bytes/decoder.hpp"
#include "io/bytes/descriptor.hpp"

namespace lowdim::io {

/// The bytes of a file, decompressed if need be, from first to last. A pipe will do, and "-" is standard input.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);

    /// A stream that is no file, such as a member of an archive.
    InputFile(std::string name, ByteSource source, bool is_sheet = false)
        : name_(std::move(name)), source_(std::move(source)), is_sheet_(is_sheet) {}

    /// Whether it is a workbook's sheet, as text with tabs, quotes and decimal points.
    bool is_sheet() const { return is_sheet_; }

    const std::string& name() const { return name_; }

    /// The next bytes, which `read` will give again. Fewer than `size` means that the file ends there.
    std::string_view peek(std::size_t size);
    void skip_peeked(std::size_t size) { peeked_.erase(0, size); }

    /// Returns how much of `buffer` it filled: all of it, unless the file ends.
    std::size_t read(std::span<char> buffer);

    /// From here on, the bytes are turned from this encoding into UTF-8.
    void decode_from(const std::string& encoding);

    /// How many bytes were read, and how many the file could hold in all. Neither counts for decoded text.
    Index offset() const { return delivered_ - std::ssize(peeked_); }
    Index most_bytes() const;

    /// Whether `read_at` serves, which returns false if the file ends early.
    bool seekable() const { return size_ > 0 && !decompressor_; }
    bool read_at(Index offset, std::span<char> buffer) const { return descriptor_.read_at(offset, buffer); }

    /// The file's bytes as stored, and those read so far, for progress. A pipe's are 0.
    Index size() const { return size_; }
    Index position() const { return size_ > 0 ? position_ : 0; }

    /// An error about this file's contents.
    template <class... Arguments>
    DataError error(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        return DataError(fmt::format("{}: {}", name_, fmt::format(format, std::forward<Arguments>(arguments)...)));
    }

    /// An error about one value, by its row and column from 1.
    template <class... Arguments>
    DataError error_in(Index row, Index column, fmt::format_string<Arguments...> rest, Arguments&&... arguments) const {
        DataError found =
            error("row {}, column {}{}", row, column, fmt::format(rest, std::forward<Arguments>(arguments)...));
        found.row = row - 1;
        found.column = column - 1;
        return found;
    }

private:
    std::size_t read_raw(std::span<char> buffer);
    std::size_t read_stored(std::span<char> buffer);
    void decode(std::string_view bytes, bool last);

    std::string name_;
    Descriptor descriptor_;
    ByteSource source_;  ///< in its place
    bool is_sheet_ = false;
    std::string start_;  ///< the first raw bytes, until they are read
    std::unique_ptr<Decompressor> decompressor_;
    Index position_ = 0;
    Index delivered_ = 0;
    std::optional<Decoder> decoder_;
    std::string encoding_;
    Index size_ = 0;
    std::string peeked_;
};

}  // namespace lowdim::io
