#pragma once

#include <vector>

#include "lowdim/lowdim.hpp"

namespace bench {

using namespace lowdim;

/// The true variances of a matrix in float64, and how far a model is from them. None of this calls what it checks.
class PcaReference {
public:
    /// From the whole covariance matrix.
    explicit PcaReference(const Matrix<float>& x);

    /// From a few steps of subspace iteration, which is exact where the variances after `rank` are far smaller.
    PcaReference(const Matrix<float>& x, Index rank);

    /// The fewest components that hold more than this share.
    Index count_for(double share) const;

    /// The larger of the worst variance's error as a share of the first, and the share of the best `count` components'
    /// variance that the model's miss. It is infinite if the model has another count.
    double error_of(const Pca& model, Index count) const;

private:
    /// vectors · the covariance matrix
    Matrix<double> times_covariance(MatrixView<const double> vectors) const;

    MatrixView<const float> x_;
    std::vector<double> mean_;
    std::vector<double> variances_;
};

}  // namespace bench
