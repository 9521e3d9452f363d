#pragma once

#include <memory>
#include <span>

#include "lowdim/device.hpp"

namespace lowdim {

namespace methods {
struct LinearMap;
}

/// What every fitted linear model does: z-scale a row, then multiply it by the model's weights, if it has any.
/// A model is immutable, cheap to copy, and runs on any device in either precision.
class LOWDIM_API LinearModel {
public:
    /// For the library's own use: call a `fit_` function.
    explicit LinearModel(std::shared_ptr<const methods::LinearMap> map) : map_(std::move(map)) {}

    Index columns() const;     ///< of the data
    Index components() const;  ///< of the scores
    std::span<const double> mean() const;

    /// Each column's standard deviation (divisor N), or 1 for a constant column.
    std::span<const double> scale() const;

    /// Data to scores. The result is in host memory if `data` is, and else in the device's.
    Matrix<float> transform(const Device& device, MatrixView<const float> data) const;
    Matrix<double> transform(const Device& device, MatrixView<const double> data) const;

    /// Scores to data, in its own units.
    Matrix<float> inverse_transform(const Device& device, MatrixView<const float> scores) const;
    Matrix<double> inverse_transform(const Device& device, MatrixView<const double> scores) const;

    /// The same into the caller's memory, on the host or the device. It may not overlap the input.
    void transform(const Device& device, MatrixView<const float> data, MatrixView<float> scores) const;
    void transform(const Device& device, MatrixView<const double> data, MatrixView<double> scores) const;
    void inverse_transform(const Device& device, MatrixView<const float> scores, MatrixView<float> data) const;
    void inverse_transform(const Device& device, MatrixView<const double> scores, MatrixView<double> data) const;

protected:
    const methods::LinearMap& map() const { return *map_; }

private:
    std::shared_ptr<const methods::LinearMap> map_;
};

}  // namespace lowdim
