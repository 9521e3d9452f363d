#pragma once

#include "distributed/shared_rows.hpp"

namespace lowdim::distributed {

/// Scatter that rows have beyond what their values show: sharedᵀ · shared, and own² on the diagonal. It is in the
/// data's units, for weights whose mean is 1.
struct HiddenScatter {
    Matrix<double> shared;
    std::vector<double> own;
};

/// The rows that weights stand for: their sum, or Kish's (1965) effective size where that is more. So whole weights
/// count as copies, and equal weights of up to 1 as no weights. Every rank calls it.
double count_of(const SharedRows& rows);

struct Measured {
    std::vector<backend::PartMoments> moments;  ///< of each part, on rank 0
    SplitCounts effective;          ///< the rows of equal weight whose noise reaches as far: Σw Σw² / Σw³
    std::vector<double> factors{};  ///< √w for each of this rank's rows, if they have weights
};

/// `SharedRows::measure`, with any weights, which are above 0.
Measured measure_parts(const SharedRows& rows, const backend::Partition& whole, backend::Order order,
                       Dtype precision = Dtype::f32, Memory memory = Memory::host);

/// Rows with weights above 0, as a fit sees them. Its own rows are Y = √w (X − μ), for the weighted means μ and for
/// weights with a mean of 1 in each part. YᵀY is the weighted scatter, so every sweep of every device serves as it is.
class WeightedRows final : public SharedRows {
public:
    /// Finds the means, in two sweeps. Only a rank that is alone, with one part, may have `hidden` scatter.
    WeightedRows(const SharedRows& rows, const backend::Partition& whole, const HiddenScatter* hidden = nullptr);

    Measured measure_weighted(backend::Order order, Dtype precision, Memory memory) const;

    double count() const override { return count_; }
    backend::PartMoments moments(backend::Order order, Dtype precision) override;
    void times_scatter(const Form& z, MatrixView<const double> vectors, MatrixView<double> out) override;
    double squared_residual(const Form& z, MatrixView<const double> directions) override;
    Matrix<double> triangle(const Form& z) override;
    Matrix<double> row_products(const Form& z) override;
    Matrix<double> combine(const Form& z, MatrixView<const double> weights) override;

private:
    std::vector<double> weights_by_part();
    Samples centred(const Samples& rows, std::vector<double> factors, const HiddenScatter* hidden);
    backend::PartMoments of_x(backend::PartMoments of_y, int part) const;
    backend::Scaling for_y(const Form& z) const;

    backend::Partition whole_;
    std::vector<backend::PartMoments> columns_of_x_;  ///< for each part, on rank 0: their extremes, and then μ too
    std::shared_ptr<const std::vector<double>> factors_;
    SplitCounts effective_;
    double count_;
};

}  // namespace lowdim::distributed
