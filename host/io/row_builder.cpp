#include "io/row_builder.hpp"

#include "backend/wording.hpp"
#include "io/decoder.hpp"
#include "io/remarks.hpp"
#include "io/words.hpp"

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
    if (record.width == 0 && record.line > layout_.header_line && !note_) {
        ++skipped_rows_;
        if (first_empty_ == 0) first_empty_ = record.line;
    }
    if (record.width == 0 || record.line < layout_.first_line) return;
    const bool fits = std::ssize(record.cells) >= layout_.columns && record.width <= layout_.columns;
    const std::optional<Index> word = fits ? parse(record) : std::nullopt;
    const bool has_number =
        fits && !std::ranges::all_of(current_.values, [](double value) { return std::isnan(value); });
    const std::string& first = record.cells.front();

    // The end of a file that was cut short must not pass for a note.
    const bool may_be_cut = at_end_ && !note_ && !record.stands_apart && !is_prose(first) && !is_marked(first);
    const bool continues_note = note_ && numbers_in(record) == 0;
    if ((word || !has_number) && !may_be_cut &&
        (continues_note || is_remark(record, layout_.kinds, layout_.notation))) {
        if (!note_ && !is_marked(first)) note_ = fault_in(record, word);
        ++remarks_;
        return;
    }
    if (!fits) throw note_.value_or(fault_in(record, word));
    start_row(record.line);
    if (skips_as_summary([&](const auto& holds) { return std::ranges::any_of(record.cells, holds); })) return;
    if (word) throw error_at(current_, *word, diagnosis(record.cells[*word]));
    refuse_swallowed_rows(record);
    hold_row();
}

void RowBuilder::take(Index line, std::string_view text, const double* values, const std::string_view* carried) {
    if (line < layout_.first_line) return;
    std::copy_n(values, current_.values.size(), current_.values.begin());
    std::copy_n(carried, current_.carried.size(), current_.carried.begin());
    start_row(line);
    const auto has_cell = [&](const auto& holds) {
        return std::ranges::any_of(pieces_of(text, std::string{layout_.dialect.delimiter, '\t', '"', '\r', '\n'}),
                                   holds);
    };
    if (!skips_as_summary(has_cell)) hold_row();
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
    if (note_) throw DataError(*note_);
    ++current_.number;
    current_.line = line;
}

/// A row is left out if it is labelled as a total and holds the sums, or is labelled as a statistic right below one
/// that is left out. `has_cell(test)` says whether any of its cells passes a test.
bool RowBuilder::skips_as_summary(const auto& has_cell) {
    if (options_.totals == Totals::keep) return false;
    const bool follows_summary = summary_row_ + 1 == current_.number;
    if (!(sums_.mostly_in(current_.values) && has_cell(is_total_label)) &&
        !(follows_summary && has_cell(is_statistic_label)))
        return false;
    sums_.end_section();
    summary_lines_.push_back(current_.line);
    summary_row_ = current_.number;
    ++skipped_rows_;
    return true;
}

void RowBuilder::hold_row() {
    store_held();
    for (std::size_t k = 0; k < current_.carried.size(); ++k) {
        if (!is_utf8(current_.carried[k])) throw error_at(current_, request_.selection.carried[k], kNotUtf8);
    }
    for (TextColumn& column : text_columns_) {
        const std::string& text = current_.carried[column.place];
        if (column.tally.see(text, layout_.notation))
            column.first_word = fmt::format("line {} has {}", current_.line, in_quotes(text));
    }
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

/// A last row that has a total's label or its sums, but not both, is a question. It is none for a model's new rows,
/// where one more changes no other's result.
void RowBuilder::settle_last_row() {
    if (!holds_row_ || options_.totals == Totals::keep || summary_row_ > held_.number) return;
    const auto is_label = [](const std::string& cell) {
        return is_total_label(cell) || is_among(lowercase(cell), "mean average");
    };
    const auto label = std::ranges::find_if(held_.carried, is_label);
    const bool is_sum = sums_.wholly_in(held_.values);
    if (!is_sum && (label == held_.carried.end() || held_.number < 3)) return;
    if (options_.totals == Totals::drop) {
        summary_lines_.push_back(held_.line);
        holds_row_ = false;
        ++skipped_rows_;
    } else if (!options_.expected) {
        throw file_.error("the last row (line {}) {}, so it may be no data; set `totals` to drop or keep", held_.line,
                          is_sum ? "holds the sums of the others" : "is labelled " + in_quotes(*label));
    }
}

void RowBuilder::finish() {
    for (const TextColumn& text : text_columns_) {
        if (!text.tally.is_numeric()) continue;
        throw file_.error(
            "column {} holds numbers, but {}; if that marks a missing value give it to `na`, or else leave the column "
            "out with `carry` or `drop`",
            describe_column(layout_.names, text.column),
            text.first_word.empty() ? "another file has text in it" : text.first_word);
    }
    if (layout_.promised_rows.value_or(rows()) != rows()) {
        throw file_.error(
            "a line above the data gives {}, but there are {}: the file is truncated, or that is a ragged row",
            counted(*layout_.promised_rows, "row"), rows());
    }
    settle_last_row();
    store_held();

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

DataError RowBuilder::fault_in(const Record& record, std::optional<Index> word) const {
    const Row place{{}, {}, current_.number + 1, record.line};
    if (word) return error_at(place, *word, diagnosis(record.cells[*word]));
    return file_.error("ragged rows: row {} (line {}) has {}, but the table has {} columns{}", place.number,
                       record.line, counted(record.width, "cell"), layout_.columns,
                       record.quotes % 2 == 1                      ? "; `quotes` sets whether quotes enclose cells"
                       : record.width < layout_.columns && at_end_ ? "; is the file truncated?"
                                                                   : "");
}

DataError RowBuilder::error_at(const Row& row, Index column, std::string_view problem) const {
    return file_.error("row {}, column {} (line {}{}): {}", row.number, column + 1, row.line,
                       layout_.names.empty() ? "" : ", " + in_quotes(layout_.names[column]), problem);
}

std::string RowBuilder::diagnosis(const std::string& word) const {
    constexpr std::string_view kLeaveOut = "or leave the column out with `carry` or `drop`";
    if (!is_utf8(word)) return std::string(kNotUtf8);
    if (is_out_of_range(word)) return in_quotes(word) + " is beyond the range of float64";
    if (is_limit(word)) {
        return fmt::format(
            "{} is a limit, and not a number; to treat such cells as missing, set `na` to '{}*' and `missing` to drop "
            "or mean, {}",
            in_quotes(word), word.substr(0, word.front() == '<' || word.front() == '>' ? 1 : 3), kLeaveOut);
    }
    const std::string problem = in_quotes(word) + " is not a number";
    if (layout_.notation.decimal == '.' ? Notation{','}.number(word) : Notation{'.'}.number(word))
        return fmt::format("{} with '{}' as the decimal mark; `decimal` sets that", problem, layout_.notation.decimal);
    if (is_number(word)) return problem + " until `decimal` says which mark groups thousands";
    if (looks_numeric(word)) return fmt::format("{}; save the file with plain numbers, {}", problem, kLeaveOut);
    if (current_.number <= 1 && layout_.header_line == 0 && !options_.header)
        return problem + "; if this line names the columns, set `header` to yes";
    return fmt::format("{}; if it marks a missing value give it to `na`, {}", problem, kLeaveOut);
}

}  // namespace lowdim::io
