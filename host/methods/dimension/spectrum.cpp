#include "methods/dimension/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "methods/method.hpp"

namespace lowdim {
namespace {

void check_symmetric(Backend& backend, MatrixView<const double> matrix) {
    check_reachable(backend, matrix);
    if (matrix.memory != Memory::host || matrix.rows != matrix.columns || matrix.rows == 0)
        fail<InvalidArgument>("the matrix is {} × {} in {} memory, but must be square, not empty, and in host memory",
                              matrix.rows, matrix.columns, matrix.memory == Memory::host ? "host" : "device");
    for (Index i = 0; i < matrix.rows; ++i) {
        for (Index j = 0; j <= i; ++j) {
            const double size = std::abs(matrix(i, j)) + std::abs(matrix(i, i)) + std::abs(matrix(j, j));
            if (std::isfinite(matrix(i, j)) && std::abs(matrix(i, j) - matrix(j, i)) <= 1e-6 * size) continue;
            check_finite(backend, matrix);
            fail<InvalidArgument>("the matrix is not symmetric: row {}, column {} is {}, but its mirror is {}", i + 1,
                                  j + 1, matrix(i, j), matrix(j, i));
        }
    }
}

double total_of(std::span<const double> eigenvalues) {
    const double total = std::accumulate(eigenvalues.begin(), eigenvalues.end(), 0.0);
    if (!std::isfinite(total) || !std::ranges::is_sorted(eigenvalues, std::greater()))
        throw InvalidArgument("the eigenvalues must be finite, and sorted with the largest first");
    return total;
}

/// Whether few rows could explain a drop by this ratio after eigenvalue k. What follows it in pure noise is a random
/// matrix of (rows − 1 − k) × (columns − k) numbers, and each of them has to be small, by the ratio's square root.
bool could_be_chance(double ratio, Index k, Index rows, Index columns) {
    constexpr double kUnlikely = 1e-3;
    const auto numbers = static_cast<double>(std::max<Index>(rows - 1 - k, 0) * (columns - k));
    return rows <= 2 * columns && std::pow(ratio, -numbers / 2) > kUnlikely;
}

}  // namespace

bool methods::is_clear_drop(double before, double after, Index k, Index rows, Index columns) {
    return before >= kGapRatio * after &&
           !could_be_chance(before / std::max(after, resolution(Dtype::f64)), k, rows, columns);
}

Spectrum decompose(const Device& device, MatrixView<const double> symmetric, std::optional<Index> vectors) {
    check_symmetric(backend_of(device), symmetric);
    const Index count = vectors.value_or(symmetric.rows);
    require(count >= 0 && count <= symmetric.rows, "vectors", count, fmt::format("from 0 to {}", symmetric.rows));
    const Stage stage(backend_of(device), "eigensolver", eigenproblem_of(symmetric.rows));
    const backend::Eigensystem found =
        backend_of(device).decompose(symmetric, {.vectors = count > 0, .at_once = count});
    Spectrum spectrum{found.values, found.vectors(count)};
    methods::fix_signs(spectrum.eigenvectors);
    return spectrum;
}

SpectrumDimension estimate_dimension(std::span<const double> eigenvalues, Index rows, Dtype dtype) {
    require(rows >= 2, "rows", rows, "at least 2");
    const double total = total_of(eigenvalues);
    const double rounding = methods::resolution(dtype) * total;
    const Index columns = std::ssize(eigenvalues);
    const Index large = std::ranges::count_if(
        eigenvalues, [&](double value) { return value > 0 && value >= methods::kSmallestShare * total - rounding; });

    for (Index k = std::min(large, columns - 1); k >= 1; --k) {
        const double before = eigenvalues[k - 1];
        const double after = std::max(eigenvalues[k], rounding);
        const bool drops = before >= methods::kGapRatio * (after - rounding);
        if (drops && !could_be_chance(before / after, k, rows, columns)) return {k, true};
    }
    return {large, false};
}

Index components_for_variance(std::span<const double> eigenvalues, double share, Dtype dtype) {
    require(share > 0 && share <= 1, "share", share, "above 0 and at most 1");
    const double total = total_of(eigenvalues);
    const double rounding = methods::resolution(dtype) * total;
    const double target = std::min(share * total + rounding, total - rounding);
    Index count = 0;
    for (double held = 0; total > 0 && held <= target && count < std::ssize(eigenvalues);) held += eigenvalues[count++];
    return count;
}

}  // namespace lowdim
