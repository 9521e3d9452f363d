// The routes that the CPU's sweeps take for sparse samples.
#pragma once

#include "cpu/cpu.hpp"

namespace lowdim::cpu::sparse {

std::vector<PartMoments> moments(Cpu& cpu, const Samples& samples, const MomentsRequest& request);
std::optional<Cell> find_non_finite(const Samples& samples, int threads);

void times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out, int threads);
void combine(const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out, int threads);

/// The part's rows, not yet scaled.
Matrix<double> gather(const ScaledPart& part, int threads);

}  // namespace lowdim::cpu::sparse
