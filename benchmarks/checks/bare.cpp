#include "checks/bare.hpp"

#include <algorithm>
#include <utility>

// Fortran sees each row-major matrix transposed. The trailing sizes are the lengths of the character arguments.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*, const float*, const int*,
            const float*, const int*, const float*, float*, const int*, std::size_t, std::size_t);
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*, std::size_t, std::size_t);
void ssyrk_(const char*, const char*, const int*, const int*, const float*, const float*, const int*, const float*,
            float*, const int*, std::size_t, std::size_t);
void dsyrk_(const char*, const char*, const int*, const int*, const double*, const double*, const int*, const double*,
            double*, const int*, std::size_t, std::size_t);
void dsyevd_(const char*, const char*, const int*, double*, const int*, double*, double*, const int*, int*, const int*,
             int*, std::size_t, std::size_t);
}
// NOLINTEND(readability-identifier-naming)

namespace bench::bare {

template <Real T>
void multiply(MatrixView<const T> left, bool transpose_left, MatrixView<const T> right, bool transpose_right,
              MatrixView<T> out, T keep) {
    const auto rows = static_cast<int>(out.rows);
    const auto columns = static_cast<int>(out.columns);
    const auto depth = static_cast<int>(transpose_left ? left.rows : left.columns);
    const auto left_stride = static_cast<int>(left.stride);
    const auto right_stride = static_cast<int>(right.stride);
    const T one = 1;
    std::get<std::same_as<T, double>>(std::pair(&sgemm_, &dgemm_))(
        transpose_right ? "T" : "N", transpose_left ? "T" : "N", &columns, &rows, &depth, &one, right.data,
        &right_stride, left.data, &left_stride, &keep, out.data, &columns, 1, 1);
}

template <Real T>
void syrk(MatrixView<const T> x, bool of_rows, MatrixView<T> out, T factor, T keep) {
    const auto size = static_cast<int>(out.rows);
    const auto depth = static_cast<int>(of_rows ? x.columns : x.rows);
    const auto stride = static_cast<int>(x.stride);
    std::get<std::same_as<T, double>>(std::pair(&ssyrk_, &dsyrk_))("U", of_rows ? "T" : "N", &size, &depth, &factor,
                                                                   x.data, &stride, &keep, out.data, &size, 1, 1);
}

template void multiply(MatrixView<const float>, bool, MatrixView<const float>, bool, MatrixView<float>, float);
template void multiply(MatrixView<const double>, bool, MatrixView<const double>, bool, MatrixView<double>, double);
template void syrk(MatrixView<const float>, bool, MatrixView<float>, float, float);
template void syrk(MatrixView<const double>, bool, MatrixView<double>, double, double);

void cross_products(const AnyView& x) {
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

    const auto call = [&](double* work, int work_size, int* integers, int integer_size) {
        int info = 0;
        dsyevd_(with_vectors ? "V" : "N", "U", &size, spectrum.eigenvectors.data(), &size, spectrum.eigenvalues.data(),
                work, &work_size, integers, &integer_size, &info, 1, 1);
        if (info != 0) throw NumericalError("dsyevd failed");
    };
    double work_size = 0;
    int integer_size = 0;
    call(&work_size, -1, &integer_size, -1);
    Matrix<double> work(1, static_cast<Index>(work_size));
    std::vector<int> integers(integer_size);
    call(work.data(), static_cast<int>(work_size), integers.data(), integer_size);

    std::ranges::reverse(spectrum.eigenvalues);
    for (int k = 0; k < size / 2; ++k) {
        std::ranges::swap_ranges(spectrum.eigenvectors.row(k), spectrum.eigenvectors.row(size - 1 - k));
    }
    return spectrum;
}

}  // namespace bench::bare
