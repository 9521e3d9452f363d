// CSR and CSC matrices whose three arrays are in a file.
#pragma once

#include "io/arrays/stored_types.hpp"
#include "io/sparse/budget.hpp"

namespace lowdim::io {

/// A vector of numbers in a file.
struct StoredVector {
    /// The bytes of some values.
    std::shared_ptr<const char> fetch(Index first, Index count, int threads) const;

    /// Converts some of what was fetched.
    void load(const char* bytes, Index first, std::span<double> to) const {
        type->load(bytes + first * type->size, is_swapped, to);
    }

    std::vector<double> values(Index first, Index count) const;

    /// All of it, as indices. Memory is taken only as values arrive.
    std::vector<Index> whole(const std::string& file) const;

    const StoredType* type;
    bool is_swapped;
    Index size;
    std::function<void(Index first, std::span<char> bytes, int threads)> read;  ///< perhaps only forward
};

struct Compressed {
    std::string file;
    SparseFormat format;
    Index rows;
    Index columns;
    StoredVector starts;
    StoredVector indices;
    StoredVector values;
};

/// The rows, which those of CSR read from the file at each sweep. A fault is a `DataError` when it is met.
Samples rows_of(const Compressed& matrix, std::optional<Dtype> dtype, const Budget& budget);

}  // namespace lowdim::io
