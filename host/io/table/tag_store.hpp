#pragma once

#include "io/bytes/spool.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

/// A tag is stored as its row's number, and then each cell after its length.
template <class Text>
void store_tag(Spool& spool, Index input_row, std::span<const Text> cells);

RowTags::Reader read_tags(std::shared_ptr<const Spool> spool, std::size_t cells, Index rows_before);

}  // namespace lowdim::io
