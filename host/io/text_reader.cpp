#include <cmath>
#include <future>
#include <optional>

#include "io/number.hpp"
#include "io/reader.hpp"
#include "io/text_layout.hpp"
#include "io/tokenizer.hpp"

namespace lowdim::io {
namespace {

/// Turns the tokenizer's cells into rows.
template <Real T>
class RowBuilder {
public:
    RowBuilder(const InputFile& file, const TextLayout& layout, const ReadRequest& request)
        : file_(file),
          layout_(layout),
          rows_(request.rows),
          places_(layout.columns, kLeftOut),
          values_(request.keep.size()),
          sums_(request.keep.size()) {
        for (Index place = 0; place < std::ssize(request.keep); ++place) places_[request.keep[place]] = place;
    }

    void cell(std::string_view text) {
        const Index column = cells_++;
        if (!text.empty()) width_ = cells_;
        if (column >= layout_.columns || places_[column] == kLeftOut) return;
        const double exact = parse_number(text, layout_.decimal).value_or(NAN);
        if (const auto value = static_cast<T>(exact); std::isfinite(value)) {
            underflowed_ |= underflows<T>(exact);
            values_[places_[column]] = value;
        } else if (!bad_cell_) {
            bad_cell_ = {column, std::string(text)};
        }
    }

    void end_record(Index line) {
        if (line >= layout_.first_line) {
            if (width_ > 0) add_row(line);
            if (width_ == 0 && first_empty_ == 0) first_empty_ = line;
        }
        cells_ = width_ = 0;
        bad_cell_.reset();
    }

    /// The line of the first record of empty cells that has data below it, or 0. It may be a row of missing values.
    Index first_gap() const { return first_empty_ < last_line_ ? first_empty_ : 0; }

    bool underflowed() const { return underflowed_; }

    /// What follows is a last line with no line break.
    void reach_end() { at_end_ = true; }

    /// Whether the last row is a spreadsheet's row of totals. Small tables could match by chance.
    bool ends_in_totals() const {
        const auto is_total = [](double sum, double last) { return std::abs(sum - 2 * last) <= 1e-3 * std::abs(last); };
        return row_ > 5 && std::ranges::count_if(values_, [](T value) { return value != 0; }) >= 2 &&
               std::ranges::equal(sums_, values_, is_total);
    }

private:
    static constexpr Index kLeftOut = -1;

    void add_row(Index line) {
        ++row_;
        last_line_ = line;
        if (cells_ < layout_.columns || width_ > layout_.columns) {
            throw file_.error("ragged rows: row {} (line {}) has {} cell{}, but the table has {} columns{}", row_, line,
                              width_, width_ > 1 ? "s" : "", layout_.columns,
                              width_ < layout_.columns && at_end_ ? "; is the file truncated?" : "");
        }
        if (bad_cell_) {
            const auto& [column, text] = *bad_cell_;
            const std::string name = layout_.names.empty() ? "" : fmt::format(", '{}'", layout_.names[column]);
            throw file_.error("row {}, column {} (line {}{}): {}", row_, column + 1, line, name,
                              diagnosis(column, text));
        }
        std::ranges::copy(values_, rows_.extend<T>(1).data);
        std::ranges::transform(sums_, values_, sums_.begin(), std::plus());
    }

    std::string diagnosis(Index column, const std::string& text) const {
        constexpr std::size_t kLongestQuote = 40;
        const std::string quoted = text.size() > kLongestQuote ? text.substr(0, kLongestQuote) + "..." : text;
        const std::optional<double> value = parse_number(text, layout_.decimal);
        if (value)
            return fmt::format("'{}' is {}", quoted,
                               std::isfinite(*value) ? "too large for float32" : "not a finite number");
        if (is_out_of_range(text)) return fmt::format("'{}' is beyond the range of float64", quoted);
        std::string problem = text.empty() ? "the cell is empty" : fmt::format("'{}' is not a number", quoted);
        if (has_grouped_digits(text)) return problem + "; save the file without thousands separators";
        if (!layout_.holds_numbers[column]) return problem + "; leave this column out with `label` or `drop`";
        if (row_ == 1 && layout_.may_start_with_header && !is_missing(text))
            return problem + "; if this line names the columns, set `header` to yes";
        return problem;
    }

    const InputFile& file_;
    const TextLayout& layout_;
    RowBuffer& rows_;
    std::vector<Index> places_;  ///< of each of the file's columns in `values_`
    std::vector<T> values_;
    std::vector<double> sums_;  ///< over the rows so far
    bool at_end_ = false;
    bool underflowed_ = false;
    Index first_empty_ = 0;
    Index last_line_ = 0;
    Index row_ = 0;
    Index cells_ = 0;
    Index width_ = 0;  ///< the cells up to the last that is not empty
    std::optional<std::pair<Index, std::string>> bad_cell_;
};

class TextReader final : public Reader {
public:
    TextReader(InputFile& file, const ReadOptions& options) : file_(file), layout_(find_layout(file, options)) {}

    Schema schema() const override { return {layout_.columns, layout_.names, Dtype::f64}; }

    void read(const ReadRequest& request) override {
        request.warnings.insert(request.warnings.end(), layout_.warnings.begin(), layout_.warnings.end());
        if (request.rows.dtype() == Dtype::f32) return read_as<float>(request);
        read_as<double>(request);
    }

private:
    /// Gunzipping takes about as long as parsing, so a second thread reads one chunk ahead.
    template <Real T>
    void read_as(const ReadRequest& request) {
        RowBuilder<T> builder(file_, layout_, request);
        Tokenizer tokenizer(layout_.delimiter, builder);
        const auto read_chunk = [&](std::string chunk) {
            chunk.resize(1 << 20);
            chunk.resize(file_.read(chunk));
            return chunk;
        };
        std::string spare;
        for (std::string chunk = read_chunk({}); !chunk.empty(); request.report()) {
            auto next = std::async(std::launch::async, read_chunk, std::move(spare));
            tokenizer.feed(chunk);
            spare = std::exchange(chunk, next.get());
        }
        builder.reach_end();
        tokenizer.finish();
        if (builder.underflowed()) request.warnings.push_back(file_.name() + std::string(kUnderflowWarning));
        if (const Index line = builder.first_gap(); line > 0) {
            request.warnings.push_back(fmt::format(
                "{}: rows whose cells are all empty are left out, the first on line {}", file_.name(), line));
        }
        if (builder.ends_in_totals()) {
            request.rows.remove_last();
            request.warnings.push_back(file_.name() + ": the last row holds the sums of the others, and is left out");
        }
    }

    InputFile& file_;
    TextLayout layout_;
};

}  // namespace

std::unique_ptr<Reader> open_text(InputFile& file, const ReadOptions& options) {
    return std::make_unique<TextReader>(file, options);
}

}  // namespace lowdim::io
