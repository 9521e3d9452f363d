// The factorisation of sparse symmetric matrices, in float64. Only the CPU has this group.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::backend {

/// Row i has the entries from `starts[i]` to `starts[i + 1]`, by rising column, on both sides of the diagonal.
struct SymmetricMatrix {
    std::vector<int> starts;
    std::vector<int> columns;
    std::vector<double> values;
    std::vector<double> diagonal;  ///< which is not among them

    int size() const { return static_cast<int>(diagonal.size()); }
};

struct FactorCost {
    double entries = 0;
    double operations = 0;
};

/// The Cholesky factor of M + shift · I. It is made with its order of elimination chosen, and nothing computed yet.
class SparseFactor {
public:
    virtual ~SparseFactor() = default;

    virtual FactorCost cost() const = 0;

    /// Returns whether the matrix was positive definite. It may be called again.
    virtual bool factor(const SymmetricMatrix& m, double shift,
                        const std::function<void(double share_done)>& report) = 0;

    /// Multiplies each row of `vectors`, which are on the host, by the inverse.
    virtual void solve(MatrixView<double> vectors) const = 0;
};

class SparseAlgebra {
public:
    virtual ~SparseAlgebra() = default;

    /// It stops counting past `most_entries`, and then the result can only give its cost so far.
    virtual std::unique_ptr<SparseFactor> analyze(const SymmetricMatrix& m, double most_entries) = 0;
};

}  // namespace lowdim::backend
