// The safetensors format: the header's length in 8 little-endian bytes, a JSON header, and then the tensors' values end
// to end. Only float32 and float64 tensors of up to two axes are handled.
#pragma once

#include "io/bytes/byte_source.hpp"
#include "lowdim/model.hpp"

namespace lowdim::io {

void write_safetensors(const ByteSink& sink, ModelContents contents);

/// Calls `accept` on the fields before it reads any tensor, and stops if that returns false. Memory is taken only as
/// bytes arrive, so a header that lies allocates nothing. It throws `DataError`, with no name for the source.
ModelContents read_safetensors(const ByteSource& source, const std::function<bool(const ModelContents&)>& accept);

}  // namespace lowdim::io
