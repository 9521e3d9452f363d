// The words of names and labels. Case is that of ASCII, so that no locale changes how a file reads.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace lowdim::io {

inline bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

inline std::string lowercase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = is_letter(c) ? static_cast<char>(c | ' ') : c;
    return lower;
}

/// Whether two names differ in case at most.
inline bool same_name(std::string_view a, std::string_view b) { return lowercase(a) == lowercase(b); }

/// The pieces of `text` between any of `separators`, without the empty ones.
inline std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0; (start = text.find_first_not_of(separators, start)) != std::string_view::npos;) {
        pieces.push_back(text.substr(start, text.find_first_of(separators, start) - start));
        start += pieces.back().size();
    }
    return pieces;
}

/// Whether `word` is one of those that blanks part in `list`.
inline bool is_among(std::string_view word, std::string_view list) {
    return std::ranges::count(pieces_of(list, " "), word) > 0;
}

/// The words of "Patient ID", "patient_id" or "patientId", in lower case.
inline std::vector<std::string> words_of(std::string_view name) {
    std::string spaced;
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (i > 0 && name[i] >= 'A' && name[i] <= 'Z' && name[i - 1] >= 'a' && name[i - 1] <= 'z') spaced += ' ';
        spaced += name[i];
    }
    std::vector<std::string> words;
    for (const std::string_view piece : pieces_of(spaced, " _.-:*()#")) words.push_back(lowercase(piece));
    return words;
}

}  // namespace lowdim::io
