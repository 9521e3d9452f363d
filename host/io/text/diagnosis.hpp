#pragma once

#include "io/text/number.hpp"

namespace lowdim::io {

inline constexpr std::string_view kNotUtf8 = "the text is not UTF-8; set `encoding`, for example to windows-1252";

/// What is wrong with a word in a column of numbers, and the option that settles it.
std::string why_no_number(const std::string& word, const Notation& notation, bool may_be_header);

}  // namespace lowdim::io
