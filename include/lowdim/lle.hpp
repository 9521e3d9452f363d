#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lowdim/model.hpp"

namespace lowdim {

struct LleOptions {
    Index n_neighbors = 10;
    Index keep = 2;                   ///< the dimensions of the embedding
    double reg = 1e-3;                ///< the share of its trace that is added to each local Gram matrix's diagonal
    bool standardize = false;         ///< z-scale the columns first
    bool allow_disconnected = false;  ///< only warn if the neighbours form several closed groups
    std::uint64_t seed = 0;           ///< of the eigensolver's start, which matters only where eigenvalues tie
    ProgressCallback progress{};
};

/// Throws `InvalidArgument` for an option that no data could make valid. Every fit starts with this.
LOWDIM_API void check(const LleOptions& options);

/// A locally linear embedding (Roweis and Saul, 2000). It holds a copy of the distinct training rows, and has no
/// inverse.
///
/// `transform` places each row by the weights of its nearest training rows. One that equals a training row, once it is
/// rounded to their precision, gets that row's scores.
class LOWDIM_API Lle : public Model {
public:
    Index rows() const;  ///< that it was fitted on
    Index distinct_rows() const;
    Index n_neighbors() const;
    double reg() const;
    bool standardized() const;

    /// The training rows' scores, on the host. Over the distinct rows, its columns have mean 0 and are orthonormal.
    MatrixView<const double> embedding() const;

    /// For each component y, ‖y − Wy‖², smallest first. `reconstruction_error` is their sum.
    std::span<const double> eigenvalues() const;
    double reconstruction_error() const;

    /// The largest length of a step that shift-invert iteration would still add to a component.
    double residual() const;

private:
    friend struct detail::Access;
    using Model::Model;
};

/// Neighbours and weights are computed on the device, and the sparse eigenproblem on the CPU.
LOWDIM_API Lle fit_lle(const Device& device, const Samples& samples, const LleOptions& options = {});

/// The size of that fit, for `choose_device`.
LOWDIM_API double fit_operations(const Samples& samples, const LleOptions& options);

}  // namespace lowdim
