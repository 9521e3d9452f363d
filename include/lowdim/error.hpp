#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "lowdim/export.hpp"

namespace lowdim {

/// The base of every error that lowdim reports. A `Device` stays usable after any of them, a hardware fault aside.
/// Messages count rows and columns from 1, and put the names of options in `backquotes`.
struct LOWDIM_API Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// An option or argument is outside what is allowed.
struct LOWDIM_API InvalidArgument : Error {
    using Error::Error;
};

/// The data cannot be used: too few rows, a value that is not finite, a malformed file.
struct LOWDIM_API DataError : Error {
    using Error::Error;
};

/// One row has no result that its precision can hold.
struct LOWDIM_API RowError : DataError {
    RowError(std::int64_t place, const char* why)
        : DataError("row " + std::to_string(place + 1) + " " + why), row(place), problem(why) {}

    std::int64_t row;     ///< among those given, from 0
    const char* problem;  ///< the message after the row's number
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

}  // namespace lowdim
