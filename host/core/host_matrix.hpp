// Small conveniences for matrices in host memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "lowdim/samples.hpp"

namespace lowdim {

std::size_t host_memory_bytes();

/// What this process could still take, by the system's own estimate and within its limits. `untouched` bytes
/// will be mapped but hardly used, and so count only against limits on addresses.
double free_host_bytes(double untouched = 0);

template <Real T>
Matrix<T> zeros(Index rows, Index columns) {
    Matrix<T> matrix(rows, columns);
    std::fill_n(matrix.data(), rows * columns, T{0});
    return matrix;
}

inline void set_to_zero(MatrixView<double> matrix) {
    for (Index i = 0; i < matrix.rows; ++i) std::ranges::fill(matrix.row(i), 0.0);
}

/// A copy in the precision of `T`.
template <Real T>
Matrix<T> copy_as(const Samples& from) {
    Matrix<T> to(from.rows(), from.columns());
    from.read(to);
    return to;
}

inline Matrix<double> transpose(MatrixView<const double> from) {
    return copy_as<double>({from.data, from.columns, from.rows, {1, from.stride}});
}

/// The last `count` rows, from the last to the first.
inline Matrix<double> last_rows_reversed(MatrixView<const double> from, Index count) {
    Matrix<double> to(count, from.columns);
    for (Index i = 0; i < count; ++i) std::ranges::copy(from.row(from.rows - 1 - i), to.row(i).begin());
    return to;
}

/// The upper of the two middle values, where there are two.
inline std::vector<double> column_medians(MatrixView<const double> matrix) {
    std::vector<double> medians;
    std::vector<double> column(matrix.rows);
    for (Index j = 0; j < matrix.columns; ++j) {
        for (Index i = 0; i < matrix.rows; ++i) column[i] = matrix(i, j);
        std::ranges::nth_element(column, column.begin() + matrix.rows / 2);
        medians.push_back(column[matrix.rows / 2]);
    }
    return medians;
}

/// The diagonal of a square matrix in any memory, as one column.
inline MatrixView<double> diagonal_of(MatrixView<double> square) {
    return {square.data, square.rows, 1, square.stride + 1, square.memory};
}

/// A vector, seen as a matrix of one row.
template <class Range>
auto as_row(Range&& range) {
    using Value = std::remove_pointer_t<decltype(range.data())>;
    return MatrixView<Value>{range.data(), 1, static_cast<Index>(range.size())};
}

inline double dot(std::span<const double> x, std::span<const double> y) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] * y[i];
    return sum;
}

inline double largest_magnitude(std::span<const double> x) {
    double largest = 0;
    for (const double value : x) largest = std::max(largest, std::abs(value));
    return largest;
}

/// The Euclidean length, even where its square is out of range.
inline double length_of(std::span<const double> x) {
    if (const double squares = dot(x, x); squares > 1e-280 && squares < 1e280) return std::sqrt(squares);
    const double largest = largest_magnitude(x);
    double squares = 0;
    for (const double value : x) squares += largest > 0 ? (value / largest) * (value / largest) : 0;
    return largest * std::sqrt(squares);
}

/// y += factor · x
inline void add_multiple(std::span<double> y, double factor, std::span<const double> x) {
#pragma omp simd
    for (std::size_t i = 0; i < x.size(); ++i) y[i] += factor * x[i];
}

}  // namespace lowdim
