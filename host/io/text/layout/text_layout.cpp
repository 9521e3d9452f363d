#include "io/text/layout/text_layout.hpp"

#include <algorithm>

#include "io/bytes/decoder.hpp"
#include "io/text/diagnosis.hpp"
#include "io/text/layout/column_kinds.hpp"
#include "io/text/layout/dialect.hpp"
#include "io/text/layout/numeric_header.hpp"
#include "io/text/layout/orange.hpp"
#include "io/text/layout/remarks.hpp"
#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

/// Parts an excerpt into the lines above the header, the header, the lines below it, and the data.
class LayoutFinder {
public:
    LayoutFinder(const InputFile& file, const Excerpt& excerpt, const Notation& notation)
        : file_(file),
          excerpt_(excerpt),
          notation_(notation),
          top_(excerpt.records.data()),
          rows_(excerpt.rows),
          kinds_(find_text_columns(rows_, excerpt.width, notation, false)) {
        const auto whole = std::ranges::find_if(rows_, [&](const Record* row) { return is_whole_row(*row); });
        data_ = whole != rows_.end() ? *whole : rows_.front();
        std::vector<Index> widths;
        for (const Record* row : rows_) widths.push_back(row->width);
        std::ranges::sort(widths);
        usual_width_ = std::min(widths[widths.size() * 3 / 4], excerpt.width);
    }

    TextLayout find(const ReadOptions& options, bool whole_file) {
        const std::optional<bool> has_header = options.header;
        TextLayout layout{excerpt_.dialect, notation_};
        header_ = find_header(has_header == true);
        refuse_table_above();
        if (header_ != nullptr && has_header == false) data_ = std::exchange(header_, nullptr);
        const Records declarations = header_ != nullptr ? orange_lines({header_ + 1, data_}) : Records();
        find_first_row(header_ != nullptr ? header_ + 1 + declarations.size() : top_, layout);
        if (header_ == nullptr && has_header != false) find_other_header(has_header || has_models_names(options));
        if (header_ != nullptr && has_second_level()) take_first_row();

        if (header_ != nullptr) layout.names = names();
        layout.columns = std::max(excerpt_.width, std::ssize(layout.names));
        layout.kinds = find_text_columns(rows_, layout.columns, notation_, whole_file);
        if (options.missing == Missing::fit && !options.expected) keep_empty_columns(layout);
        if (header_ != nullptr && excerpt_.fits(*header_) && header_->width >= usual_width_)  // notes beside the table
            std::fill(layout.kinds.begin() + header_->width, layout.kinds.end(), ColumnKind::text);
        find_id_columns(rows_, layout.names, notation_, layout.kinds);
        mark_declared_columns(declarations, layout.names, layout.kinds);
        layout.first_line = data_->line;
        layout.header_line = header_ != nullptr ? header_->line : 0;
        layout.lines_skipped = data_ - top_ - (header_ != nullptr ? 1 : 0);
        return layout;
    }

private:
    /// A fit with gaps is to name an empty column, and not to pass over it. One with no name only parts two others.
    void keep_empty_columns(TextLayout& layout) const {
        const std::vector<ColumnKind> kinds = find_text_columns(rows_, layout.columns, notation_, false);
        for (Index j = 0; j < layout.columns; ++j) {
            if (layout.names.empty() || !layout.names[j].empty()) layout.kinds[j] = kinds[j];
        }
    }

    bool has_blanks() const { return excerpt_.dialect.delimiter == ' '; }

    /// The columns of numbers in which `record` has text for which `holds` is true.
    Index count_cells(const Record& record, const auto& holds) const {
        Index count = 0;
        for (Index j = 0; j < std::min(record.width, excerpt_.width); ++j)
            count += kinds_[j] == ColumnKind::number && !record.cells[j].empty() && holds(record.cells[j]) ? 1 : 0;
        return count;
    }
    bool is_value(const std::string& cell) const { return looks_numeric(cell) || notation_.is_missing(cell); }
    Index values_in(const Record& record) const {
        return count_cells(record, [&](const auto& cell) { return is_value(cell); });
    }
    Index words_in(const Record& record) const {
        return count_cells(record, [&](const auto& cell) { return !is_value(cell); });
    }
    bool is_whole_row(const Record& record) const { return excerpt_.fits(record) && words_in(record) == 0; }

    /// Whether it spans the table, and has words over most columns of numbers and no number over any.
    bool could_name(const Record& record) const {
        const bool spans = record.width >= (excerpt_.fits(record) ? usual_width_ : excerpt_.width) &&
                           record.width <= std::ssize(data_->cells);
        const auto is_numeric = [](const std::string& cell) { return is_number(cell) || is_limit(cell); };
        const auto is_name = [&](const std::string& cell) {
            const bool is_rule = cell.find_first_not_of("-:=") == std::string::npos;
            return !is_rule && !notation_.is_missing(cell) && (!looks_numeric(cell) || cell.back() == '%');
        };
        const Index names = count_cells(record, is_name);
        return spans && count_cells(record, is_numeric) == 0 &&
               2 * names >= std::max<Index>(values_in(record) + words_in(record) - names, 1) &&
               !is_comment(record.cells.front());
    }

    /// The line with the most names, of those that could name the columns. Among equals it is the first after the
    /// last empty line, since units follow it and titles stand apart.
    const Record* find_header(bool is_told) const {
        const auto names = [](const Record& record) {
            return std::ranges::count_if(record.cells, std::not_fn(&std::string::empty));
        };
        const Record* header = nullptr;
        for (const Record& record : Records(top_, data_)) {
            if (!could_name(record) || (header != nullptr && is_orange_types(record))) continue;
            const bool follows_title = header != nullptr && (record.stands_apart || is_prose(header->cells.front()));
            if (header == nullptr || names(record) > names(*header) - (follows_title ? 1 : 0)) header = &record;
        }
        const bool is_title = header == nullptr || (has_blanks() && header + 1 < data_);
        return is_title && has_row_names_header(is_told) ? data_ - 1 : header;
    }

    /// R leaves the column of row names out of its header. They are words, are quoted, or rise from row to row.
    bool has_row_names_header(bool is_told) const {
        if (data_ == top_) return false;
        const Record& above = *(data_ - 1);
        if (above.width + 1 != excerpt_.width || numbers_in(above) > (above.quotes > 0 ? above.width : 0) ||
            is_marked(above.cells.front()) || (above.width == 1 && above.quotes == 0) || is_prose(above.cells.front()))
            return false;
        const auto name = [&](const Record* row) { return notation_.number(row->cells.front()).value_or(NAN); };
        const auto falls = [&](const Record* a, const Record* b) {
            return name(a) >= name(b) || name(a) > std::floor(name(a));
        };
        const auto from = std::ranges::find(rows_, data_);
        return (is_told && !has_blanks()) || kinds_.front() == ColumnKind::text ||
               (data_->quotes > 0 && above.quotes > 0) ||
               ((!has_blanks() || name(data_) <= 1) && std::adjacent_find(from, rows_.end(), falls) == rows_.end());
    }

    /// Titles may hold numbers, but not a header of their own with rows of numbers under it.
    void refuse_table_above() const {
        const auto is_row_of = [](const Record& header, const Record& record) {
            return record.width == header.width && numbers_in(record) >= 2 && !is_marked(record.cells.front());
        };
        for (const Record* names = top_; header_ != nullptr && names + 2 < header_; ++names) {
            if (numbers_in(*names) == 0 && is_row_of(*names, names[1]) && is_row_of(*names, names[2])) {
                throw file_.error("there are two tables, on line {} and on line {}; save the one to read by itself",
                                  names->line, header_->line);
            }
        }
    }

    /// A line of units has words where the rows have numbers. So has a row of failures, but it shares a cell with the
    /// rows below it, or is numbered as they are.
    bool is_units_line(const Record& record) const {
        if (header_ == nullptr || words_in(record) == 0 || count_cells(record, is_number) > 0) return false;
        for (Index j = 0; j < std::min(record.width, excerpt_.width); ++j) {
            const std::string& cell = record.cells[j];
            const auto is_same = [&](const Record* row) { return row > &record && row->cells[j] == cell; };
            const bool is_numbered = kinds_[j] == ColumnKind::text && has_digit(cell) && has_digit(data_->cells[j]);
            if (is_limit(cell) || is_non_detect(cell) || is_numbered ||
                (!is_value(cell) && std::ranges::any_of(rows_, is_same)))
                return false;
        }
        return true;
    }

    /// The rows that a line such as word2vec's "40000 300" gives, if it has the table's width after them.
    std::optional<Index> rows_given_by(const Record& record) const {
        const auto count = [&](Index j) { return notation_.number(record.cells[j]).value_or(0); };
        if (record.width != 2 || excerpt_.fits(record) || !is_number(record.cells[0]) || count(0) < 1 ||
            count(0) > 1e18)
            return std::nullopt;
        const auto numeric = static_cast<double>(std::ranges::count(kinds_, ColumnKind::number));
        return count(1) == numeric ? std::optional(static_cast<Index>(count(0))) : std::nullopt;
    }

    /// "# made in, 2024" has the shape of a row, but is none unless it has fractions or rows start so too.
    bool is_only_comment(const Record& record) const {
        const auto is_alike = [](const Record* row) {
            return is_comment(row->cells.front()) && row->cells.front().size() > 6;
        };
        const auto has_fraction = [&](const std::string& cell) {
            return cell.find(notation_.decimal) != std::string::npos && is_number(cell);
        };
        const bool is_labelled_row = kinds_.front() == ColumnKind::text && count_cells(record, has_fraction) > 0;
        return is_alike(&record) && !is_labelled_row && std::ranges::none_of(rows_, is_alike);
    }

    /// Whether a line above the first whole row is one too, if only with a fault.
    bool is_row(const Record& record) const {
        if (header_ == nullptr && values_in(record) == 0) return false;
        return is_whole_row(record) || (!is_units_line(record) && !is_remark(record, kinds_, notation_));
    }

    /// Moves the data's start up to the first row from `start` on.
    void find_first_row(const Record* start, TextLayout& layout) {
        for (const Record& record : Records(std::min(start, data_), data_)) {
            if (is_only_comment(record)) continue;
            if (const std::optional<Index> rows = rows_given_by(record)) {
                if (kinds_.front() != ColumnKind::text) layout.promised_rows = rows;
            } else if (is_row(record)) {
                data_ = &record;
                break;
            }
        }
        if (rows_.back() >= data_) std::erase_if(rows_, [&](const Record* row) { return row < data_; });
    }

    const Record* take_first_row() {
        std::erase(rows_, data_);
        if (rows_.empty()) throw file_.error("the data is empty: there is only a header");
        return data_++;
    }

    /// Whether the first row spells the names that a model was fitted under.
    bool has_models_names(const ReadOptions& options) const {
        return options.expected && !options.expected->names.empty() &&
               std::ranges::count(find_names(options.expected->names, data_->cells), kAbsent) == 0;
    }

    /// pandas writes each level of its columns' names on a line, and repeats those of the first.
    bool has_second_level() const {
        const auto names = std::span(header_->cells).first(header_->width);
        return data_ == header_ + 1 && data_ == rows_.front() && !names.back().empty() &&
               std::ranges::adjacent_find(names) != names.end() &&
               is_numeric_header(file_, *data_, {rows_.begin() + 1, rows_.end()}, notation_);
    }

    /// Where no line of words names the columns, the first row may, or a comment as NumPy writes it.
    void find_other_header(bool is_told) {
        const std::vector<const Record*> below(std::ranges::upper_bound(rows_, data_), rows_.end());
        const Record* comment = data_ > top_ && is_marked(data_[-1].cells.front()) ? data_ - 1 : nullptr;
        const Index marks = comment != nullptr && has_blanks() && comment->cells.front().size() == 1 ? 1 : 0;
        const bool comment_names = comment != nullptr && numbers_in(*comment) < comment->width - marks &&
                                   comment->width == excerpt_.width + marks;
        if (is_told ? !comment_names : excerpt_.fits(*data_) && is_numeric_header(file_, *data_, below, notation_)) {
            header_ = take_first_row();
        } else if (comment_names) {
            header_ = comment;
        } else if (data_ > top_ && !has_blanks() && data_[-1].width > 1 && numbers_in(data_[-1]) == 0 &&
                   !is_prose(data_[-1].cells.front()) && comment == nullptr && !data_->stands_apart) {
            throw file_.error("ragged rows: the header on line {} has {} cells, but line {} has {}{}", data_[-1].line,
                              data_[-1].width, data_->line, excerpt_.width,
                              data_[-1].width + 1 == excerpt_.width
                                  ? "; if the first column holds R's row names, set `header` to yes"
                                  : "");
        }
    }

    std::vector<std::string> names() const {
        if (!std::ranges::all_of(header_->cells, is_utf8)) throw file_.error("line {}: {}", header_->line, kNotUtf8);
        std::vector<std::string> names(header_->cells.begin(), header_->cells.begin() + header_->width);
        if (header_->width > excerpt_.width && has_blanks()) names.erase(names.begin());  // a comment's mark
        if (names.front().starts_with("# ")) names.front().erase(0, 2);
        if (header_->width + 1 == excerpt_.width && std::ssize(header_->cells) < excerpt_.width)
            names.emplace(names.begin());
        names.resize(std::max(std::ssize(names), excerpt_.width));
        for (std::string& name : names) {
            name.erase(name.find_last_not_of(' ') + 1);
            name.erase(0, name.find_first_not_of(' '));
        }
        return names;
    }

    const InputFile& file_;
    const Excerpt& excerpt_;
    const Notation& notation_;
    const Record* top_;
    const Record* header_ = nullptr;
    const Record* data_ = nullptr;  ///< its first line
    std::vector<const Record*> rows_;
    std::vector<ColumnKind> kinds_;  ///< numbers or text
    Index usual_width_ = 0;          ///< beyond which three rows in four have only empty cells
};

}  // namespace

TextLayout find_layout(InputFile& file, const ReadOptions& options) {
    const Sample sample(file, options);
    const Excerpt excerpt = cut_sample(file, sample, options);
    if (excerpt.rows.empty()) {
        throw file.error(
            "the data is empty{}{}", excerpt.records.empty() ? "" : ": no line holds a number",
            excerpt.ends_in_quote ? ", or a quote is never closed; if quotes are text, set `quotes` to no" : "");
    }
    const Notation notation = find_notation(file, excerpt, options);
    return LayoutFinder(file, excerpt, notation).find(options, sample.whole_file);
}

}  // namespace lowdim::io
