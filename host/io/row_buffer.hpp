#pragma once

#include <cstddef>

#include "lowdim/matrix.hpp"

namespace lowdim::io {

/// A matrix that grows as rows arrive, by remapping its pages and never by copying them. So a table takes its own size
/// in memory, and a header that lies about that size allocates nothing.
class RowBuffer {
public:
    RowBuffer(Dtype dtype, Index columns) : dtype_(dtype), columns_(columns) {}
    ~RowBuffer();
    RowBuffer(const RowBuffer&) = delete;
    RowBuffer& operator=(const RowBuffer&) = delete;

    Dtype dtype() const { return dtype_; }
    Index rows() const { return rows_; }

    /// Uninitialised new rows, valid until the next call. `T` is the buffer's own type.
    template <Real T>
    MatrixView<T> extend(Index rows) {
        reserve(detail::matrix_bytes(rows_ + rows, columns_, sizeof(T)));
        rows_ += rows;
        return {static_cast<T*>(memory_) + (rows_ - rows) * columns_, rows, columns_};
    }

    void remove_last() { --rows_; }

    AnyMatrix release();

private:
    void reserve(std::size_t bytes);

    Dtype dtype_;
    Index columns_;
    Index rows_ = 0;
    void* memory_ = nullptr;
    std::size_t capacity_ = 0;
};

}  // namespace lowdim::io
