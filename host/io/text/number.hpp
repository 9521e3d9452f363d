// How a text table spells numbers, and the values that it lacks.
#pragma once

#include <fast_float/fast_float.h>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lowdim::io {

inline constexpr std::string_view kDigits = "0123456789";

/// Reads the finite number that starts at `first`, correctly rounded. Returns its end, or null if there is none.
inline const char* read_finite(const char* first, const char* last, char decimal, double& value) {
    const auto [end, error] =
        fast_float::from_chars_advanced(first, last, value, fast_float::parse_options(fast_float::general, decimal));
    return error == std::errc() && std::isfinite(value) ? end : nullptr;
}

struct Notation {
    char decimal = '.';
    bool settled = true;            ///< whether that is beyond doubt, so that the other mark may group thousands
    std::vector<std::string> na{};  ///< the user's own marks for a missing value

    /// The number that all of `text` spells, as 1.5e3, 1.5D+03, 1,500.0, 1 500 or inf, unless float64 cannot hold it.
    std::optional<double> number(std::string_view text) const;

    bool is_missing(std::string_view text) const;
    bool is_users_mark(std::string_view text) const;
};

/// Whether `text` is a finite number with either decimal mark.
bool is_number(std::string_view text);

bool is_out_of_range(std::string_view text);

/// Whether `text` gives only a limit for a value, as <0.05 and <LOD do.
bool is_limit(std::string_view text);

/// Whether `text` is a word that laboratories write for a value that they could not measure, such as ND.
bool is_non_detect(std::string_view text);

/// Whether `text` is a number, or stands for one in a way that lowdim does not read: $5, 12%, (3), <0.05, 0.1 U or
/// #DIV/0!. A column of these is an error to be mended, where one of words or dates is carried.
bool looks_numeric(std::string_view text);

}  // namespace lowdim::io
