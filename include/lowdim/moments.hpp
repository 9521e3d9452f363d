#pragma once

#include <memory>
#include <vector>

#include "lowdim/device.hpp"
#include "lowdim/progress.hpp"
#include "lowdim/samples.hpp"

namespace lowdim {

namespace backend {
struct PartMoments;
}

/// The count, means and centred cross-products of a set of rows, in float64. Every divisor is the row count N.
class LOWDIM_API Moments {
public:
    Index rows() const;
    Index columns() const;
    std::vector<double> mean() const;
    std::vector<double> deviation() const;
    Matrix<double> covariance() const;

    /// R = ZᵀZ/N of the z-scaled rows. A constant column's row and column are 0.
    Matrix<double> correlation() const;

private:
    friend struct detail::Access;
    explicit Moments(std::shared_ptr<const backend::PartMoments> state) : state_(std::move(state)) {}
    std::shared_ptr<const backend::PartMoments> state_;
};

/// The moments, from one sweep over the samples.
LOWDIM_API Moments compute_moments(const Device& device, const Samples& samples, const ProgressCallback& progress = {});

}  // namespace lowdim
