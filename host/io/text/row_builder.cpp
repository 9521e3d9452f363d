#include "io/text/row_builder.hpp"

#include "core/wording.hpp"
#include "io/bytes/decoder.hpp"
#include "io/text/diagnosis.hpp"
#include "io/text/layout/excerpt.hpp"
#include "io/text/layout/remarks.hpp"
#include "io/text/words.hpp"

namespace lowdim::io {

RowBuilder::RowBuilder(const InputFile& file, const TextLayout& layout, const ReadOptions& options,
                       const ReadRequest& request)
    : file_(file),
      layout_(layout),
      options_(options),
      request_(request),
      current_{std::vector<double>(request.selection.features.size()),
               std::vector<std::string>(request.selection.carried.size())},
      held_(current_),
      sums_(current_.values.size()) {
    const std::vector<Index>& carried = request.selection.carried;
    for (const Index column : request.selection.taken_for_text)
        text_columns_.push_back(
            {column, static_cast<std::size_t>(std::ranges::find(carried, column) - carried.begin())});
}

void RowBuilder::take(const Record& record) {
    if (record.line < (record.width == 0 ? layout_.header_line : layout_.first_line)) return;
    if (record.width > 0 && is_note(record)) {
        if (is_marked(record.cells.front())) {
            ++remarks_;  // a comment may stand anywhere
        } else {
            footer_.push_back(record);
        }
    } else if (record.width == 0 ? !footer_.empty() : is_new_summary(record)) {
        footer_.push_back(record);
    } else if (footer_.empty() && !at_finish_ && is_scattered(record)) {
        footer_.push_back(record);
        footer_is_doubtful_ = true;
    } else {
        release_footer();
        add(record);
    }
}

void RowBuilder::tally(const auto& carried, Index line) {
    for (TextColumn& column : text_columns_) {
        if (column.tally.see(carried[column.place], layout_.notation))
            column.first_word = fmt::format("line {} has {}", line, in_quotes(carried[column.place]));
    }
}

// Nearly all rows go to the store together. The others may be above the data, the first, a total or the last.
void RowBuilder::take(const PlainRun& run) {
    Index begin = 0;
    for (Index row = 0; row < run.values.rows; ++row) {
        if (rows() == 0 || !footer_.empty() || row + 1 == run.values.rows || sums_.mostly_in(run.values.row(row))) {
            store_rows(run, std::exchange(begin, row + 1), row);
            take_line(run, row);
        } else {
            tally(run.carried.row(row), run.first_line + row);
            sums_.add(run.values.row(row));
        }
    }
}

void RowBuilder::store_rows(const PlainRun& run, Index begin, Index end) {
    if (begin == end) return;
    store_held();
    const auto refused = request_.rows.add(run.values.slice_rows(begin, end - begin),
                                           [&](Index i) { return run.carried.row(begin + i); });
    if (refused) {
        throw error_at({{}, {}, rows() + 1 + refused->row, run.first_line + begin + refused->row},
                       request_.selection.features[refused->column], RowStore::why_refused(refused->value));
    }
    current_.number += end - begin;
}

void RowBuilder::take_line(const PlainRun& run, Index row) {
    const Index line = run.first_line + row;
    const std::string_view text = run.lines[row].text;
    if (line < layout_.first_line) return;
    if (!footer_.empty()) release_footer();
    std::ranges::copy(run.values.row(row), current_.values.begin());
    std::ranges::copy(run.carried.row(row), current_.carried.begin());
    start_row(line);
    const auto has_cell = [&](const auto& holds) {
        return std::ranges::any_of(pieces_of(text, std::string{layout_.dialect.delimiter, '\t', '"', '\r', '\n'}),
                                   holds);
    };
    if (!skips_as_summary(has_cell)) hold_row();
}

bool RowBuilder::is_note(const Record& record) {
    const auto is_present = [](double value) { return !std::isnan(value); };
    if (fits(record) && !parse(record) && std::ranges::any_of(current_.values, is_present)) return false;
    if (!footer_.empty() && numbers_in(record) == 0) return true;
    // The end of a file that was cut short must not pass for a note.
    const std::string& first = record.cells.front();
    const bool may_be_cut = at_end_ && !record.stands_apart && !is_prose(first) && !is_marked(first);
    return !may_be_cut && is_remark(record, layout_.kinds, layout_.notation);
}

/// Whether it has no number, and at most half of its cells: a row of gaps, or a piece of a note.
bool RowBuilder::is_scattered(const Record& record) const {
    return record.width > 0 && fits(record) && numbers_in(record) == 0 &&
           2 * std::ranges::count_if(record.cells, std::not_fn(&std::string::empty)) <= layout_.columns;
}

/// Scattered lines at the foot are a note if there are several, and one has a word where numbers belong.
void RowBuilder::settle_doubtful_footer() {
    const auto is_piece = [&](const Record& record) { return record.width == 0 || is_scattered(record); };
    const auto has_word = [&](const Record& record) { return record.width > 0 && parse(record); };
    if (std::ranges::count_if(footer_, [](const Record& record) { return record.width > 0; }) > 1 &&
        std::ranges::all_of(footer_, is_piece) && std::ranges::any_of(footer_, has_word))
        return;
    at_finish_ = true;
    for (const Record& record : std::exchange(footer_, {})) take(record);
}

/// A label that repeats, as a rating of "Average" does, is a category.
bool RowBuilder::is_new_summary(const Record& record) const {
    const auto label = std::ranges::find_if(record.cells, is_summary_label);
    const auto has_label = [&](const Record& other) {
        return std::ranges::find(other.cells, *label) != other.cells.end();
    };
    return label != record.cells.end() && fits(record) && options_.totals != Totals::keep &&
           !categories_.contains(*label) && std::ranges::none_of(footer_, has_label);
}

/// A row follows, so what waited was no footer.
void RowBuilder::release_footer() {
    footer_is_doubtful_ = false;
    for (const Record& record : std::exchange(footer_, {})) add(record);
}

void RowBuilder::add(const Record& record) {
    if (record.width == 0) {
        ++skipped_rows_;
        if (first_empty_ == 0) first_empty_ = record.line;
        return;
    }
    if (!fits(record)) throw ragged(record);
    const std::optional<Index> word = parse(record);
    start_row(record.line);
    if (skips_as_summary([&](const auto& holds) { return std::ranges::any_of(record.cells, holds); })) return;
    const bool may_be_header = current_.number == 1 && layout_.header_line == 0 && !options_.header;
    if (word) throw error_at(current_, *word, why_no_number(record.cells[*word], layout_.notation, may_be_header));
    refuse_swallowed_rows(record);
    if (const auto label = std::ranges::find_if(record.cells, is_summary_label); label != record.cells.end())
        categories_.insert(*label);
    hold_row();
}

/// Sets the current row from a record that fits. Returns the first column of numbers in which it has a word.
std::optional<Index> RowBuilder::parse(const Record& record) {
    const Selection& selection = request_.selection;
    std::optional<Index> word;
    for (std::size_t k = 0; k < selection.features.size(); ++k) {
        const std::string& cell = record.cells[selection.features[k]];
        const std::optional<double> value = layout_.notation.number(cell);
        current_.values[k] = value.value_or(NAN);
        if (!value && !word && !layout_.notation.is_missing(cell)) word = selection.features[k];
    }
    for (std::size_t k = 0; k < selection.carried.size(); ++k) current_.carried[k] = record.cells[selection.carried[k]];
    return word;
}

void RowBuilder::start_row(Index line) {
    ++current_.number;
    current_.line = line;
}

/// A row is left out if it is labelled as a total and holds the sums above it. A first row with that label can be
/// checked only at the end. `has_cell(test)` says whether any of its cells passes a test.
bool RowBuilder::skips_as_summary(const auto& has_cell) {
    const bool is_first = current_.number == 1;
    if (options_.totals == Totals::keep || !(is_first || sums_.mostly_in(current_.values)) || !has_cell(is_total_label))
        return false;
    if (is_first && options_.totals != Totals::drop) {
        top_total_ = current_.values;
        return false;
    }
    sums_.end_section();
    summary_row_ = current_.number;
    leave_out(current_.line);
    return true;
}

void RowBuilder::leave_out(Index line) {
    summary_lines_.push_back(line);
    ++skipped_rows_;
}

void RowBuilder::hold_row() {
    store_held();
    for (std::size_t k = 0; k < current_.carried.size(); ++k) {
        if (!is_utf8(current_.carried[k])) throw error_at(current_, request_.selection.carried[k], kNotUtf8);
    }
    tally(current_.carried, current_.line);
    sums_.add(current_.values);
    current_.values.swap(held_.values);
    current_.carried.swap(held_.carried);
    held_.number = current_.number;
    held_.line = current_.line;
    holds_row_ = true;
}

void RowBuilder::store_held() {
    if (std::exchange(holds_row_, false)) {
        if (const auto place = request_.rows.add(held_.values, held_.carried))
            throw error_at(held_, request_.selection.features[*place], RowStore::why_refused(held_.values[*place]));
    }
    request_.rows.skip(std::exchange(skipped_rows_, 0));
}

/// A row that only may be a total is a question. It is none for a model's new rows, where one more changes no other's
/// result.
bool RowBuilder::drops(Index line, const std::string& why) const {
    if (options_.totals || options_.expected) return options_.totals == Totals::drop;
    throw file_.error("line {} {}, so it may be no data; set `totals` to drop or keep", line, why);
}

/// The summaries at the foot go if a total among them, or right above, holds the sums.
void RowBuilder::settle_footer() {
    std::vector<Record> summaries;
    bool is_certain = summary_row_ == rows();
    bool is_likely = false;
    for (Record& record : std::exchange(footer_, {})) {
        if (!fits(record) || numbers_in(record) == 0 || std::ranges::none_of(record.cells, is_summary_label)) {
            remarks_ += record.width > 0 ? 1 : 0;
            continue;
        }
        parse(record);
        const auto is_telling = [](const std::string& cell) {
            return is_among(lowercase(cell), "total totals sum mean average");
        };
        const bool is_total = std::ranges::any_of(record.cells, is_total_label);
        is_certain |= is_total && sums_.mostly_in(current_.values);
        is_likely |= rows() >= 2 && (!summaries.empty() || std::ranges::any_of(record.cells, is_telling));
        summaries.push_back(std::move(record));
    }
    if (summaries.empty()) return settle_last_row();
    const std::string label = in_quotes(*std::ranges::find_if(summaries.front().cells, is_summary_label));
    const bool are_dropped = is_certain || (is_likely && drops(summaries.front().line, "is labelled " + label));
    for (const Record& record : summaries) are_dropped ? leave_out(record.line) : add(record);
}

void RowBuilder::settle_last_row() {
    if (!holds_row_ || summary_row_ > held_.number || !sums_.were_in(held_.values)) return;
    if (!drops(held_.line, "is the last row and holds the sums of the others")) return;
    holds_row_ = false;
    leave_out(held_.line);
}

void RowBuilder::finish() {
    if (footer_is_doubtful_) settle_doubtful_footer();
    settle_footer();
    if (sums_.were_in(top_total_))
        drops(layout_.first_line, "is labelled as a total and holds the sums of the rows below it");
    for (const TextColumn& text : text_columns_) {
        if (!text.tally.is_numeric()) continue;
        throw file_.error(
            "column {} holds numbers, but {}; if that marks a missing value give it to `na`, or else leave the column "
            "out with `carry` or `drop`",
            describe_column(layout_.names, text.column),
            text.first_word.empty() ? "another file has text in it" : text.first_word);
    }
    if (const Index promised = layout_.promised_rows.value_or(rows()); promised != rows()) {
        throw file_.error(
            "a line above the data gives {}, but there are {}: the file is truncated, or that is a ragged row",
            counted(promised, "row"), rows());
    }
    store_held();
    report();
}

void RowBuilder::report() const {
    const auto note = [&](const std::string& text) { request_.notes.push_back(file_.name() + ": " + text); };
    if (layout_.lines_skipped > 0) {
        note(fmt::format("skipped {} of text above the data, which starts on line {}{}",
                         counted(layout_.lines_skipped, "line"), layout_.first_line,
                         layout_.header_line > 0 ? fmt::format("; the header is line {}", layout_.header_line) : ""));
    }
    if (layout_.header_line > 0 && std::ranges::any_of(layout_.names, is_number))
        note(fmt::format("line {} has numbers, and is read as the header", layout_.header_line));
    if (first_empty_ > 0)
        note(fmt::format("skipped rows whose cells are all empty, the first on line {}", first_empty_));
    if (remarks_ > 0)
        note(fmt::format("skipped {} of comments and notes below line {}", counted(remarks_, "line"),
                         layout_.first_line));
    if (!summary_lines_.empty()) {
        request_.warnings.push_back(
            fmt::format("{}: left out as totals of the other rows: {}; `totals` keep reads them as data", file_.name(),
                        list_first("line", summary_lines_.size(),
                                   [&](std::size_t i) { return std::to_string(summary_lines_[i]); })));
    }
}

/// A cell of several lines, each with a row's delimiters and a number, is what a stray quote would make of some rows.
void RowBuilder::refuse_swallowed_rows(const Record& record) const {
    if (options_.quotes || record.quotes == 0) return;
    const std::string separators =
        layout_.dialect.delimiter == ' ' ? " \r\n" : std::string{layout_.dialect.delimiter, '\r', '\n'};
    for (const std::string& cell : record.cells) {
        const Index breaks = std::ranges::count(cell, layout_.dialect.line_end);
        if (breaks == 0 || std::ranges::count(cell, layout_.dialect.delimiter) < breaks * (layout_.columns - 1) ||
            std::ranges::none_of(pieces_of(cell, separators), is_number))
            continue;
        throw file_.error(
            "a quoted cell on line {} runs over what look like rows; set `quotes` to no if its quote is text, or else "
            "to yes",
            record.line);
    }
}

DataError RowBuilder::ragged(const Record& record) const {
    return file_.error("ragged rows: row {} (line {}) has {}, but the table has {} columns{}", current_.number + 1,
                       record.line, counted(record.width, "cell"), layout_.columns,
                       record.quotes % 2 == 1 || (record.quotes > 0 && layout_.dialect.delimiter == ' ')
                           ? "; `quotes` sets whether quotes enclose cells"
                       : record.width < layout_.columns && at_end_ ? "; is the file truncated?"
                                                                   : "");
}

DataError RowBuilder::error_at(const Row& row, Index column, std::string_view problem) const {
    return file_.error_in(row.number, column + 1, " (line {}{}): {}", row.line,
                          layout_.names.empty() ? "" : ", " + in_quotes(layout_.names[column]), problem);
}

}  // namespace lowdim::io
