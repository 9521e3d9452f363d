#include "bare.hpp"

#include <algorithm>

#include "lowdim/error.hpp"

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
namespace {

template <class T>
Matrix<T> syrk_with(auto* routine, const Matrix<T>& x) {
    const auto rows = static_cast<int>(x.rows());
    const auto columns = static_cast<int>(x.columns());
    const T factor = 1 / static_cast<T>(rows);
    const T zero = 0;
    Matrix<T> out(columns, columns);
    routine("U", "N", &columns, &rows, &factor, x.data(), &columns, &zero, out.data(), &columns, 1, 1);
    return out;
}

}  // namespace

void add_product(const Matrix<float>& left, const Matrix<float>& right, Matrix<float>& out) {
    const auto rows = static_cast<int>(out.rows());
    const auto columns = static_cast<int>(out.columns());
    const auto depth = static_cast<int>(right.rows());
    const float one = 1;
    sgemm_("N", "N", &columns, &rows, &depth, &one, right.data(), &columns, left.data(), &depth, &one, out.data(),
           &columns, 1, 1);
}

void add_product(lowdim::MatrixView<const double> left, bool transpose_left, lowdim::MatrixView<const double> right,
                 bool transpose_right, Matrix<double>& out) {
    const auto rows = static_cast<int>(out.rows());
    const auto columns = static_cast<int>(out.columns());
    const auto depth = static_cast<int>(transpose_left ? left.rows : left.columns);
    const auto left_stride = static_cast<int>(left.stride);
    const auto right_stride = static_cast<int>(right.stride);
    const double one = 1;
    dgemm_(transpose_right ? "T" : "N", transpose_left ? "T" : "N", &columns, &rows, &depth, &one, right.data,
           &right_stride, left.data, &left_stride, &one, out.data(), &columns, 1, 1);
}

Matrix<float> syrk(const Matrix<float>& x) { return syrk_with(ssyrk_, x); }
Matrix<double> syrk(const Matrix<double>& x) { return syrk_with(dsyrk_, x); }

lowdim::Spectrum syevd(const Matrix<double>& symmetric) {
    const auto size = static_cast<int>(symmetric.rows());
    lowdim::Spectrum spectrum{std::vector<double>(size), Matrix<double>(size, size)};
    std::copy_n(symmetric.data(), size * size, spectrum.eigenvectors.data());

    const auto call = [&](double* work, int work_size, int* integers, int integer_size) {
        int info = 0;
        dsyevd_("V", "L", &size, spectrum.eigenvectors.data(), &size, spectrum.eigenvalues.data(), work, &work_size,
                integers, &integer_size, &info, 1, 1);
        if (info != 0) throw lowdim::NumericalError("dsyevd failed");
    };
    double work_size = 0;
    int integer_size = 0;
    call(&work_size, -1, &integer_size, -1);
    Matrix<double> work(1, static_cast<lowdim::Index>(work_size));
    std::vector<int> integers(integer_size);
    call(work.data(), static_cast<int>(work_size), integers.data(), integer_size);

    std::ranges::reverse(spectrum.eigenvalues);
    for (int k = 0; k < size / 2; ++k) {
        std::ranges::swap_ranges(spectrum.eigenvectors.row(k), spectrum.eigenvectors.row(size - 1 - k));
    }
    return spectrum;
}

}  // namespace bench::bare
