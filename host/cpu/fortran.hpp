// The Fortran interface, which every BLAS and LAPACK has, is column-major, so it sees each view transposed. In its
// declarations, the trailing sizes are the lengths of the character arguments.
#pragma once

#include <fmt/format.h>

#include <limits>

#include "lowdim/error.hpp"
#include "lowdim/matrix.hpp"

namespace lowdim::cpu {

/// An extent as Fortran takes it: 32 bits, by address, alive until the call returns.
class Extent {
public:
    explicit Extent(Index value) : value_(static_cast<int>(value)) {
        if (value > std::numeric_limits<int>::max()) {
            throw InvalidArgument(fmt::format("an extent of {} is beyond the 32-bit indices of BLAS", value));
        }
    }
    operator const int*() const { return &value_; }

private:
    int value_;
};

}  // namespace lowdim::cpu
