#include "cuda/algebra/solver.hpp"

#include "core/wording.hpp"
#include "cuda/algebra/elementwise.hpp"

namespace lowdim::cuda::solver {
namespace {

auto create_parameters() { return created<cusolverDnDestroyParams>("cusolverDnCreateParams", cusolverDnCreateParams); }

/// Calls a routine of cuSOLVER's 64-bit interface with the workspaces that `query` asks for, and waits for its verdict.
template <class... Arguments>
int attempt(Context& context, const char* name, auto* query, auto* routine, Arguments... arguments) {
    const auto parameters = create_parameters();
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    check(query(context.cusolver(), parameters.get(), arguments..., &device_bytes, &host_bytes), name);

    const std::shared_ptr<void> device_work = context.allocate(device_bytes);
    std::vector<std::byte> host_work(host_bytes);
    const Buffer<int> info(context, 1);
    check(routine(context.cusolver(), parameters.get(), arguments..., device_work.get(), device_bytes, host_work.data(),
                  host_bytes, info.data()),
          name);
    return info.front();
}

/// Runs a routine that must succeed.
void run(Context& context, const char* name, auto... rest) {
    if (const int status = attempt(context, name, rest...); status != 0) {
        fail<NumericalError>("a factorisation failed: {} returned {}", name, status);
    }
}

}  // namespace

std::vector<double> symmetric_eigen(Context& context, MatrixView<double> a, bool with_vectors) {
    const Buffer<double> on_device(context, a.rows);
    run(context, "cusolverDnXsyevd", cusolverDnXsyevd_bufferSize, cusolverDnXsyevd,
        with_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR, CUBLAS_FILL_MODE_LOWER, a.rows,
        CUDA_R_64F, a.data, a.stride, CUDA_R_64F, on_device.data(), CUDA_R_64F);
    std::vector<double> values(a.rows);
    on_device.download(values);
    return values;
}

bool solve_positive(Context& context, MatrixView<double> a, MatrixView<double> sides) {
    if (attempt(context, "cusolverDnXpotrf", cusolverDnXpotrf_bufferSize, cusolverDnXpotrf, CUBLAS_FILL_MODE_LOWER,
                a.rows, CUDA_R_64F, a.data, a.stride, CUDA_R_64F) != 0) {
        return false;
    }
    const auto parameters = create_parameters();
    const Buffer<int> info(context, 1);  // which can only blame an argument, as the status does too
    LOWDIM_CHECKED(cusolverDnXpotrs, context.cusolver(), parameters.get(), CUBLAS_FILL_MODE_LOWER, a.rows, sides.rows,
                   CUDA_R_64F, a.data, a.stride, CUDA_R_64F, sides.data, sides.stride, info.data());
    context.wait();
    return true;
}

void reduce_to_lower(Context& context, MatrixView<double> a) {
    const Buffer<double> reflector_factors(context, a.rows);
    run(context, "cusolverDnXgeqrf", cusolverDnXgeqrf_bufferSize, cusolverDnXgeqrf, a.columns, a.rows, CUDA_R_64F,
        a.data, a.stride, CUDA_R_64F, reflector_factors.data(), CUDA_R_64F);
    clear_upper(context, a.slice_columns(0, a.rows));
}

}  // namespace lowdim::cuda::solver
