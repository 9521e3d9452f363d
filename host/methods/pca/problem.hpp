#pragma once

#include <optional>

#include "lowdim/pca.hpp"
#include "lowdim/profile.hpp"
#include "methods/pca/columns.hpp"
#include "methods/pca/scatter.hpp"

namespace lowdim::methods::pca {

/// The data of a fit, in the forms that the solvers take.
///
/// The "core" of the scaled rows Z is ZᵀZ/N if they are tall. If they are wide it is the Gram matrix ZZᵀ/N, which has
/// the same eigenvalues above 0, and whose eigenvectors `lifted` turns into directions.
class Problem {
public:
    /// One sweep. If the fit is to start `from_core`, that sweep forms the core of tall data too.
    Problem(backend::Backend& device, const Samples& samples, const PcaOptions& options, bool from_core);

    /// Rows of which only the scatter is left, which were multiplied in `precision`.
    Problem(backend::Backend& device, Scatter scatter, Dtype precision, const PcaOptions& options);

    backend::Backend& backend() const { return backend_; }
    const backend::PartMoments& moments() const { return *moments_; }
    const Columns& columns() const { return columns_; }
    bool has_rows() const { return held_.has_value(); }
    bool has_root() const { return has_rows() || standard_triangle_.rows() > 0; }
    bool is_wide() const { return has_rows() && columns_.size() > columns_.rows; }

    /// That of the products.
    Dtype precision() const { return precision_; }
    void raise_precision();

    Matrix<double> core(const backend::Scaling& scaling);

    /// A square B with BᵀB equal to the core, found without squaring the data.
    Matrix<double> root(const backend::Scaling& scaling);

    /// From axes of the core to those of Z. The problem and the scaling must outlive them.
    Axes lifted(Axes axes, const backend::Scaling& scaling) const;

    /// The variance that each row of the core holds, times the relative error of its products in float32. It is empty
    /// if no core was formed.
    std::vector<double> core_errors() const;

    /// The mean squared distance of Z's rows from the span of these directions.
    double variance_outside(MatrixView<const double> directions) const;

    /// out = vectors · ZᵀZ
    void times_scatter(MatrixView<const double> vectors, MatrixView<double> out) const;

private:
    std::shared_ptr<const backend::PartMoments> sweep(backend::Order order) const;
    Work product_work(Index operations_per_value) const;
    backend::ScaledRows scaled(const backend::Scaling& scaling) const;

    backend::Backend& backend_;
    ProgressCallback progress_;
    Dtype precision_;
    std::optional<backend::HeldSamples> held_;
    std::shared_ptr<const backend::PartMoments> moments_;
    bool has_products_;  ///< in `moments_`, and of this precision
    Columns columns_;
    std::vector<double> gram_diagonal_;  ///< of the last core, if that was a Gram matrix
    Matrix<double> standard_triangle_;   ///< of tall data's z-scores, once it is known
};

}  // namespace lowdim::methods::pca
