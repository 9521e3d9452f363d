// What the binary formats share: a header that gives a type and a shape, and then the values.
#pragma once

#include "io/reader.hpp"

namespace lowdim::io {

struct ArrayHeader {
    std::string type;  ///< the kind and size as NumPy spells them, such as "f4"
    bool swapped = false;
    bool fortran_order = false;
    std::vector<Index> shape{};
};

bool is_readable_type(std::string_view type);

/// The file stands at the first value.
std::unique_ptr<Reader> open_array(InputFile& file, ArrayHeader header);

}  // namespace lowdim::io
