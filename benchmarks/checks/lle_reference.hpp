// What neighbours and embeddings are checked against, in plain float64 loops.
#pragma once

#include <vector>

#include "view.hpp"

namespace bench {

/// Among 50 rows, by brute force.
double share_of_wrong_lists(const AnyView& x, const Neighbors& found);

/// A = I − W, for the default options and distinct rows. The neighbours are the CPU's, after a check of a sample.
class LleReference {
public:
    explicit LleReference(const AnyView& x);

    /// The worst relative error of an eigenvalue, against ‖Ay‖² for its component y. It is infinite unless y is an
    /// eigenvector of AᵀA, with a mean of 0.
    double error(const Lle& model) const;

private:
    Neighbors neighbors_;
    std::vector<double> weights_;
};

}  // namespace bench
