// The top of a symmetric tridiagonal matrix's spectrum, at a cost that follows how much of it is wanted.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lowdim/matrix.hpp"

namespace lowdim::cpu {

class Tridiagonal {
public:
    /// Both have the matrix's order, and the last off-diagonal entry is 0.
    Tridiagonal(std::vector<double> diagonal, std::vector<double> off_diagonal);

    /// The largest eigenvalues, largest first, by bisection (Barth, Martin and Wilkinson, 1967).
    std::vector<double> values(Index count, int threads) const;

    /// Orthonormal eigenvectors for some of those, one per row, by twisted factorisations (Fernando, 1997). Nothing, if
    /// two values are too close for that to tell their vectors apart.
    std::optional<Matrix<double>> vectors(std::span<const double> values, int threads) const;

private:
    void find_vector(double value, std::span<double> vector, std::span<double> scratch) const;

    int exponent_ = 0;  ///< of the unit in which the entries below leave every eigenvalue within ±1
    bool is_zero_ = false;
    std::vector<double> diagonal_;
    std::vector<double> off_diagonal_;
    std::vector<double> squares_;  ///< of those, and never 0
};

}  // namespace lowdim::cpu
