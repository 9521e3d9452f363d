// Random matrices, which a device either stores or generates piece by piece for each task.
#pragma once

#include "backend/formulas/sparse_entries.hpp"
#include "backend/maps.hpp"

namespace lowdim::backend {

/// A random matrix that is drawn as it is needed. Row i comes from Philox stream `first_stream + i`.
struct RandomMatrix {
    std::uint64_t seed = 0;
    std::uint64_t first_stream = 0;
    Index rows = 0;
    Index columns = 0;
    double factor = 1;                ///< of every entry
    std::optional<double> density{};  ///< set if the entries are signs and zeros, and not normals

    RandomMatrix slice_rows(Index first, Index count) const {
        return {seed, first_stream + first, count, columns, factor, density};
    }

    /// How many sparse rows have about this many non-zeros, at least one and at most all.
    Index rows_holding(Index entries) const {
        const double per_row = 1 + density.value_or(1) * static_cast<double>(columns);
        return std::clamp<Index>(static_cast<Index>(static_cast<double>(entries) / per_row), 1, rows);
    }
};

/// A sparse `RandomMatrix`. Each entry holds its own sign, so there are no `values`.
using Signs = CompressedRows<SparseEntry>;

inline constexpr Index kLeastHadamardOrder = 128;

/// P · H · D₂ · H · D₁, for rows that are padded with zeros. H is Sylvester's Hadamard matrix of ±1s, and P picks rows.
struct HadamardMatrix {
    Index columns = 0;
    std::vector<double> diagonals{};  ///< of D₁, and then of D₂
    std::vector<std::uint32_t> picks{};

    Index order() const { return std::ssize(diagonals) / 2; }
};

class Projections {
public:
    virtual ~Projections() = default;

    /// Each gives out = the rows · the matrixᵀ, after a scaling unless that is empty. One that is given a precision
    /// serves only that.
    virtual std::unique_ptr<RowMap> gaussian(const RandomMatrix& matrix, const Scaling& scaling,
                                             std::optional<Dtype> stored_as) = 0;
    virtual std::unique_ptr<RowMap> sparse(const RandomMatrix& matrix, const Scaling& scaling, bool stored) = 0;
    virtual std::unique_ptr<RowMap> hadamard(const HadamardMatrix& matrix, const Scaling& scaling, Dtype dtype) = 0;

    /// The entries, without the factor, for the host to read. `sign_starts` takes no memory for them.
    virtual Matrix<double> gaussian_entries(const RandomMatrix& matrix) = 0;
    virtual Signs signs(const RandomMatrix& matrix) = 0;
    virtual std::vector<Index> sign_starts(const RandomMatrix& matrix) = 0;
};

}  // namespace lowdim::backend
