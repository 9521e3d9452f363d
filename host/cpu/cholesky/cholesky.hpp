#pragma once

#include "backend/sparse_algebra.hpp"

namespace lowdim::cpu {

/// A build has one of the two files in this folder.
std::unique_ptr<backend::NormalFactor> analyze_normal_matrix(const backend::SparseSquare& a);

}  // namespace lowdim::cpu
