// Reading data files. docs/files.md has the rules.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lowdim/group.hpp"
#include "lowdim/pca/gaps.hpp"
#include "lowdim/progress.hpp"
#include "lowdim/samples.hpp"

namespace lowdim {

/// What becomes of a row that looks like the sum of the others.
enum class Totals { drop, keep };

/// The columns that a model takes.
struct ExpectedColumns {
    Index count = 0;
    std::vector<std::string> names{};   ///< if the file has names too, these are picked, and its others carried
    std::vector<double> fill_values{};  ///< for `Missing::mean`, in place of the file's own means
    bool names_required = true;         ///< if not, a file that has none of the names is taken by position
};

/// A column is given by its name, its number from 1, or "last". What is left unset is worked out from the file.
struct ReadOptions {
    std::optional<std::string> label{};  ///< a column that classifies the rows: it is carried, and is no feature
    std::vector<std::string> drop{};     ///< columns to leave out
    std::vector<std::string> carry{};    ///< more columns to carry, as those of text always are
    std::vector<std::string> feature{};  ///< columns that are features, although they look like ids
    std::optional<Missing> missing{};    ///< by default `mean` if there are expected fill values, and else `error`
    std::optional<ExpectedColumns> expected{};
    std::optional<Dtype> dtype{};           ///< by default f32 if that holds every file's type, else f64
    std::optional<char> delimiter{};        ///< text: between cells; ' ' stands for any run of blanks
    std::optional<char> decimal{};          ///< text: '.' or ','
    std::optional<bool> header{};           ///< text: whether a line of column names comes first
    std::optional<std::string> encoding{};  ///< text: a name that iconv knows; by default UTF-8
    std::optional<bool> quotes{};           ///< text: whether quotes enclose cells, or are text
    std::vector<std::string> na{};          ///< text: more marks for a missing value; "<*" is any that starts with "<"
    std::optional<Totals> totals{};         ///< text: by default a row is dropped if its label and its values agree
    std::optional<std::string> layer{};     ///< of AnnData, "raw" or a key of its obsm; or an array of an .npz file
    std::optional<std::string> genome{};    ///< of Cell Ranger's files
    std::optional<Index> first_index{};     ///< of SVMlight: 0 or 1
    bool transpose = false;                 ///< take each file's columns for rows, before any option above applies
    std::optional<std::size_t> memory{};    ///< the most bytes to hold; a larger table is streamed from disk
    int threads = 0;                        ///< that parse text; 0 for as many as a CPU device has
    ProgressCallback progress{};

    /// A group, each of whose ranks gets a share of the rows: whole files, or ranges of a plain array. The columns,
    /// counts, fill values, warnings and row numbers are those of the whole.
    Group* group = nullptr;

    std::optional<std::string> sheet{};    ///< of a workbook, by name or by number from 1; by default the first
    std::optional<std::string> weights{};  ///< the column of the rows' weights, which is carried
    std::optional<Index> min_cells{};      ///< with `Missing::fit`, rows that have fewer are left out

    /// A file whose last column has a `label` for each row. Rows are matched by name if both files have such a column.
    std::optional<std::filesystem::path> labels{};
};

/// What identifies a row of a table.
struct RowTag {
    Index input_row = 0;  ///< from 1, through all the files, with dropped rows counted
    std::vector<std::string> cells{};
};

/// What a file says that a carried column holds.
enum class CellType { unknown, category, boolean, integer, real };

/// The carried columns of a table, which stay text.
struct RowTags {
    std::vector<std::string> names{};
    std::optional<std::size_t> label{};  ///< its place among them
    std::vector<CellType> types{};       ///< for each, or empty if none is known
    bool rows_dropped = false;
    bool first_names_rows = false;  ///< whether the first of them holds the rows' own names, such as barcodes

    /// Each call gives the next row's tag, which lasts until the call after.
    using Reader = std::function<const RowTag&()>;
    std::function<Reader()> open{};  ///< starts at the first row; unset if there are no names and no dropped rows
};

/// All its values are finite, but for the gaps of `Missing::fit`. Of sparse rows that stay in their file, one that is
/// not is an error of the first sweep.
struct Table {
    Samples values;  ///< which own their memory or their source; bytes and float16 stay as they are stored
    std::vector<std::string> column_names{};  ///< empty if no file has a header
    std::vector<std::string> warnings{};
    std::vector<std::string> notes{};
    RowTags tags{};
    std::vector<Index> row_shape{};     ///< of an array with more than two axes, such as {28, 28}
    std::vector<double> fill_values{};  ///< with `Missing::mean`, one for each column
    Index missing_cells = 0;
    Index incomplete_rows = 0;
    std::vector<Index> column_numbers{};  ///< in the file, from 1
    std::vector<double> weights{};        ///< one for each row, if the options name their column
    bool streamed() const { return !values.may_be_held(); }
    const Samples& samples() const { return values; }
};

/// Reads tables of text, workbooks, Parquet, arrays and sparse matrices, and stacks their rows. Formats are told by
/// content, and the path "-" is standard input.
LOWDIM_API Table read_table(const std::vector<std::filesystem::path>& paths, const ReadOptions& options = {});

/// A sparse copy of rows that are slow to make, such as those of `Steps::apply`. What exceeds the options' `memory` is
/// kept on disk. It heeds their `threads` and `progress` too.
LOWDIM_API Samples cache_sparse(const Samples& samples, const ReadOptions& options = {});

}  // namespace lowdim
