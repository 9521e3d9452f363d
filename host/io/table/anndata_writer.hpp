#pragma once

#include "lowdim/output.hpp"

namespace lowdim::io {

/// Writes an .h5ad file up to its matrix, whose rows are to follow as they lie in memory. Returns the bytes that come
/// after those. Every rank calls it, and the first writes.
std::string start_anndata(OutputFile& file, const std::string& name, Index own_rows, Index columns, Dtype dtype,
                          const WriteOptions& options);

/// Writes all of an .h5ad file whose X is these sparse rows, in three sweeps.
void write_sparse_anndata(OutputFile& file, const std::string& name, const Samples& rows, const WriteOptions& options);

}  // namespace lowdim::io
