#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lowdim/device.hpp"

namespace lowdim {

struct Spectrum {
    std::vector<double> eigenvalues;  ///< all of them, largest first
    Matrix<double> eigenvectors;      ///< a unit vector per row, whose largest-magnitude entry is positive
};

/// The eigenvalues of a symmetric matrix in host memory, and its first `vectors` eigenvectors (by default, all).
LOWDIM_API Spectrum decompose(const Device& device, MatrixView<const double> symmetric,
                              std::optional<Index> vectors = {});

struct SpectrumDimension {
    Index dimension = 0;
    bool clear = false;  ///< whether a gap decided it
};

/// A clear gap, from the eigenvalues alone; `analyze` also holds them against the noise.
///
/// It is the last k whose eigenvalue is at least 10 times the next and at least 0.1% of the total, unless chance would
/// give such a drop in noise with this few `rows`. Where there is none, `clear` is false and the dimension is the
/// number of eigenvalues that reach 0.1% of the total. `dtype` is the data's precision, which says what is a tie.
LOWDIM_API SpectrumDimension estimate_dimension(std::span<const double> eigenvalues, Index rows,
                                                Dtype dtype = Dtype::f64);

/// The fewest components that hold more than `share` of the variance; for a share of 1, all that hold any.
LOWDIM_API Index components_for_variance(std::span<const double> eigenvalues, double share, Dtype dtype = Dtype::f64);

}  // namespace lowdim
