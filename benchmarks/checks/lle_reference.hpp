// What neighbours and embeddings are checked against, in plain float64 loops.
#pragma once

#include <cmath>
#include <vector>

#include "view.hpp"

namespace bench {

/// Among 50 rows, by brute force.
double share_of_wrong_lists(const HostView& x, const Neighbors& found);

/// A = I − W, for the default options and distinct rows. The neighbours are the CPU's, after a check of a sample.
class LleReference {
public:
    explicit LleReference(const HostView& x);

    /// The worst relative error of an eigenvalue, against ‖Ay‖² for its component y. It is infinite unless those are
    /// orthonormal eigenvectors of AᵀA with a mean of 0, and the first does no worse than the data's own columns.
    double error(const Lle& model) const;

private:
    std::vector<double> times(const std::vector<double>& y, bool transposed) const;

    Neighbors neighbors_;
    std::vector<double> weights_;
    double most_first_eigenvalue_ = HUGE_VAL;
};

}  // namespace bench
