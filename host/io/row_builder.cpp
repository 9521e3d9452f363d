#include "io/row_builder.hpp"

#include "backend/wording.hpp"
#include "io/decoder.hpp"

namespace lowdim::io {

RowBuilder::RowBuilder(const InputFile& file, const TextLayout& layout, const Places& places,
                       const ReadRequest& request)
    : file_(file),
      layout_(layout),
      places_(places),
      request_(request),
      current_{std::vector<double>(request.selection.features.size()),
               std::vector<std::string>(request.selection.carried.size())},
      held_(current_),
      sums_(current_.values.size()) {
    for (const Index column : request.selection.taken_for_text) tallies_.push_back({column});
}

void RowBuilder::end_record(Index line) {
    if (std::exchange(swallows_, false) && swallowing_line_ == 0) swallowing_line_ = line;
    if (width_ > 0 && line >= layout_.first_line) take_row(line);
    if (width_ == 0 && line > layout_.header_line) {
        if (first_empty_ == 0) first_empty_ = line;
        ++empty_rows_;
    }
    cells_ = width_ = 0;
    word_.reset();
}

bool RowBuilder::looks_like_rows(std::string_view text) const {
    const Index breaks = std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
    return breaks > 0 && layout_.delimiter != ' ' &&
           std::ranges::count(text, layout_.delimiter) >= breaks * (layout_.columns - 1);
}

void RowBuilder::whole_record(Index line, const double* values, const std::string_view* carried) {
    std::copy_n(values, current_.values.size(), current_.values.begin());
    std::copy_n(carried, current_.carried.size(), current_.carried.begin());
    cells_ = width_ = layout_.columns;
    end_record(line);
}

void RowBuilder::take_row(Index line) {
    if (held_.number > 0) store_held();
    request_.rows.skip(std::exchange(empty_rows_, 0));
    current_.number = held_.number + 1;
    current_.line = line;
    if (cells_ < layout_.columns || width_ > layout_.columns) {
        throw file_.error("ragged rows: row {} (line {}) has {}, but the table has {} columns{}", current_.number, line,
                          counted(width_, "cell"), layout_.columns,
                          width_ < layout_.columns && at_end_ ? "; is the file truncated?" : "");
    }
    if (word_) throw error_at(current_, word_->first, diagnosis(word_->second));
    check_carried();
    std::swap(current_, held_);
}

void RowBuilder::check_carried() {
    for (std::size_t k = 0; k < current_.carried.size(); ++k) {
        if (!is_utf8(current_.carried[k])) throw error_at(current_, request_.selection.carried[k], kNotUtf8);
    }
    for (Tally& tally : tallies_) {
        const std::string& text = current_.carried[places_.carried[tally.column]];
        if (is_missing(text)) continue;
        if (looks_numeric(text)) {
            ++tally.numbers;
        } else if (++tally.words == 1) {
            tally.first_word = fmt::format("line {} has {}", current_.line, in_quotes(text));
        }
    }
}

void RowBuilder::store_held() {
    if (const auto place = request_.rows.add(held_.values, held_.carried)) {
        throw error_at(held_, request_.selection.features[*place], RowStore::why_refused(held_.values[*place]));
    }
    for (std::size_t j = 0; j < sums_.size(); ++j) sums_[j] += std::isnan(held_.values[j]) ? 0 : held_.values[j];
}

// A spreadsheet's last row may leave some columns blank. Small tables could match by chance.
bool RowBuilder::holds_totals() const {
    const auto is_total = [](double sum, double last) {
        return std::isnan(last) || (std::isfinite(last) && std::abs(sum - last) <= 1e-3 * std::abs(last));
    };
    return held_.number > 5 &&
           std::ranges::count_if(held_.values, [](double value) { return std::abs(value) > 0; }) >= 2 &&
           std::ranges::equal(sums_, held_.values, is_total);
}

void RowBuilder::finish() {
    for (const Tally& tally : tallies_) {
        if (tally.numbers == 0 || tally.numbers < tally.words) continue;
        throw file_.error(
            "column {} is mostly numbers, but {}; mend that, or leave the column out with `carry` or `drop`",
            describe_column(layout_.names, tally.column),
            tally.words > 0 ? tally.first_word : "another file has text in it");
    }
    if (first_empty_ > 0) {
        request_.warnings.push_back(fmt::format("{}: rows whose cells are all empty are left out, the first on line {}",
                                                file_.name(), first_empty_));
    }
    if (holds_totals()) {
        request_.warnings.push_back(file_.name() + ": the last row holds the sums of the others, and is left out");
        ++empty_rows_;
    } else if (held_.number > 0) {
        store_held();
    }
    request_.rows.skip(empty_rows_);
    if (swallowing_line_ > 0) {
        request_.warnings.push_back(
            fmt::format("{}: a quoted cell on line {} runs over what look like rows; is its quote a stray one?",
                        file_.name(), swallowing_line_));
    }
}

DataError RowBuilder::error_at(const Row& row, Index column, std::string_view problem) const {
    return file_.error("row {}, column {} (line {}{}): {}", row.number, column + 1, row.line,
                       layout_.names.empty() ? "" : ", " + in_quotes(layout_.names[column]), problem);
}

std::string RowBuilder::diagnosis(const std::string& word) const {
    if (!is_utf8(word)) return std::string(kNotUtf8);
    if (is_out_of_range(word)) return in_quotes(word) + " is beyond the range of float64";
    const std::string problem = in_quotes(word) + " is not a number";
    if (parse_number(word, layout_.decimal == '.' ? ',' : '.') && !has_grouped_digits(word)) {
        return fmt::format("{} with '{}' as the decimal mark; `decimal` sets that", problem, layout_.decimal);
    }
    if (has_grouped_digits(word)) return problem + "; save the file without thousands separators";
    if (looks_numeric(word))
        return problem + "; save the file with plain numbers, or leave the column out with `carry` or `drop`";
    if (current_.number == 1 && layout_.may_start_with_header)
        return problem + "; if this line names the columns, set `header` to yes";
    return problem + "; write NA for a missing value, or leave the column out with `carry` or `drop`";
}

}  // namespace lowdim::io
