#include "io/text/number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <tuple>

#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

std::size_t leading_digits(std::string_view text) { return std::min(text.find_first_not_of(kDigits), text.size()); }

/// The first of `prefixes` that `text` starts with, or nothing.
std::string_view prefix_of(std::string_view text, std::initializer_list<std::string_view> prefixes) {
    const auto* found = std::ranges::find_if(prefixes, [&](std::string_view one) { return text.starts_with(one); });
    return found == prefixes.end() ? std::string_view() : *found;
}

std::optional<double> plain_number(std::string_view text, char decimal) {
    double value = 0;
    const char* first = std::to_address(text.begin());
    const char* last = std::to_address(text.end());
    // A comma that ends a number is a delimiter that was left behind.
    if (text.empty() || text.back() == ',' || read_finite(first, last, decimal, value) != last) return std::nullopt;
    return value;
}

/// Takes the whole part off `text`, and returns its digits. They may be grouped in threes, or in India's twos.
std::string take_whole_part(std::string_view& text, const Notation& notation) {
    std::string digits(text.substr(0, leading_digits(text)));
    text.remove_prefix(digits.size());
    if (digits.empty() || digits.size() > 3 || digits.front() == '0') return digits;

    const std::string_view other = !notation.settled ? " " : notation.decimal == '.' ? "," : ".";
    const std::string_view mark = prefix_of(text, {other, " ", "'", "\u00A0", "\u2009", "\u202F", "\u2019"});
    std::string all = digits;
    for (std::string_view rest = text; !mark.empty() && rest.starts_with(mark);) {
        rest.remove_prefix(mark.size());
        const std::size_t length = leading_digits(rest);
        if (length != 3 && (length != 2 || mark != ",")) break;
        all += rest.substr(0, length);
        rest.remove_prefix(length);
        if (length == 3) std::tie(digits, text) = std::tie(all, rest);
    }
    return digits;
}

/// `text` as C spells numbers, but for its decimal mark.
std::string respelled(std::string_view text, const Notation& notation) {
    const std::string_view sign = prefix_of(text, {"+", "-", "\u2212"});
    text.remove_prefix(sign.size());
    if (text.starts_with('-')) return "";
    std::string plain = sign.empty() || sign == "+" ? "" : "-";
    plain += take_whole_part(text, notation);
    plain += text;
    // Fortran's exponent. With no mark and no sign, as in 12D3, it is more likely a name.
    const std::size_t d = plain.find_first_of("dD");
    if (d != std::string::npos && (text.starts_with(notation.decimal) || text.find_first_of("+-") == 1)) plain[d] = 'e';
    return plain;
}

}  // namespace

std::optional<double> Notation::number(std::string_view text) const {
    if (is_users_mark(text)) return std::nullopt;
    if (const auto value = plain_number(text, decimal)) return value;
    if (has_digit(text)) return plain_number(respelled(text, *this), decimal);
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

bool Notation::is_missing(std::string_view text) const {
    static constexpr std::array<std::string_view, 16> kMarks{
        "", "NA", "N/A", "#N/A", "na", "n/a", "<NA>", "NaN", "nan", "NAN", "?", ".", "null", "NULL", "None", "\\N"};
    return std::ranges::find(kMarks, text) != kMarks.end() || is_users_mark(text);
}

bool Notation::is_users_mark(std::string_view text) const {
    return std::ranges::any_of(na, [&](std::string_view mark) {
        return mark.ends_with('*') && mark.size() > 1 ? text.starts_with(mark.substr(0, mark.size() - 1))
                                                      : text == mark;
    });
}

bool is_number(std::string_view text) {
    if (text.empty() || is_letter(text.front()) || !has_digit(text)) return false;
    return Notation{'.'}.number(text) || Notation{','}.number(text);
}

bool is_out_of_range(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc::result_out_of_range && end == text.data() + text.size();
}

bool is_limit(std::string_view text) {
    const std::string_view sign = prefix_of(text, {"<=", "=<", ">=", "<", ">", "\u2264", "\u2265"});
    if (sign.empty()) return false;
    text.remove_prefix(std::min(text.find_first_not_of(' ', sign.size()), text.size()));
    text = text.substr(0, text.find_first_of(" ("));
    return is_number(text) || is_among(lowercase(text), "lod loq lloq uloq dl mdl ql rl lor ld lq bg nwg");
}

bool is_non_detect(std::string_view text) {
    return text.size() <= 6 && is_among(lowercase(text), "nd n.d. n/d bdl b.d.l. blq bql lod loq nq trace tr");
}

bool looks_numeric(std::string_view text) {
    if (text.size() > 1 && is_letter(text[0])) return text == "inf" || text == "Inf";
    if (is_limit(text) || (text.starts_with('#') && is_among(text, "#DIV/0! #VALUE! #NUM! #REF! #NAME? #NULL!")))
        return true;
    if (text.ends_with(" U") || text.ends_with(" J")) text.remove_suffix(2);  // a laboratory's flag
    constexpr std::string_view kDress = " '()+-%*$€£¥\u00A0\u202F\u2212";
    text.remove_prefix(std::min(text.find_first_not_of(kDress), text.size()));
    text = text.substr(0, text.find_last_not_of(kDress) + 1);
    if (text.find_first_of(kDigits) > 1) return text == "inf" || text == "Inf";
    const bool is_address = std::ranges::count(text, '.') == 3 && text.find(',') == std::string_view::npos;
    return !is_address && (is_number(text) || is_out_of_range(text));
}

}  // namespace lowdim::io
