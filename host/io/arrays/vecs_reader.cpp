// The .fvecs, .bvecs and .ivecs files of nearest-neighbour benchmarks. Each row is its length in 4 bytes, and then its
// values. All is little-endian.
#include <cstring>

#include "io/arrays/array_reader.hpp"
#include "io/bytes/limits.hpp"

namespace lowdim::io {
namespace {

/// The length that stands at this offset, or −1.
Index length_at(InputFile& file, std::size_t offset) {
    const std::string_view bytes = file.peek(offset + 4);
    std::int32_t length = -1;
    if (bytes.size() == offset + 4) std::memcpy(&length, &bytes[offset], 4);
    return length;
}

}  // namespace

// They have no signature. Without the name, it shows in a length that comes again.
const StoredType* type_of_vecs(InputFile& file) {
    const Index length = length_at(file, 0);
    if (length < 1 || length >= kMostArrayColumns) return nullptr;
    const std::string name = std::filesystem::path(file.name()).filename();
    for (const auto& [extension, type] : {std::pair(".fvecs", "f4"), {".bvecs", "u1"}, {".ivecs", "i4"}}) {
        if (name.find(extension) != std::string::npos) return find_stored_type(type);
    }
    const auto repeats = [&](Index size) {
        return length < 1 << 16 && length_at(file, 4 + size * length) == length &&
               length_at(file, 8 + 2 * size * length) == length;
    };
    return repeats(1) ? find_stored_type("u1") : repeats(4) ? find_stored_type("f4") : nullptr;
}

std::unique_ptr<Reader> open_vecs(InputFile& file, const StoredType& type, std::size_t memory) {
    return open_array(file, {.type = &type, .shape = {1, length_at(file, 0)}, .rows_have_lengths = true}, memory);
}

}  // namespace lowdim::io
