#include "cuda/algebra/solver.hpp"

#include "core/host_matrix.hpp"
#include "core/wording.hpp"
#include "cuda/algebra/elementwise.hpp"

namespace lowdim::cuda::solver {
namespace {

/// A row-major lower triangle, as cuSOLVER sees it.
constexpr cublasFillMode_t kLower = CUBLAS_FILL_MODE_UPPER;

/// One call of cuSOLVER's 64-bit interface, with the workspaces that it needs until it has run.
class Routine {
public:
    Routine(Context& context, const char* name) : context_(context), name_(name) {}

    /// Queues it, unless `query` refuses the size or the device could not hold the workspace beside so many bytes.
    bool start(std::size_t beside, auto* query, auto* routine, auto... arguments) {
        std::size_t device_bytes = 0;
        std::size_t host_bytes = 0;
        const cusolverStatus_t status =
            query(context_.cusolver(), parameters_.get(), arguments..., &device_bytes, &host_bytes);
        if (status == CUSOLVER_STATUS_INVALID_VALUE || status == CUSOLVER_STATUS_NOT_SUPPORTED) return false;
        check(status, name_);
        if (beside > 0 && !context_.could_hold(beside + device_bytes)) return false;

        device_work_ = context_.allocate(device_bytes);
        host_work_.resize(host_bytes);
        check(routine(context_.cusolver(), parameters_.get(), arguments..., device_work_.get(), device_bytes,
                      host_work_.data(), host_bytes, info_.data()),
              name_);
        return true;
    }

    /// Waits for it, and for all else that is queued.
    void finish() const {
        if (const int status = info_.front(); status != 0)
            fail<NumericalError>("a factorisation failed: {} returned {}", name_, status);
    }

private:
    Context& context_;
    const char* name_;
    Owned<cusolverDnParams_t, cusolverDnDestroyParams> parameters_ =
        created<cusolverDnDestroyParams>("cusolverDnCreateParams", cusolverDnCreateParams);
    Buffer<int> info_{context_, 1};
    std::shared_ptr<void> device_work_;
    std::vector<std::byte> host_work_;
};

}  // namespace

// cuSOLVER puts the values in rising order, and overwrites each row of the matrix with a vector.
std::optional<Eigensystem> symmetric_eigen(const SharedContext& context, MatrixView<const double> symmetric,
                                           const Wanted& wanted) {
    const Index order = symmetric.rows;
    const std::size_t bytes = detail::matrix_bytes(order, order, sizeof(double));
    if (!context->could_hold(2 * bytes)) return std::nullopt;
    const bool partial =
        wanted.no_others && 4 * wanted.at_once <= order && context->strategies().leading_eigenvectors();
    const Index found = partial ? wanted.at_once : order;
    const auto mode = wanted.vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;

    const auto matrix = std::make_shared<Matrix<double>>(context->clone(symmetric));
    const Buffer<double> rising(*context, order);
    Routine routine(*context, partial ? "cusolverDnXsyevdx" : "cusolverDnXsyevd");
    double no_bound = 0;
    Index counted = 0;
    const bool started =
        partial ? routine.start(2 * bytes, cusolverDnXsyevdx_bufferSize, cusolverDnXsyevdx, mode, CUSOLVER_EIG_RANGE_I,
                                CUBLAS_FILL_MODE_LOWER, order, CUDA_R_64F, matrix->data(), order, &no_bound, &no_bound,
                                order - found + 1, order, &counted, CUDA_R_64F, rising.data(), CUDA_R_64F)
                : routine.start(2 * bytes, cusolverDnXsyevd_bufferSize, cusolverDnXsyevd, mode, CUBLAS_FILL_MODE_LOWER,
                                order, CUDA_R_64F, matrix->data(), order, CUDA_R_64F, rising.data(), CUDA_R_64F);
    if (!started) return std::nullopt;

    const auto last = [matrix, found](Index count) { return matrix->view().slice_rows(found - count, count); };
    const auto fetched = std::make_shared<Matrix<double>>(wanted.at_once, order);
    std::vector<double> values(found);
    rising.queue_download(values);
    context->queue_copy(last(wanted.at_once), fetched->view());
    routine.finish();
    std::ranges::reverse(values);

    const auto vectors = [context, last, fetched](Index count) {
        if (count <= fetched->rows()) return last_rows_reversed(*fetched, count);
        const Call later(*context);
        Matrix<double> more(count, fetched->columns());
        context->copy(last(count), more.view());
        return last_rows_reversed(more, count);
    };
    return Eigensystem{std::move(values), vectors};
}

// These two take the 32-bit interface, which has no workspace on the host, and so needs no wait.
Buffer<int> cholesky(Context& context, MatrixView<double> a) {
    const auto order = static_cast<int>(a.rows);
    const auto stride = static_cast<int>(a.stride);
    int size = 0;
    LOWDIM_CHECKED(cusolverDnDpotrf_bufferSize, context.cusolver(), kLower, order, a.data, stride, &size);
    const Buffer<double> work(context, size);
    Buffer<int> info(context, 1);
    LOWDIM_CHECKED(cusolverDnDpotrf, context.cusolver(), kLower, order, a.data, stride, work.data(), size, info.data());
    return info;
}

void solve_factored(Context& context, MatrixView<const double> lower, MatrixView<double> sides) {
    const Buffer<int> info(context, 1);  // which can only blame an argument, as the status does too
    LOWDIM_CHECKED(cusolverDnDpotrs, context.cusolver(), kLower, lower.rows, sides.rows, lower.data, lower.stride,
                   sides.data, sides.stride, info.data());
}

void reduce_to_lower(Context& context, MatrixView<double> a) {
    const Buffer<double> reflector_factors(context, a.rows);
    Routine routine(context, "cusolverDnXgeqrf");
    if (!routine.start(0, cusolverDnXgeqrf_bufferSize, cusolverDnXgeqrf, a.columns, a.rows, CUDA_R_64F, a.data,
                       a.stride, CUDA_R_64F, reflector_factors.data(), CUDA_R_64F))
        fail<DeviceError>("cusolverDnXgeqrf refuses a matrix of {} × {}", a.columns, a.rows);
    routine.finish();
    clear_upper(context, a.slice_columns(0, a.rows));
}

}  // namespace lowdim::cuda::solver
