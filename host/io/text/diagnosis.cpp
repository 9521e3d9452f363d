#include "io/text/diagnosis.hpp"

#include "core/wording.hpp"
#include "io/bytes/decoder.hpp"

namespace lowdim::io {

std::string why_no_number(const std::string& word, const Notation& notation, bool may_be_header) {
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
    if (notation.decimal == '.' ? Notation{','}.number(word) : Notation{'.'}.number(word))
        return fmt::format("{} with '{}' as the decimal mark; `decimal` sets that", problem, notation.decimal);
    if (is_number(word)) return problem + " until `decimal` says which mark groups thousands";
    if (looks_numeric(word) && !word.starts_with('#'))
        return fmt::format("{}; save the file with plain numbers, {}", problem, kLeaveOut);
    if (may_be_header) return problem + "; if this line names the columns, set `header` to yes";
    return fmt::format("{}; if it marks a missing value give it to `na`, {}", problem, kLeaveOut);
}

}  // namespace lowdim::io
