#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lowdim/device.hpp"
#include "lowdim/progress.hpp"
#include "lowdim/samples.hpp"
#include "lowdim/screening.hpp"

namespace lowdim {

namespace methods {
struct LleState;
}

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

/// A locally linear embedding (Roweis and Saul, 2000). It holds a copy of the distinct training rows. Like every model
/// it is immutable, cheap to copy, safe to share between threads, and runs on any device in either precision.
class LOWDIM_API Lle {
public:
    /// For the library's own use: call `fit_lle`.
    explicit Lle(std::shared_ptr<const methods::LleState> state) : state_(std::move(state)) {}

    Index rows() const;  ///< that it was fitted on
    Index distinct_rows() const;
    Index columns() const;
    Index n_components() const;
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
    const std::vector<std::string>& warnings() const;
    const Screening& screening() const;

    /// Places each row by the weights of its nearest training rows. One that equals a training row, once it is
    /// rounded to their precision, gets that row's scores. The result is in host memory if `data` is, and else in the
    /// device's.
    Matrix<float> transform(const Device& device, MatrixView<const float> data,
                            const ProgressCallback& progress = {}) const;
    Matrix<double> transform(const Device& device, MatrixView<const double> data,
                             const ProgressCallback& progress = {}) const;

    /// For the library's own use.
    const methods::LleState& state() const { return *state_; }

private:
    std::shared_ptr<const methods::LleState> state_;
};

/// Neighbours and weights are computed on the device, and the sparse eigenproblem on the CPU.
LOWDIM_API Lle fit_lle(const Device& device, const Samples& samples, const LleOptions& options = {});

}  // namespace lowdim
