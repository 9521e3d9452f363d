#include "cpu/algebra/blas.hpp"

#include <cblas.h>
#include <omp.h>

#include <cstdlib>
#include <mutex>

#include "core/wording.hpp"
#include "cpu/kernels/instruction_set.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-redundant-declaration): they are null with any BLAS but
// OpenBLAS
extern "C" {
[[gnu::weak]] char* openblas_get_config();
[[gnu::weak]] char* openblas_get_corename();
[[gnu::weak]] int openblas_get_parallel();
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
[[gnu::weak]] void gotoblas_dynamic_quit();
[[gnu::weak]] void gotoblas_dynamic_init();
}
// NOLINTEND(readability-identifier-naming, readability-redundant-declaration)

namespace lowdim::cpu::blas {
namespace {

template <Real T>
constexpr auto by_precision(auto* for_float, auto* for_double) {
    return std::get<std::same_as<T, double>>(std::pair(for_float, for_double));
}

CBLAS_TRANSPOSE flag(bool transposed) { return transposed ? CblasTrans : CblasNoTrans; }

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

#ifdef __x86_64__
/// OpenBLAS picks its kernels by the processor's model, and takes a model that is newer than itself for a Prescott or a
/// Barcelona, which is 3 to 4 times slower. This has it pick again, by the instructions that the processor has.
[[gnu::constructor]] void correct_openblas_kernels() {
    constexpr const char* kSetting = "OPENBLAS_CORETYPE";
    if (gotoblas_dynamic_init == nullptr || gotoblas_dynamic_quit == nullptr || std::getenv(kSetting) != nullptr)
        return;
    __builtin_cpu_init();
    const std::string_view core = openblas_get_corename();
    if ((core != "Prescott" && core != "Barcelona") || !processor_has(InstructionSet::avx2)) return;
    setenv(kSetting, processor_has(InstructionSet::avx512) ? "SkylakeX" : "Haswell", 1);
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
    unsetenv(kSetting);
}
#endif

}  // namespace

int extent(Index value) {
    if (!std::in_range<int>(value))
        fail<InvalidArgument>("an extent of {} is beyond the 32-bit indices of BLAS", value);
    return static_cast<int>(value);
}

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

template <Real T>
void multiply(MatrixView<const T> left, bool transpose_left, MatrixView<const T> right, bool transpose_right,
              MatrixView<T> out, T alpha, T beta) {
    const Serial serial;
    if (out.rows == 1 && !transpose_left) {  // GEMM takes three times as long over one row
        return by_precision<T>(cblas_sgemv, cblas_dgemv)(CblasRowMajor, flag(!transpose_right), extent(right.rows),
                                                         extent(right.columns), alpha, right.data, extent(right.stride),
                                                         left.data, 1, beta, out.data, 1);
    }
    by_precision<T>(cblas_sgemm, cblas_dgemm)(
        CblasRowMajor, flag(transpose_left), flag(transpose_right), extent(out.rows), extent(out.columns),
        extent(transpose_left ? left.rows : left.columns), alpha, left.data, extent(left.stride), right.data,
        extent(right.stride), beta, out.data, extent(out.stride));
}

template <Real T>
void row_products(MatrixView<const T> x, MatrixView<T> out) {
    const Serial serial;
    by_precision<T>(cblas_ssyrk, cblas_dsyrk)(CblasRowMajor, CblasLower, CblasNoTrans, extent(out.rows),
                                              extent(x.columns), 1, x.data, extent(x.stride), 0, out.data,
                                              extent(out.stride));
}

template void multiply(MatrixView<const float>, bool, MatrixView<const float>, bool, MatrixView<float>, float, float);
template void multiply(MatrixView<const double>, bool, MatrixView<const double>, bool, MatrixView<double>, double,
                       double);
template void row_products(MatrixView<const float>, MatrixView<float>);
template void row_products(MatrixView<const double>, MatrixView<double>);

void solve_lower(MatrixView<const double> lower, MatrixView<double> x, bool transposed) {
    const Serial serial;
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, flag(transposed), CblasNonUnit, extent(x.rows), extent(x.columns),
                1, lower.data, extent(lower.stride), x.data, extent(x.stride));
}

void divide_by_upper(MatrixView<double> x, MatrixView<const double> lower) {
    const Serial serial;
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, extent(x.rows), extent(x.columns), 1,
                lower.data, extent(lower.stride), x.data, extent(x.stride));
}

void subtract_symmetric_pair(MatrixView<double> a, const double* x, const double* y) {
    const Serial serial;
    cblas_dsyr2(CblasRowMajor, CblasLower, extent(a.rows), -1, x, 1, y, 1, a.data, extent(a.stride));
}

}  // namespace lowdim::cpu::blas
