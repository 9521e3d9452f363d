// Products with Z: the samples after a scaling, which is applied a block at a time in scratch.
#pragma once

#include <functional>

#include "backend/costs.hpp"
#include "backend/formulas/column_scale.hpp"
#include "lowdim/samples.hpp"

namespace lowdim::backend {

struct ScaledRows {
    Samples samples;
    const Scaling& scaling;
    Dtype precision = Dtype::f64;  ///< the least to multiply in
    std::function<void(Index done, Index total)> report = [](Index, Index) {};

    Dtype dtype() const { return std::max(samples.dtype(), precision); }
    bool is_wide() const { return samples.columns() > samples.rows(); }
};

/// What takes wide samples walks along their columns, so dense ones are in memory and no source.
/// The scaling of sparse samples has been through `ExplicitColumns`, for `times_scatter` and `combine`.
class Products {
public:
    virtual ~Products() = default;

    /// For data of this precision, whose Gram matrix has this order.
    virtual Costs costs(Dtype /*dtype*/, Index /*order*/) const { return {}; }

    /// out = vectors · ZᵀZ
    virtual void times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) = 0;

    /// out = ZZᵀ of wide, dense samples, set only on and below the diagonal.
    virtual void gram(const ScaledRows& z, MatrixView<double> out) = 0;

    /// out = weights · Z of wide samples, for weights on the host.
    virtual void combine(const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out) = 0;

    /// out = Rᵀ, where Z = QR, or Zᵀ = QR for wide samples. It is computed in float64, and has zeros above its
    /// diagonal.
    virtual void triangle(const ScaledRows& z, MatrixView<double> out) = 0;
};

}  // namespace lowdim::backend
