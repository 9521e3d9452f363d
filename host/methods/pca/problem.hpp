#pragma once

#include <optional>

#include "lowdim/pca.hpp"
#include "methods/pca/columns.hpp"
#include "methods/pca/scatter.hpp"

namespace lowdim::methods::pca {

/// The data of a fit, in the forms that the solvers take.
///
/// The Gram matrix of the scaled rows Z is that of their columns, ZᵀZ/N, if they are tall. If they are wide it is that
/// of the rows, ZZᵀ/N, which has the same eigenvalues above 0, and whose eigenvectors `lifted` turns into directions.
class Problem {
public:
    /// Measures the rows in one sweep. If the fit is to start `from_gram`, that sweep forms the Gram matrix of tall
    /// data too.
    Problem(Operator& rows, const PcaOptions& options, bool from_gram);

    /// Rows of which only the scatter is left, which were multiplied in `precision`.
    Problem(Backend& device, Scatter scatter, Dtype precision, const PcaOptions& options);

    Backend& backend() const { return backend_; }
    const backend::PartMoments& moments() const { return moments_; }
    const Columns& columns() const { return columns_; }
    bool has_rows() const { return rows_ != nullptr; }
    bool has_root() const { return has_rows() || standard_triangle_.rows() > 0; }
    bool is_sparse() const { return has_rows() && rows_->nonzeros(); }
    bool is_wide() const { return has_rows() && rows_->is_wide(); }

    /// The precision of the products.
    Dtype precision() const { return precision_; }
    void raise_precision();

    /// Whether they are those of integers, and so far more exact than that.
    bool has_exact_products() const { return has_products_ && moments_.bits > 0; }

    /// In host or native memory.
    Matrix<double> gram(const backend::Scaling& scaling);

    /// A square B with BᵀB equal to the Gram matrix, found without squaring the data.
    Matrix<double> root(const backend::Scaling& scaling);

    /// Turns axes of the Gram matrix into those of Z. The problem and the scaling must outlive them.
    Axes lifted(Axes axes, const backend::Scaling& scaling) const;

    /// The variance that each row of the Gram matrix holds, times the relative error of its products in float32. It is
    /// empty if no Gram matrix was formed.
    std::vector<double> gram_errors() const;

    /// The mean squared distance of Z's rows from the span of these directions.
    double variance_outside(MatrixView<const double> directions) const;

    /// out = vectors · ZᵀZ, or ZZᵀ if it `multiplies_rows`. A sparse product costs less than keeping the vectors
    /// orthogonal, so there the shorter side serves, unless several GPUs are to share the work.
    bool multiplies_rows() const;
    void multiply_by_data(MatrixView<const double> vectors, MatrixView<double> out) const;

    /// out = vectors · ZᵀZ
    void times_scatter(MatrixView<const double> vectors, MatrixView<double> out) const;

private:
    Backend& backend_;
    Operator* rows_ = nullptr;
    Dtype precision_;
    backend::PartMoments moments_;
    bool has_products_;  ///< in `moments_`, and of this precision
    Columns columns_;
    std::vector<double> gram_diagonal_;  ///< of the last Gram matrix, if that was of the rows
    Matrix<double> standard_triangle_;   ///< of tall data's z-scores, once it is known
};

}  // namespace lowdim::methods::pca
