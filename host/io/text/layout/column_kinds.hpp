// What a text table's columns hold: numbers, text, or numbers that only identify the rows.
#pragma once

#include <string>
#include <vector>

#include "io/table/columns.hpp"
#include "io/text/number.hpp"
#include "io/text/tokenizer.hpp"

namespace lowdim::io {

/// Counts the cells of a column, to tell numbers with some words among them from text.
class Tally {
public:
    /// Returns whether it is the first word.
    bool see(std::string_view cell, const Notation& notation);

    /// Whether numbers are most of the cells, or at least as varied as the words, which then only stand in for some.
    bool is_numeric() const;

    bool is_blank() const { return numbers_.count + words_.count == 0; }

private:
    struct Cells {
        static constexpr std::size_t kMostKept = 6;

        Index count = 0;
        std::vector<std::string> distinct;
    };

    Cells numbers_;
    Cells words_;
};

/// Whether each of the `columns` of these rows is of numbers or of text. One that is blank is text if they are all the
/// rows.
std::vector<ColumnKind> find_text_columns(const std::vector<const Record*>& rows, Index columns,
                                          const Notation& notation, bool all_rows);

/// Marks the columns of numbers that are ids, or may be, by their names and their values.
void find_id_columns(const std::vector<const Record*>& rows, const std::vector<std::string>& names,
                     const Notation& notation, std::vector<ColumnKind>& kinds);

/// Whether programs give this name to a column that identifies the rows.
bool is_name_of_id(std::string_view name);

}  // namespace lowdim::io
