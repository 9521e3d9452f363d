#pragma once

#include "lowdim/pca.hpp"
#include "methods/pca/axes.hpp"

namespace lowdim::methods::pca {

/// The leading eigenpairs of a symmetric matrix that is known only by its products.
struct KrylovRequest {
    Index size = 0;
    Index count = 0;
    Index block = 0;  ///< at least `count`, and at most `size`
    std::uint64_t seed = 0;
    double rounding = 0;  ///< of a product, as a share of the largest eigenvalue

    /// out = vectors · the matrix. Each is in host or native memory.
    std::function<void(MatrixView<const double> vectors, MatrixView<double> out)> multiply;
    std::function<bool(const Convergence&)> should_stop;
};

struct KrylovResult {
    Axes axes;
    Convergence convergence;
};

/// Block Lanczos from a random start, with full reorthogonalisation and thick restarts. Power iteration keeps only its
/// last block. Keeping them all takes about the square root of its number of products.
KrylovResult leading_eigenpairs(backend::Backend& backend, const KrylovRequest& request);

}  // namespace lowdim::methods::pca
