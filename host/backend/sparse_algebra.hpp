// Algebra on square sparse matrices, in float64. Only the CPU has this group.
#pragma once

#include <memory>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::backend {

struct FactorCost {
    double entries = 0;
    double bytes = 0;       ///< that `factor` will take
    double operations = 0;  ///< 0 if they are not known
};

/// The Cholesky factor of AᵀA + shift · I. It is made with its order of elimination chosen, and nothing computed yet.
class NormalFactor {
public:
    virtual ~NormalFactor() = default;

    virtual FactorCost cost() const = 0;

    /// Returns whether the matrix was positive definite. It may be called again.
    virtual bool factor(double shift) = 0;

    /// Multiplies each of `vectors` by the inverse.
    virtual void solve(MatrixView<double> vectors) = 0;
};

/// Vectors are the rows of matrices on the host, with no padding.
class SparseAlgebra {
public:
    virtual ~SparseAlgebra() = default;

    /// Each row of `out` is A, or Aᵀ, times that row of `vectors`.
    virtual void multiply_sparse(const SparseMatrix& a, bool transposed, MatrixView<const double> vectors,
                                 MatrixView<double> out) = 0;

    /// `a` must outlive the result.
    virtual std::unique_ptr<NormalFactor> analyze(const SparseMatrix& a) = 0;
};

}  // namespace lowdim::backend
