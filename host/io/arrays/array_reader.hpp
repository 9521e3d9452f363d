// What the binary formats share: a header that gives a type and a shape, and then the values.
#pragma once

#include "io/arrays/stored_types.hpp"
#include "io/table/reader.hpp"

namespace lowdim::io {

struct ArrayHeader {
    const StoredType* type = nullptr;
    bool swapped = false;
    bool fortran_order = false;
    std::vector<Index> shape{};
    bool rows_have_lengths = false;  ///< each starts with its own in 4 bytes, and the file's size gives their count
};

/// Leaves the file at the first value.
ArrayHeader read_npy_header(InputFile& file);

/// The file stands at the first value. Only a stream that must be copied first needs `memory`.
std::unique_ptr<Reader> open_array(InputFile& file, ArrayHeader header, std::size_t memory = 0);

}  // namespace lowdim::io
