// Sparse samples. Every fit and transform takes them, and docs/sparse.md says how each goes about it.
#pragma once

#include <ranges>

#include "lowdim/samples.hpp"

namespace lowdim {

/// An array of 32- or 64-bit integers that someone else owns.
struct Indices {
    template <std::signed_integral T>
    requires(sizeof(T) >= 4) Indices(const T* first, Index count) : data(first), size(count), is_wide(sizeof(T) == 8) {}
    Indices(const std::ranges::contiguous_range auto& all) : Indices(std::ranges::data(all), std::ssize(all)) {}

    /// Host memory only.
    Index operator[](Index i) const {
        return is_wide ? static_cast<const std::int64_t*>(data)[i] : static_cast<const std::int32_t*>(data)[i];
    }

    const void* data;
    Index size;
    bool is_wide;
};

/// An array of any `Storable` type that someone else owns.
struct Values {
    Values(const void* first, Index count, Element type) : data(first), size(count), element(type) {}
    template <Storable T>
    Values(const T* first, Index count) : Values(first, count, kElementOf<T>) {}
    Values(const std::ranges::contiguous_range auto& all) : Values(std::ranges::data(all), std::ssize(all)) {}

    const void* data;
    Index size;
    Element element;
};

enum class SparseFormat { csr, csc };

/// A compressed matrix, as SciPy, Eigen and cuSPARSE lay it out. Line i, a row in CSR and a column in CSC, has the
/// entries from `starts[i]` to `starts[i + 1]`. They may come in any order, and those with one index add up.
struct SparseView {
    Index rows;
    Index columns;
    Indices starts;
    Indices indices;
    Values values;
    SparseFormat format = SparseFormat::csr;
    Memory memory = Memory::host;  ///< of all three arrays
};

/// Sparse rows that need not be in memory all at once.
class SparseSource {
public:
    virtual ~SparseSource() = default;
    virtual Index rows() const = 0;
    virtual Index columns() const = 0;
    virtual Dtype dtype() const = 0;

    /// An estimate will do: it only helps to choose a solver.
    virtual Index nonzeros() const = 0;

    /// From 1 to `most` rows, starting at `first`, in host memory that lasts until the next call. A sweep asks for
    /// them in order, as it does of a `RowSource`.
    virtual SparseView read(Index first, Index most) = 0;
};

/// A copy of the values that are not 0, from samples of any kind in host memory.
LOWDIM_API SparseMatrix to_sparse(const Samples& samples);

}  // namespace lowdim
