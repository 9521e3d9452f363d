#pragma once

#include <optional>
#include <set>

#include "io/table/reader.hpp"
#include "io/text/layout/column_kinds.hpp"
#include "io/text/layout/text_layout.hpp"
#include "io/text/plain_lines.hpp"
#include "io/text/totals.hpp"

namespace lowdim::io {

/// Turns a table's records into rows. What may be a note or a total waits until the next row, or the end, shows what it
/// is.
class RowBuilder {
public:
    RowBuilder(const InputFile& file, const TextLayout& layout, const ReadOptions& options, const ReadRequest& request);

    void take(const Record& record);

    void take(const PlainRun& run);

    /// What follows is a last line with no line break.
    void reach_end() { at_end_ = true; }

    void finish();

    Index rows() const { return current_.number; }

private:
    struct Row {
        std::vector<double> values;
        std::vector<std::string> carried;
        Index number = 0;  ///< from 1
        Index line = 0;
    };

    /// What a column that was taken for text turns out to hold.
    struct TextColumn {
        Index column;
        std::size_t place;  ///< among the carried
        Tally tally{};
        std::string first_word{};  ///< with its line
    };

    bool fits(const Record& record) const { return record.fits(layout_.columns); }
    void take_line(const PlainRun& run, Index row);
    void store_rows(const PlainRun& run, Index begin, Index end);
    void tally(const auto& carried, Index line);
    bool is_note(const Record& record);
    bool is_new_summary(const Record& record) const;
    bool is_scattered(const Record& record) const;
    void settle_doubtful_footer();
    void release_footer();
    void add(const Record& record);
    std::optional<Index> parse(const Record& record);
    void start_row(Index line);
    bool skips_as_summary(const auto& has_cell);
    void hold_row();
    void store_held();
    bool drops(Index line, const std::string& why) const;
    void leave_out(Index line);
    void settle_footer();
    void settle_last_row();
    void report() const;
    void refuse_swallowed_rows(const Record& record) const;
    DataError ragged(const Record& record) const;
    DataError error_at(const Row& row, Index column, std::string_view problem) const;

    const InputFile& file_;
    const TextLayout& layout_;
    const ReadOptions& options_;
    const ReadRequest& request_;
    std::vector<TextColumn> text_columns_;
    Row current_;
    Row held_;
    bool holds_row_ = false;
    ColumnSums sums_;  ///< of the rows so far, with the one held
    bool at_end_ = false;
    Index skipped_rows_ = 0;           ///< since the row that is held
    std::vector<Record> footer_;       ///< the notes and summaries since the last row
    bool footer_is_doubtful_ = false;  ///< whether its first line may be a row
    bool at_finish_ = false;
    std::set<std::string> categories_;  ///< the labels of summaries that turned out to be rows
    std::vector<double> top_total_;     ///< the first row, if it is labelled as a total
    std::vector<Index> summary_lines_;
    Index summary_row_ = -1;  ///< the number of the last
    Index first_empty_ = 0;   ///< the line of the first record of empty cells
    Index remarks_ = 0;
};

}  // namespace lowdim::io
