#include "io/text/plain_lines.hpp"

#include "io/bytes/decoder.hpp"
#include "io/text/number.hpp"
#include "io/text/short_number.hpp"
#include "io/text/totals.hpp"

namespace lowdim::io {
namespace {

/// Walks along one line, and agrees with the tokenizer on whatever it accepts.
class LineScanner {
public:
    /// The line's break must follow it in memory, and then the slack of a short number, so that those can always be
    /// read.
    LineScanner(std::string_view line, const TextLayout& layout, bool is_ascii)
        : at_(line.data()),
          end_(at_ + line.size()),
          notation_(layout.notation),
          delimiter_(layout.dialect.delimiter),
          decimal_(notation_.decimal),
          quote_(layout.dialect.quotes == false ? '\r' : '"'),
          is_quick_(decimal_ != delimiter_ && notation_.na.empty()),
          is_ascii_(is_ascii) {}

    /// Whether the line is plain. Rows of empty cells are not, and so it must have a number.
    [[gnu::flatten]] bool scan(const Places& places, double* values, std::string_view* carried) {
        bool has_number = false;
        for (std::size_t column = 0; column < places.features.size(); ++column) {
            if (column > 0 && !pass_delimiter()) return false;
            skip_blanks();
            if (const Index place = places.features[column]; place != kAbsent) {
                if (!number(values[place])) return false;
                has_number = has_number || !std::isnan(values[place]);
            } else if (const auto text = cell(); text && !is_summary_label(*text)) {
                if (places.carried[column] == kAbsent) continue;
                if (!is_ascii_ && !is_utf8(*text)) return false;
                carried[places.carried[column]] = *text;
            } else {
                return false;
            }
        }
        pass_delimiter();
        skip_blanks();
        return has_number && at_ == end_;
    }

private:
    static bool is_blank(char c) { return c == ' ' || c == '\t'; }
    bool is_delimiter(char c) const { return c == delimiter_ || (delimiter_ == ' ' && c == '\t'); }
    bool at_cell_end() const { return is_delimiter(*at_) || at_ == end_; }

    void skip_blanks() {
        while (is_blank(*at_) && (*at_ != delimiter_ || delimiter_ == ' ')) ++at_;
    }

    bool pass_delimiter() {
        if (!is_delimiter(*at_)) return false;
        ++at_;
        return true;
    }

    bool number(double& value) {
        const char* start = at_;
        if (is_quick_) {
            at_ = read_short_number(start, decimal_, value);
            if (at_ != nullptr && at_cell_end() && at_[-1] != ',') return true;
            at_ = read_finite(start, end_, decimal_, value);
            if (at_ != nullptr && at_cell_end() && at_[-1] != ',') return true;
            at_ = start;
        }
        return unusual_number(value);
    }

    [[gnu::noinline]] bool unusual_number(double& value) {
        const std::optional<std::string_view> text = cell();
        if (!text) return false;
        const std::optional<double> parsed = notation_.number(*text);
        value = parsed.value_or(NAN);
        return parsed || notation_.is_missing(*text);
    }

    /// Unquoted and trimmed. A quote or a line break within it is not plain.
    std::optional<std::string_view> cell() {
        const bool quoted = *at_ == '"' && quote_ == '"';
        const char* start = quoted ? ++at_ : at_;
        at_ = std::find_if(at_, end_, [&](char c) { return c == quote_ || c == '\r' || (!quoted && is_delimiter(c)); });
        std::string_view text(start, at_);
        if (quoted && (*at_++ != '"' || (delimiter_ == ' ' && text.find('\t') != std::string_view::npos)))
            return std::nullopt;
        while (!quoted && !text.empty() && is_blank(text.back())) text.remove_suffix(1);
        if (!at_cell_end() || (delimiter_ == ' ' && text.empty())) return std::nullopt;
        return text;
    }

    const char* at_;
    const char* end_;
    const Notation& notation_;
    char delimiter_;
    char decimal_;
    char quote_;     ///< or a character that ends a cell anyway, if quotes are text
    bool is_quick_;  ///< whether a number can be read before its cell's end is known
    bool is_ascii_;
};

bool all_ascii(std::string_view text) {
    unsigned char bits = 0;
#pragma omp simd reduction(| : bits)
    for (const char byte : text) bits |= static_cast<unsigned char>(byte);
    return bits < 0x80;
}

template <class Item>
Item* room_in(std::vector<Item>& items, std::size_t rows_before, std::size_t width) {
    if (items.size() < (rows_before + 1) * width) items.resize((2 * rows_before + 1) * width);
    return items.data() + rows_before * width;
}

}  // namespace

void parse_plain_lines(const TextLayout& layout, const Places& places, ParsedText& parsed) {
    parsed.lines.clear();
    std::size_t rows = 0;
    const bool is_ascii = places.carried_count == 0 || all_ascii(parsed.text);
    const std::size_t size = parsed.text.size();
    std::string_view rest = std::string_view(parsed.text.append(kShortNumberBytes, '\0')).substr(0, size);
    for (std::size_t feed = 0; (feed = rest.find(layout.dialect.line_end)) != std::string_view::npos;
         rest.remove_prefix(feed + 1)) {
        const std::string_view line = rest.substr(0, feed > 0 && rest[feed - 1] == '\r' ? feed - 1 : feed);
        const bool plain = LineScanner(line, layout, is_ascii)
                               .scan(places, room_in(parsed.values, rows, places.feature_count),
                                     room_in(parsed.carried, rows, places.carried_count));
        parsed.lines.push_back({rest.substr(0, feed + 1), plain});
        rows += plain ? 1 : 0;
    }
    if (!rest.empty()) parsed.lines.push_back({rest, false});
}

}  // namespace lowdim::io
