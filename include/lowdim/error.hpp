#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "lowdim/export.hpp"

namespace lowdim {

/// The base of every error that lowdim reports. A `Device` stays usable after any of them, a hardware fault aside.
/// Messages count rows and columns from 1, and put the names of options in `backquotes`: see `reworded`.
struct LOWDIM_API Error : std::runtime_error {
    using std::runtime_error::runtime_error;

    std::string argument;                ///< the option that is at fault, or empty
    std::optional<std::int64_t> row;     ///< of the value that is at fault, from 0
    std::optional<std::int64_t> column;  ///< likewise
};

/// An option or argument is outside what is allowed.
struct LOWDIM_API InvalidArgument : Error {
    using Error::Error;
};

/// The data cannot be used: too few rows, a value that is not finite, a malformed file.
struct LOWDIM_API DataError : Error {
    using Error::Error;
};

/// One of the given rows is not finite, or has no result that its precision can hold.
struct LOWDIM_API RowError : DataError {
    RowError(std::int64_t place, std::string why, std::optional<std::int64_t> cell = {});

    /// The same error, for a caller whose own numbering gives the row this place.
    RowError at(std::int64_t place) const { return {place, problem, column}; }

    /// The same error, for a caller who has this many rows ahead of those that it gave.
    RowError after(std::int64_t rows) const { return at(rows + row.value_or(0)); }

    std::string problem;  ///< the message after the row and the column
};

/// A file cannot be opened, read or written.
struct LOWDIM_API IoError : Error {
    using Error::Error;
};

/// A device is missing, or one of its calls failed.
struct LOWDIM_API DeviceError : Error {
    using Error::Error;
};

/// Host or device memory ran out.
struct LOWDIM_API OutOfMemory : Error {
    using Error::Error;
};

/// Training diverged, or a factorisation failed.
struct LOWDIM_API NumericalError : Error {
    using Error::Error;
};

/// A progress callback returned false.
struct LOWDIM_API Cancelled : Error {
    using Error::Error;
};

/// An error's message or a warning, in the words of a program that has its own names for the options. `spell` gets each
/// name, and the value if one is advised, as in `solver=randomized`. The user's own text, which is in single quotes or
/// among `verbatim`, stays as it is.
using Spelling = std::function<std::string(std::string_view option, std::string_view value)>;
LOWDIM_API std::string reworded(std::string_view message, const Spelling& spell,
                                std::span<const std::string> verbatim = {});

}  // namespace lowdim
