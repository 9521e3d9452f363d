#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lowdim/device.hpp"
#include "lowdim/progress.hpp"
#include "lowdim/samples.hpp"
#include "lowdim/screening.hpp"

namespace lowdim {

namespace methods {
struct LinearMap;
}

/// What every fitted linear model does: scale a row, z = (x − mean) / scale, then multiply it by the model's weights,
/// if it has any. A model is immutable, cheap to copy, safe to share between threads, and runs on any device in either
/// precision.
class LOWDIM_API LinearModel {
public:
    /// For the library's own use: call a `fit_` function.
    explicit LinearModel(std::shared_ptr<const methods::LinearMap> map) : map_(std::move(map)) {}

    Index columns() const;       ///< of the data
    Index n_components() const;  ///< of the scores
    std::span<const double> mean() const;

    /// Each column's standard deviation (divisor N), or 1 for a column that is constant or only centred.
    std::span<const double> scale() const;

    /// The deviations themselves, whether or not it scales by them. Empty if its file has none.
    std::span<const double> deviation() const;

    /// What its fit set aside. A loaded model has only the warnings that name it.
    const Screening& screening() const;

    /// Data to scores. The result is in host memory if `data` is, and else in the device's.
    Matrix<float> transform(const Device& device, MatrixView<const float> data,
                            const ProgressCallback& progress = {}) const;
    Matrix<double> transform(const Device& device, MatrixView<const double> data,
                             const ProgressCallback& progress = {}) const;

    /// Scores to data, in its own units.
    Matrix<float> inverse_transform(const Device& device, MatrixView<const float> scores) const;
    Matrix<double> inverse_transform(const Device& device, MatrixView<const double> scores) const;

    /// The same into the caller's memory, on the host or the device. It may not overlap the input.
    void transform(const Device& device, MatrixView<const float> data, MatrixView<float> scores,
                   const ProgressCallback& progress = {}) const;
    void transform(const Device& device, MatrixView<const double> data, MatrixView<double> scores,
                   const ProgressCallback& progress = {}) const;
    void inverse_transform(const Device& device, MatrixView<const float> scores, MatrixView<float> data) const;
    void inverse_transform(const Device& device, MatrixView<const double> scores, MatrixView<double> data) const;

    /// For each row, ‖z − ẑ‖², where ẑ is the scaled row as its scores give it back.
    std::vector<double> reconstruction_error(const Device& device, const Samples& samples) const;

    /// For the library's own use.
    const methods::LinearMap& map() const { return *map_; }

private:
    std::shared_ptr<const methods::LinearMap> map_;
};

}  // namespace lowdim
