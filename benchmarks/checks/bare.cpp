#include "checks/bare.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <utility>

namespace bench::bare {

template <Real T>
void multiply(MatrixView<const T> left, bool transpose_left, MatrixView<const T> right, bool transpose_right,
              MatrixView<T> out, T beta) {
    const auto rows = static_cast<int>(out.rows);
    const auto columns = static_cast<int>(out.columns);
    const auto depth = static_cast<int>(transpose_left ? left.rows : left.columns);
    if (rows == 1 && !transpose_left) {
        return std::get<std::same_as<T, double>>(std::pair(&cblas_sgemv, &cblas_dgemv))(
            CblasRowMajor, transpose_right ? CblasNoTrans : CblasTrans, static_cast<int>(right.rows),
            static_cast<int>(right.columns), 1, right.data, static_cast<int>(right.stride), left.data, 1, beta,
            out.data, 1);
    }
    std::get<std::same_as<T, double>>(std::pair(&cblas_sgemm, &cblas_dgemm))(
        CblasRowMajor, transpose_left ? CblasTrans : CblasNoTrans, transpose_right ? CblasTrans : CblasNoTrans, rows,
        columns, depth, 1, left.data, static_cast<int>(left.stride), right.data, static_cast<int>(right.stride), beta,
        out.data, columns);
}

template <Real T>
void syrk(MatrixView<const T> x, bool of_rows, MatrixView<T> out, T alpha, T beta) {
    const auto size = static_cast<int>(out.rows);
    const auto depth = static_cast<int>(of_rows ? x.columns : x.rows);
    std::get<std::same_as<T, double>>(std::pair(&cblas_ssyrk, &cblas_dsyrk))(
        CblasRowMajor, CblasLower, of_rows ? CblasNoTrans : CblasTrans, size, depth, alpha, x.data,
        static_cast<int>(x.stride), beta, out.data, size);
}

template void multiply(MatrixView<const float>, bool, MatrixView<const float>, bool, MatrixView<float>, float);
template void multiply(MatrixView<const double>, bool, MatrixView<const double>, bool, MatrixView<double>, double);
template void syrk(MatrixView<const float>, bool, MatrixView<float>, float, float);
template void syrk(MatrixView<const double>, bool, MatrixView<double>, double, double);

void cross_products(const HostView& x) {
    const auto compute = []<Real T>(MatrixView<const T> typed) {
        Matrix<T> out(typed.columns, typed.columns);
        syrk<T>(typed, false, out);
    };
    std::visit(compute, x);
}

Spectrum syevd(MatrixView<const double> symmetric, bool with_vectors) {
    const auto size = static_cast<int>(symmetric.rows);
    Spectrum spectrum{std::vector<double>(size), Matrix<double>(size, size)};
    std::copy_n(symmetric.data, symmetric.rows * size, spectrum.eigenvectors.data());

    if (LAPACKE_dsyevd(LAPACK_COL_MAJOR, with_vectors ? 'V' : 'N', 'U', size, spectrum.eigenvectors.data(), size,
                       spectrum.eigenvalues.data()) != 0)
        throw NumericalError("dsyevd failed");

    std::ranges::reverse(spectrum.eigenvalues);
    for (int k = 0; k < size / 2; ++k) {
        std::ranges::swap_ranges(spectrum.eigenvectors.row(k), spectrum.eigenvectors.row(size - 1 - k));
    }
    return spectrum;
}

}  // namespace bench::bare
