#include "linalg/operator.hpp"

#include "core/host_matrix.hpp"
#include "core/wording.hpp"

namespace lowdim::linalg {

namespace {

/// The bytes of a Gram matrix, the copy that is reduced, the eigenvectors, their workspace, and the sums that it is
/// made from. An SVD takes as much again.
double gram_bytes(Index order) { return 10 * sizeof(double) * std::pow(order, 2); }

}  // namespace

bool gram_fits(const Backend& backend, Index order) {
    constexpr Index kLargestOrder = 46'000;  // LAPACK counts its workspace in 32 bits
    // A GPU need only sum the matrix, since the CPU can decompose it.
    return order <= kLargestOrder && gram_bytes(order) <= static_cast<double>(host_memory_bytes()) &&
           gram_bytes(order) / 3 <= static_cast<double>(backend.info.memory_bytes);
}

void check_gram_fits(const Backend& backend, Index order, bool is_sparse) {
    if (gram_fits(backend, order)) return;
    fail<OutOfMemory>(
        "an exact fit must hold and decompose a matrix of {0} × {0}, which takes up to {1:.3g} GB and is too large "
        "here; {2}",
        order, gram_bytes(order) / 1e9,
        is_sparse
            ? "choose a few thousand columns with `top_variable`, or fit a PCA of all the rows with a count to `keep`"
            : "fit all the rows at once with `solver=randomized`, and a count to `keep`");
}

Matrix<double> root_of(Backend& backend, const backend::ScaledRows& z) {
    if (z.is_wide()) return backend.gather({z.samples, backend::Partition(z.samples.rows()), 0, z.scaling});
    Matrix<double> lower(z.samples.columns(), z.samples.columns());
    backend.triangle(z, lower);
    return transpose(lower);
}

Matrix<double> joined(Backend& backend, std::span<const MatrixView<const double>> roots) {
    const Index columns = roots.front().columns;
    Index rows = 0;
    for (const auto& root : roots) rows += root.rows;
    Matrix<double> stack = zeros<double>(std::max(rows, columns), columns);
    double* next = stack.data();
    for (const auto& root : roots) next = std::copy_n(root.data, root.rows * columns, next);
    Matrix<double> lower(columns, columns);
    backend.triangle({stack, backend::Scaling(columns)}, lower);
    return lower;
}

}  // namespace lowdim::linalg
