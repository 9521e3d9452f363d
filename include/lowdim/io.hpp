#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "lowdim/matrix.hpp"
#include "lowdim/progress.hpp"

namespace lowdim {

/// A column is given by its name, its number from 1, or "last". What is left unset is worked out from the file.
struct ReadOptions {
    std::optional<std::string> label{};  ///< a column that names or classifies the rows, and is no feature
    std::vector<std::string> drop{};     ///< columns to leave out
    std::optional<Dtype> dtype{};        ///< by default f64 if any file is text or float64, else f32
    std::optional<char> delimiter{};     ///< text: between cells; ' ' stands for any run of blanks
    std::optional<char> decimal{};       ///< text: '.' or ','
    std::optional<bool> header{};        ///< text: whether a line of column names comes first
    ProgressCallback progress{};
};

struct Table {
    AnyMatrix values;                       ///< all finite
    std::vector<std::string> column_names;  ///< empty if no file has a header
    std::vector<std::string> warnings;
};

/// Reads `.npy`, IDX and numeric text files, gzipped or not, and stacks their rows. Formats are told by content.
LOWDIM_API Table read_table(const std::vector<std::filesystem::path>& paths, const ReadOptions& options = {});

/// Throws `InvalidArgument` unless the path ends in `.npy` or `.csv`, so that a caller can know before the work.
LOWDIM_API void check_matrix_path(const std::filesystem::path& path);

/// Writes a host matrix as `.npy` or `.csv`, by the path's extension. The file appears whole or not at all.
LOWDIM_API void write_matrix(const std::filesystem::path& path, MatrixView<const float> matrix);
LOWDIM_API void write_matrix(const std::filesystem::path& path, MatrixView<const double> matrix);

}  // namespace lowdim
