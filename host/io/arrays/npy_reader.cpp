// NumPy's .npy format: the magic, two version bytes, the header's length (2 bytes in version 1, else 4), a Python
// dictionary with `descr`, `fortran_order` and `shape`, and then the values.
#include <algorithm>
#include <bit>
#include <charconv>

#include "io/arrays/array_reader.hpp"
#include "io/bytes/limits.hpp"

namespace lowdim::io {
namespace {

std::string read_dictionary(InputFile& file) {
    const auto take = [&](std::size_t size) {
        std::string bytes(size, '\0');
        if (file.read(bytes) < size) throw file.error("the file is truncated: it ends inside its .npy header");
        return bytes;
    };
    if (file.peek(kNpyMagic.size()) != kNpyMagic) throw file.error("it does not start as a .npy file does");
    const int version = static_cast<unsigned char>(take(kNpyMagic.size() + 2)[kNpyMagic.size()]);
    if (version < 1 || version > 3) throw file.error("version {} of the .npy format is unknown", version);
    std::size_t length = 0;
    int shift = 0;
    for (const char byte : take(version == 1 ? 2 : 4)) {
        length |= std::size_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
    }
    if (length > kLongestNpyHeader)
        throw file.error("the .npy header claims to be {} bytes long, and the limit is {}", length, kLongestNpyHeader);
    return take(length);
}

}  // namespace

ArrayHeader read_npy_header(InputFile& file) {
    std::string text = read_dictionary(file);
    std::ranges::replace(text, '"', '\'');
    std::erase(text, ' ');
    // What stands between `key` and the first of `ends`.
    const auto value_after = [&](std::string_view key, std::string_view ends) {
        const std::size_t at = text.find(key);
        const std::size_t end = at == std::string::npos ? at : text.find_first_of(ends, at + key.size());
        if (end == std::string::npos) throw file.error("the .npy header is malformed: {} is missing", key);
        return std::string_view(text).substr(at + key.size(), end - at - key.size());
    };

    if (text.find("'descr':[") != std::string::npos)
        throw file.error("the array has named fields; save a plain array of numbers");
    const std::string_view descr = value_after("'descr':'", "'");
    ArrayHeader header{.type = find_stored_type(descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0)),
                       .swapped = descr.starts_with(std::endian::native == std::endian::little ? '>' : '<'),
                       .fortran_order = value_after("'fortran_order':", ",}") == "True",
                       .shape = {}};
    if (!header.fortran_order && value_after("'fortran_order':", ",}") != "False")
        throw file.error("the .npy header is malformed: its 'fortran_order' is neither True nor False");
    if (header.type == nullptr)
        throw file.error("the array's type is {}; save it as a real or integer type", in_quotes(descr));

    constexpr std::size_t kMostAxes = 64;  // as in NumPy
    std::string_view shape = value_after("'shape':(", ")");
    while (!shape.empty()) {
        Index extent = -1;
        const char* end = std::from_chars(shape.begin(), shape.end(), extent).ptr;
        header.shape.push_back(extent);
        if (header.shape.size() > kMostAxes) throw file.error("the array has over {} axes", kMostAxes);
        if (extent < 0) break;
        shape.remove_prefix(
            std::min(shape.find_first_not_of("L,", end - shape.begin()), shape.size()));  // Python 2's L
    }

    return header;
}

std::unique_ptr<Reader> open_npy(InputFile& file, std::size_t memory) {
    return open_array(file, read_npy_header(file), memory);
}

}  // namespace lowdim::io
