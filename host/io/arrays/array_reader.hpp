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
};

/// Leaves the file at the first value.
ArrayHeader read_npy_header(InputFile& file);

/// The file stands at the first value. Only Fortran order needs `memory`.
std::unique_ptr<Reader> open_array(InputFile& file, ArrayHeader header, std::size_t memory = 0);

}  // namespace lowdim::io
