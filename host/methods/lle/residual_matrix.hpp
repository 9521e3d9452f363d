#pragma once

#include "methods/embedding/search_space.hpp"

namespace lowdim::methods {

/// What an embedding y leaves unexplained in each neighbourhood. Every kind of LLE minimises the sum of its squares.
struct LocalResiduals {
    /// A row for each point, with any number of these, each over the point and then its neighbours. The residual is
    /// their product with y.
    Matrix<double> functionals;

    /// Likewise, with orthonormal or zero vectors over the neighbours. If there are any, what y has outside their span
    /// is a residual too.
    Matrix<double> bases{};
};

/// Those residuals as a matrix A. The points are renumbered so that neighbours lie close in memory.
class ResidualMatrix final : public NullOperator {
public:
    ResidualMatrix(std::span<const backend::Neighbor> neighbors, const LocalResiduals& residuals, int threads);

    Index points() const override { return std::ssize(places_); }
    Index image_size() const override { return points() * height(); }
    void null_vector(std::span<double> out) const override { std::ranges::fill(out, 1.0); }
    void multiply(MatrixView<const double> vectors, MatrixView<double> images) const override;

    /// Aᵀ times images of A.
    void multiply_transposed(MatrixView<const double> images, MatrixView<double> vectors) const;

    /// AᵀA. `check_entries` gets their number before any is stored.
    backend::SymmetricMatrix normal_matrix(const std::function<void(Index)>& check_entries,
                                           const ProgressCallback& progress) const;

    Index place_of(Index point) const { return places_[point]; }

private:
    Index functional_count() const { return local_.functionals.columns() / width_; }
    Index basis_size() const { return local_.bases.columns() / (width_ - 1); }
    Index height() const { return functional_count() + (basis_size() > 0 ? width_ - 1 : 0); }
    std::span<const int> members(Index place) const { return std::span(members_).subspan(place * width_, width_); }
    std::span<const double> functional(Index place, Index k) const {
        return local_.functionals.row(place).subspan(k * width_, width_);
    }
    std::span<const double> basis_vector(Index place, Index k) const {
        return local_.bases.row(place).subspan(k * (width_ - 1), width_ - 1);
    }

    /// One row of a neighbourhood's own part of AᵀA.
    void local_row(Index place, Index member, std::span<double> out) const;

    int threads_;
    Index width_;
    std::vector<int> places_;
    std::vector<int> members_;  ///< of each neighbourhood: its point, and then the neighbours
    LocalResiduals local_;      ///< by place
};

}  // namespace lowdim::methods
