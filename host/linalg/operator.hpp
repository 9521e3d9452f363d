#pragma once

#include "backend/backend.hpp"

namespace lowdim::linalg {

/// The data as a solver sees it: Z = (X − 1μᵀ)D⁻¹ for any centres μ and scales D, known only by its products. Where the
/// rows are, how they are stored and who holds them is the provider's business. Each product is one sweep.
class Operator {
public:
    /// The scaling that defines Z, and the least precision to multiply in.
    struct Form {
        const backend::Scaling& scaling;
        Dtype precision = Dtype::f64;
    };

    virtual ~Operator() = default;

    virtual Backend& backend() const = 0;
    virtual Index rows() const = 0;
    virtual Index columns() const = 0;
    virtual Dtype dtype() const = 0;  ///< the coarsest that any rows have

    /// The rows that they stand for, which differs if they have weights.
    virtual double count() const { return static_cast<double>(rows()); }

    /// The entries of all the rows, if they are sparse.
    virtual std::optional<Index> nonzeros() const = 0;

    /// Whether `moments` are about the means. If not they are about 0, and Z is only scaled.
    virtual bool is_centred() const { return true; }

    /// Whether ZZᵀ takes the place of ZᵀZ, and whether the rows may be held all at once, as that needs.
    virtual bool is_wide() const = 0;
    virtual bool may_be_held() const = 0;
    Index gram_order() const { return is_wide() ? rows() : columns(); }

    /// Moves the rows to the device if they fit, ahead of several sweeps.
    virtual void hold() = 0;

    /// Loads dense rows that are not in memory. The products of wide data need that, since they take a panel of columns
    /// at a time.
    virtual void hold_whole() = 0;

    /// The moments of X's columns, and with `Order::pairs` their centred products, from which ZᵀZ follows for any
    /// scaling. The products are in host or native memory.
    virtual backend::PartMoments moments(backend::Order order, Dtype precision) = 0;

    /// out = vectors · ZᵀZ, as Z·V and then Zᵀ·U. Each is in host or native memory.
    virtual void times_scatter(const Form& z, MatrixView<const double> vectors, MatrixView<double> out) = 0;

    /// out = vectors · ZZᵀ, for wide and sparse rows.
    virtual void times_gram(const Form& z, MatrixView<const double> vectors, MatrixView<double> out) = 0;

    /// ‖Z − Z·Vᵀ·V‖², for the orthonormal rows V of `directions`.
    virtual double squared_residual(const Form& z, MatrixView<const double> directions) = 0;

    /// The lower triangular L with LLᵀ = ZᵀZ, or ZZᵀ if it is wide, found in float64 without squaring the data.
    virtual Matrix<double> triangle(const Form& z) = 0;

    /// ZZᵀ, set only on and below the diagonal, and weights · Z. These two serve wide data alone, and give host or
    /// native memory.
    virtual Matrix<double> row_products(const Form& z) = 0;
    virtual Matrix<double> combine(const Form& z, MatrixView<const double> weights) = 0;
};

/// Whether the host and the device can hold a Gram matrix of this order, and decompose it. The second throws
/// `OutOfMemory` if not.
bool gram_fits(const Backend& backend, Index order);
void check_gram_fits(const Backend& backend, Index order, bool is_sparse);

/// A matrix B, of no more rows than columns, with BᵀB = ZᵀZ.
Matrix<double> root_of(Backend& backend, const backend::ScaledRows& z);

/// The lower triangular L whose LLᵀ is the sum of each root's BᵀB.
Matrix<double> joined(Backend& backend, std::span<const MatrixView<const double>> roots);

}  // namespace lowdim::linalg
