// Which of a file's columns are features, which are carried as text, and which are left out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/text/number.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

/// Where stacked files differ, the later of these holds.
enum class ColumnKind : char {
    text,
    number,
    maybe_id,  ///< whole numbers that look like ids, and could be a feature
    id,
    declared,  ///< by the file itself, to be no feature
};

inline bool holds_numbers(ColumnKind kind) { return kind == ColumnKind::number || kind == ColumnKind::maybe_id; }

/// What the start of a file says of it.
struct Schema {
    Index columns = 0;
    std::vector<std::string> names{};  ///< empty with no header
    std::vector<ColumnKind> kinds{};   ///< for each column, or empty if all are numbers
    Dtype dtype = Dtype::f64;          ///< what its values are computed in by default
    std::optional<Element> element{};  ///< set if samples can hold them as they are stored
    std::vector<Index> row_shape{};
    std::optional<Index> rows_in_place{};  ///< set if any row can be read again from where it lies
    Notation notation{};                   ///< of the numbers in its carried cells
    std::vector<CellType> types{};         ///< for each column, or empty if none is known
};

struct Selection {
    std::vector<Index> features;
    std::vector<Index> carried{};
    std::vector<Index> taken_for_text{};  ///< those of the carried that nothing but their first cells put there
    std::optional<std::size_t> label{};   ///< its place among the carried
};

/// Where each of a file's columns goes in a row, or `kAbsent`.
struct Places {
    Places(const Selection& selection, Index columns);

    std::vector<Index> features;
    std::vector<Index> carried;
    std::size_t feature_count;
    std::size_t carried_count;
};

/// The column that an option names. Throws `InvalidArgument` unless there is just one.
Index find_column(const Schema& schema, std::string_view option, const std::string& column);

Selection select_columns(const Schema& schema, const ReadOptions& options, std::vector<std::string>& notes);

/// Gives the table its columns' names and numbers.
void name_features(const Schema& schema, const Selection& selection, Table& table);

/// A selection, moved to a file that has the schema's column j at `places[j]`.
Selection moved(Selection selection, const std::vector<Index>& places);

inline constexpr Index kAbsent = -1;

/// Where each of `wanted` is among `names`, or `kAbsent`. Names that repeat are paired in their order.
std::vector<Index> find_names(const std::vector<std::string>& wanted, const std::vector<std::string>& names);

}  // namespace lowdim::io
