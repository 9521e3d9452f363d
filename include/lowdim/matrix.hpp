#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "lowdim/export.hpp"

namespace lowdim {

using Index = std::int64_t;

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

enum class Dtype { f32, f64 };
constexpr std::string_view name_of(Dtype dtype) { return dtype == Dtype::f32 ? "f32" : "f64"; }

template <Real T>
inline constexpr Dtype kDtypeOf = std::same_as<T, float> ? Dtype::f32 : Dtype::f64;

enum class Memory { host, device };

/// A row-major matrix that someone else owns. Row i starts at `data + i * stride`.
template <class T>
struct MatrixView {
    T* data = nullptr;
    Index rows = 0;
    Index columns = 0;
    Index stride = columns;
    Memory memory = Memory::host;

    /// Host memory only.
    constexpr T& operator()(Index row, Index column) const { return data[row * stride + column]; }
    constexpr std::span<T> row(Index row) const { return {data + row * stride, static_cast<std::size_t>(columns)}; }

    constexpr MatrixView slice_rows(Index first, Index count) const {
        return {data + first * stride, count, columns, stride, memory};
    }
    constexpr MatrixView slice_columns(Index first, Index count) const {
        return {data + first, rows, count, stride, memory};
    }

    template <std::same_as<const T> Const>
    constexpr operator MatrixView<Const>() const {
        return {data, rows, columns, stride, memory};
    }
};

namespace detail {

/// The size of a matrix in bytes. Throws if an extent is negative, or if no memory could hold it.
LOWDIM_API std::size_t matrix_bytes(Index rows, Index columns, std::size_t element_bytes);
LOWDIM_API std::shared_ptr<void> allocate_host(std::size_t bytes);

}  // namespace detail

/// A row-major matrix with no padding, in host or device memory. It moves, and is never copied by accident.
template <Real T>
class Matrix {
public:
    Matrix() = default;

    /// Uninitialised host memory.
    Matrix(Index rows, Index columns)
        : Matrix(detail::allocate_host(detail::matrix_bytes(rows, columns, sizeof(T))), rows, columns, Memory::host) {}

    /// Takes over `storage`, which holds rows × columns elements.
    Matrix(std::shared_ptr<void> storage, Index rows, Index columns, Memory memory)
        : storage_(std::move(storage)), view_{static_cast<T*>(storage_.get()), rows, columns, columns, memory} {}

    Matrix(Matrix&& other) noexcept : storage_(std::move(other.storage_)), view_(std::exchange(other.view_, {})) {}
    Matrix& operator=(Matrix&& other) noexcept {
        storage_ = std::move(other.storage_);
        view_ = std::exchange(other.view_, {});
        return *this;
    }

    Index rows() const { return view_.rows; }
    Index columns() const { return view_.columns; }
    Memory memory() const { return view_.memory; }
    T* data() { return view_.data; }
    const T* data() const { return view_.data; }

    /// Host memory only.
    T& operator()(Index row, Index column) { return view_(row, column); }
    const T& operator()(Index row, Index column) const { return view_(row, column); }
    std::span<T> row(Index row) { return view_.row(row); }
    std::span<const T> row(Index row) const { return view_.row(row); }

    MatrixView<T> view() { return view_; }
    MatrixView<const T> view() const { return view_; }
    operator MatrixView<T>() & { return view_; }
    operator MatrixView<const T>() const { return view_; }

private:
    std::shared_ptr<void> storage_;
    MatrixView<T> view_;
};

/// A matrix, and a view to write to, whose precision is known only at run time.
using AnyMatrix = std::variant<Matrix<float>, Matrix<double>>;
struct AnyView : std::variant<MatrixView<float>, MatrixView<double>> {
    using variant::variant;
    AnyView(AnyMatrix& matrix) : variant(std::visit([](auto& typed) { return variant(typed.view()); }, matrix)) {}
    template <Real T>
    AnyView(T* data, Index rows, auto... rest) : variant(MatrixView<T>{data, rows, rest...}) {}
};

/// Compressed sparse rows: row i has the entries from `row_starts[i]` to `row_starts[i + 1]`, by rising column.
template <class Column>
struct CompressedRows {
    std::vector<Index> row_starts;
    std::vector<Column> columns{};
    std::vector<double> values{};

    Index rows() const { return std::ssize(row_starts) - 1; }
};
using SparseMatrix = CompressedRows<Index>;

}  // namespace lowdim
