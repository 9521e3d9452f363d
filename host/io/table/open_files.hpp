#pragma once

#include "io/labelled/matrix_file.hpp"

namespace lowdim::io {

/// A file whose format is known: a table or an array whose rows are still to be read, or a matrix with labels.
using OpenFile = std::variant<MatrixFile, InputFile>;

/// Tells each file's format by its content. `transpose` is not yet applied.
std::vector<OpenFile> open_files(const std::vector<std::filesystem::path>& paths, const ReadOptions& options,
                                 const Group& group, std::vector<std::string>& notes);

}  // namespace lowdim::io
