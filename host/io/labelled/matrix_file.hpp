// Files that hold a matrix, with any names and labels apart from its values.
#pragma once

#include "io/bytes/input_file.hpp"
#include "io/sparse/budget.hpp"

namespace lowdim::io {

/// Text for each row.
struct RowColumn {
    std::string name;
    std::vector<std::string> cells;
    CellType type = CellType::unknown;
};

struct MatrixFile {
    std::string name;
    Samples rows;  ///< sparse; unless they are `in_place`, they are to be swept once
    bool in_place = false;
    bool is_dense = false;  ///< as the file stores it
    std::vector<std::string> column_names{};
    std::optional<RowColumn> row_names{};
    std::vector<RowColumn> row_columns{};        ///< the others that the options name
    std::vector<std::string> all_row_columns{};  ///< that they could name
    std::optional<std::string> label{};          ///< the one that classifies the rows by default
    std::vector<Index> row_shape{};
    std::vector<std::string> notes{};
    std::vector<std::string> warnings{};
};

/// Swaps the rows and the columns, and their names.
void transpose(MatrixFile& file, const Budget& budget);

bool is_matrix_market(InputFile& file);
MatrixFile read_matrix_market(InputFile& file, const ReadOptions& options, bool transposed);

/// Files that are stacked have their columns counted together.
bool is_svmlight(InputFile& file);
std::vector<MatrixFile> read_svmlight(std::span<InputFile* const> files, const ReadOptions& options);

/// A sparse matrix of SciPy's, or else the one dense array that is meant, to be read as a `.npy` file.
bool is_npz(InputFile& file);
std::variant<MatrixFile, InputFile> open_npz(InputFile& file, const ReadOptions& options,
                                             std::vector<std::string>& notes);

/// AnnData, or Cell Ranger's.
bool is_hdf5(InputFile& file);
MatrixFile read_hdf5(InputFile& file, const ReadOptions& options);

/// Cell Ranger's folder.
MatrixFile read_10x_folder(const std::filesystem::path& folder, const ReadOptions& options);

/// If the matrix lies beside Cell Ranger's lists, it gives the names in those to its rows and columns, as stored.
bool add_10x_names(MatrixFile& file, const std::filesystem::path& matrix);

/// Keeps the columns whose kind is the `wanted` one, if any is.
void keep_features(MatrixFile& file, const std::vector<std::string>& kinds, std::string_view wanted);
inline constexpr std::string_view kGeneExpression = "Gene Expression";

/// The table that these files make, one after another.
Table join_files(std::vector<MatrixFile> files, const ReadOptions& options, Group& group);

}  // namespace lowdim::io
