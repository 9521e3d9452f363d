// Random numbers as the manual defines them, with the math library and a Philox4x32-10 of their own.
#pragma once

#include "support/reference.hpp"

namespace test {

/// The first normals of a stream.
Vector philox_normals(std::uint64_t seed, std::uint64_t stream, lowdim::Index count);

Grid gaussian_matrix(std::uint64_t seed, lowdim::Index rows, lowdim::Index columns);
Grid sparse_matrix(std::uint64_t seed, lowdim::Index rows, lowdim::Index columns, double density);
Grid hadamard_matrix(std::uint64_t seed, lowdim::Index rows, lowdim::Index columns);

/// The rows `x` after a Hadamard projection to so many columns.
Grid hadamard_scores(std::uint64_t seed, const Grid& x, lowdim::Index count);

}  // namespace test
