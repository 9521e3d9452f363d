#pragma once

#include "backend/algebra.hpp"
#include "cpu/algebra/tridiagonal.hpp"

namespace lowdim::cpu {

/// The three steps of `dsyevd`, taken apart so that threads share them, and the last two serve only what is wanted.
class SymmetricEigen {
public:
    SymmetricEigen(MatrixView<const double> symmetric, const backend::Wanted& wanted, int threads);

    /// Largest first.
    const std::vector<double>& values() const { return values_; }

    /// The eigenvectors of the `count` largest values, one per row.
    Matrix<double> vectors(Index count);

private:
    bool is_top(Index count) const;
    std::vector<double> solve_whole(bool with_vectors);
    void reflect_back(MatrixView<double> vectors) const;

    int threads_;
    Matrix<double> reflectors_;
    std::vector<double> reflector_factors_;
    std::vector<double> diagonal_;
    std::vector<double> off_diagonal_;
    std::vector<double> values_;
    Matrix<double> all_vectors_;  ///< of the tridiagonal matrix, smallest first, once they have been needed
};

}  // namespace lowdim::cpu
