// Block Krylov iteration, as Musco and Musco (2015) use it, with the thick restarts of Wu and Simon (2000).
#pragma once

#include "linalg/axes.hpp"

namespace lowdim::linalg {

/// The leading eigenpairs of a symmetric matrix that is known only by its products.
struct KrylovRequest {
    Index size = 0;
    Index count = 0;
    Index block = 0;  ///< at least `count`, and at most `size`

    /// Above 0 if a product with so few vectors costs no more for each. Narrow blocks converge on far fewer vectors.
    Index narrow_block = 0;

    std::uint64_t seed = 0;
    double rounding = 0;  ///< of a product, as a share of the largest eigenvalue
    double trace = 0;     ///< of a matrix that has no negative eigenvalue, or 0 if that is unknown

    /// out = vectors · the matrix. Each is in host or native memory.
    std::function<void(MatrixView<const double> vectors, MatrixView<double> out)> multiply;

    /// The residual to stop at. A sweep is the products of `block` vectors.
    std::function<double(Index sweeps)> tolerance;
    Index max_sweeps = 0;
};

struct KrylovResult {
    Axes axes;
    double residual;  ///< the largest ‖Av − λv‖ / λ, beyond rounding
    Index sweeps;
};

/// Block Lanczos from a random start, with full reorthogonalisation and thick restarts. Power iteration keeps only its
/// last block. Keeping them all takes about the square root of its number of products.
KrylovResult leading_eigenpairs(Backend& backend, const KrylovRequest& request);

}  // namespace lowdim::linalg
