// A block Davidson method for the smallest eigenpairs of AᵀA. Its caller proposes the directions. They are judged by A,
// which has twice the digits to spare, and a block finds every vector of a repeated eigenvalue.
#pragma once

#include "methods/method.hpp"

namespace lowdim::methods {

/// A matrix with a column for each point, and one known vector that it takes to 0.
class NullOperator {
public:
    virtual ~NullOperator() = default;

    virtual Index points() const = 0;
    virtual Index image_size() const = 0;
    virtual void null_vector(std::span<double> out) const = 0;

    /// Each row of `images` is A times that row of `vectors`.
    virtual void multiply(MatrixView<const double> vectors, MatrixView<double> images) const = 0;
};

/// The sizes of the block that steps, and of the basis after the null vector.
struct SpaceSizes {
    Index block;
    Index kept;  ///< from one step to the next

    SpaceSizes(Index wanted_block, Index points)
        : block(std::min(wanted_block, points - 1)),
          kept(std::min(block + std::min<Index>(2 * block, 32), points - 1)) {}

    Index most() const { return kept + block; }
    double bytes(const NullOperator& a) const {
        return static_cast<double>((most() + block) * (2 * a.points() + a.image_size())) * sizeof(double);
    }
};

/// Orthonormal vectors that are orthogonal to the null vector.
class SearchSpace {
public:
    SearchSpace(Backend& cpu, const NullOperator& a, const SpaceSizes& sizes);

    /// The best approximations so far, smallest first.
    Index size() const { return used_; }
    MatrixView<const double> vectors(Index count) const { return basis_.view().slice_rows(1, count); }
    MatrixView<const double> images(Index count) const { return images_.view().slice_rows(0, count); }
    double value(Index i) const { return dot(images_.row(i), images_.row(i)); }

    /// Leaves only what is new in each of `steps`.
    void remove_known(MatrixView<double> steps) const;

    /// Takes in what `remove_known` left, and overwrites it.
    void extend(MatrixView<double> steps);

private:
    void diagonalize();
    void rotate(const Matrix<double>& rotation, MatrixView<double> rows);

    Backend& cpu_;
    const NullOperator& a_;
    SpaceSizes sizes_;
    Matrix<double> basis_;   ///< the null vector, and then the others
    Matrix<double> images_;  ///< of the others, under A
    Matrix<double> scratch_;
    Index used_ = 0;
};

/// The length of the longest row.
double longest(MatrixView<const double> rows);

}  // namespace lowdim::methods
