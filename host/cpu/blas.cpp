#include "cpu/blas.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <mutex>

#include "cpu/fortran.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*, const float*, const int*,
            const float*, const int*, const float*, float*, const int*, std::size_t, std::size_t);
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*, std::size_t, std::size_t);
void sgemv_(const char*, const int*, const int*, const float*, const float*, const int*, const float*, const int*,
            const float*, float*, const int*, std::size_t);
void dgemv_(const char*, const int*, const int*, const double*, const double*, const int*, const double*, const int*,
            const double*, double*, const int*, std::size_t);
void ssyrk_(const char*, const char*, const int*, const int*, const float*, const float*, const int*, const float*,
            float*, const int*, std::size_t, std::size_t);
void dsyrk_(const char*, const char*, const int*, const int*, const double*, const double*, const int*, const double*,
            double*, const int*, std::size_t, std::size_t);
void dsyr2_(const char*, const int*, const double*, const double*, const int*, const double*, const int*, double*,
            const int*, std::size_t);

// Null with any BLAS but OpenBLAS.
[[gnu::weak]] char* openblas_get_config();
[[gnu::weak]] char* openblas_get_corename();
[[gnu::weak]] int openblas_get_parallel();
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
}
// NOLINTEND(readability-identifier-naming)

namespace lowdim::cpu::blas {
namespace {

constexpr int kUnitStep = 1;

template <Real T>
constexpr auto by_precision(auto* for_float, auto* for_double) {
    if constexpr (std::same_as<T, float>) {
        return for_float;
    } else {
        return for_double;
    }
}

/// OpenBLAS's OpenMP build follows the calling thread's setting. Its pthread build has one for the whole process, which
/// is 1 while any thread needs it so.
void add_serial_users(int change) {
    static std::mutex mutex;
    static int users = 0;
    static int threads_before = 0;
    if (openblas_get_parallel == nullptr || openblas_get_parallel() != 1) return;
    const std::scoped_lock lock(mutex);
    if (users == 0) threads_before = openblas_get_num_threads();
    users += change;
    openblas_set_num_threads(users > 0 ? 1 : threads_before);
}

}  // namespace

Serial::Serial() : openmp_before_(omp_get_max_threads()) {
    omp_set_num_threads(1);
    add_serial_users(1);
}

Serial::~Serial() {
    add_serial_users(-1);
    omp_set_num_threads(openmp_before_);
}

std::string description() {
    if (openblas_get_config == nullptr) return "BLAS";
    const std::string config = openblas_get_config();  // "OpenBLAS 0.3.21 DYNAMIC_ARCH ..."
    return fmt::format("{}, {} kernels", config.substr(0, config.find(' ', config.find(' ') + 1)),
                       openblas_get_corename());
}

std::vector<std::string> warnings() {
    std::vector<std::string> found;
#ifdef __x86_64__
    if (openblas_get_corename != nullptr && std::string_view(openblas_get_corename()) == "Prescott" &&
        __builtin_cpu_supports("avx2")) {
        found.push_back(
            fmt::format("OpenBLAS does not know this processor, and uses Prescott kernels that are 3 to 4 times "
                        "slower; set OPENBLAS_CORETYPE={}",
                        __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell"));
    }
#endif
    return found;
}

template <Real T>
void multiply(MatrixView<const T> left, bool transpose_left, MatrixView<const T> right, bool transpose_right,
              MatrixView<T> out, T factor, T keep) {
    const Serial serial;
    if (out.rows == 1 && !transpose_left) {  // GEMM takes three times as long over one row
        return by_precision<T>(sgemv_, dgemv_)(transpose_right ? "T" : "N", Extent(right.columns), Extent(right.rows),
                                               &factor, right.data, Extent(right.stride), left.data, &kUnitStep, &keep,
                                               out.data, &kUnitStep, 1);
    }
    by_precision<T>(sgemm_, dgemm_)(transpose_right ? "T" : "N", transpose_left ? "T" : "N", Extent(out.columns),
                                    Extent(out.rows), Extent(transpose_left ? left.rows : left.columns), &factor,
                                    right.data, Extent(right.stride), left.data, Extent(left.stride), &keep, out.data,
                                    Extent(out.stride), 1, 1);
}

template <Real T>
void row_products(MatrixView<const T> x, MatrixView<T> out) {
    const Serial serial;
    const T one = 1;
    const T zero = 0;
    by_precision<T>(ssyrk_, dsyrk_)("U", "T", Extent(out.rows), Extent(x.columns), &one, x.data, Extent(x.stride),
                                    &zero, out.data, Extent(out.stride), 1, 1);
}

template void multiply(MatrixView<const float>, bool, MatrixView<const float>, bool, MatrixView<float>, float, float);
template void multiply(MatrixView<const double>, bool, MatrixView<const double>, bool, MatrixView<double>, double,
                       double);
template void row_products(MatrixView<const float>, MatrixView<float>);
template void row_products(MatrixView<const double>, MatrixView<double>);

void subtract_symmetric_pair(MatrixView<double> a, const double* x, const double* y) {
    const Serial serial;
    const double minus_one = -1;
    dsyr2_("U", Extent(a.rows), &minus_one, x, &kUnitStep, y, &kUnitStep, a.data, Extent(a.stride), 1);
}

}  // namespace lowdim::cpu::blas
