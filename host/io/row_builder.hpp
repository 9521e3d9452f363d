#pragma once

#include <optional>

#include "io/number.hpp"
#include "io/reader.hpp"
#include "io/text_layout.hpp"

namespace lowdim::io {

/// Turns a tokenizer's cells into rows. It holds each back until the next, since the last may be a row of totals.
class RowBuilder {
public:
    RowBuilder(const InputFile& file, const TextLayout& layout, const Places& places, const ReadRequest& request);

    void cell(std::string_view text) {
        const Index column = cells_++;
        if (!text.empty()) width_ = cells_;
        if (column >= layout_.columns) return;
        if (const Index place = places_.features[column]; place != kAbsent) {
            const std::optional<double> value = parse_number(text, layout_.decimal);
            current_.values[place] = value.value_or(NAN);
            if (!value && !word_ && !is_missing(text)) word_ = {column, std::string(text)};
        } else {
            swallows_ |= looks_like_rows(text);
            if (places_.carried[column] != kAbsent) current_.carried[places_.carried[column]] = text;
        }
    }

    void end_record(Index line);

    /// In place of a record's cells and its end.
    void whole_record(Index line, const double* values, const std::string_view* carried);

    /// What follows is a last line with no line break.
    void reach_end() { at_end_ = true; }

    void finish();

private:
    struct Row {
        std::vector<double> values;
        std::vector<std::string> carried;
        Index number = 0;  ///< from 1
        Index line = 0;
    };

    /// What a column that was taken for text turns out to hold.
    struct Tally {
        Index column;
        Index numbers = 0;
        Index words = 0;
        std::string first_word{};  ///< with its line
    };

    bool looks_like_rows(std::string_view text) const;
    void take_row(Index line);
    void check_carried();
    void store_held();
    bool holds_totals() const;
    DataError error_at(const Row& row, Index column, std::string_view problem) const;
    std::string diagnosis(const std::string& word) const;

    const InputFile& file_;
    const TextLayout& layout_;
    const Places& places_;
    const ReadRequest& request_;
    std::vector<Tally> tallies_;
    Row current_;
    Row held_;
    std::vector<double> sums_;  ///< over the rows before the one held
    bool at_end_ = false;
    Index first_empty_ = 0;  ///< the line of the first record of empty cells
    Index empty_rows_ = 0;   ///< since the row that is held
    bool swallows_ = false;  ///< whether a cell of this record looks like rows
    Index swallowing_line_ = 0;
    Index cells_ = 0;
    Index width_ = 0;                                    ///< the cells up to the last that is not empty
    std::optional<std::pair<Index, std::string>> word_;  ///< the record's first in a column of numbers
};

}  // namespace lowdim::io
