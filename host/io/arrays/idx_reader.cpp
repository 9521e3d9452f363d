// The IDX format of MNIST: two zero bytes, a byte for the type, one for the number of axes, each axis's length in 4
// bytes, and then the values. All is big-endian.
#include <bit>
#include <map>

#include "io/arrays/array_reader.hpp"

namespace lowdim::io {
namespace {

constexpr std::size_t kPreambleBytes = 4;

const std::map<char, const char*> kTypes{{0x08, "u1"}, {0x09, "i1"}, {0x0B, "i2"},
                                         {0x0C, "i4"}, {0x0D, "f4"}, {0x0E, "f8"}};

}  // namespace

bool is_idx(InputFile& file) {
    const std::string_view start = file.peek(3);
    return start.size() == 3 && start[0] == 0 && start[1] == 0 && kTypes.contains(start[2]);
}

std::unique_ptr<Reader> open_idx(InputFile& file) {
    const auto take = [&](std::size_t size) {
        std::string bytes(size, '\0');
        if (file.read(bytes) < size) throw file.error("the file is truncated: it ends inside its IDX header");
        return bytes;
    };
    const std::string preamble = take(kPreambleBytes);
    ArrayHeader header{.type = find_stored_type(kTypes.at(preamble[2])),
                       .swapped = std::endian::native == std::endian::little};
    header.shape.resize(static_cast<unsigned char>(preamble[3]));
    for (Index& extent : header.shape) {
        for (const char byte : take(4)) extent = extent << 8 | static_cast<unsigned char>(byte);
    }
    return open_array(file, std::move(header));
}

}  // namespace lowdim::io
