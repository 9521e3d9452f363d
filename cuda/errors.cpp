#include "cuda/errors.hpp"

#include "core/wording.hpp"

namespace lowdim::cuda {
namespace {

[[noreturn]] void throw_for(bool out_of_memory, const char* call, std::string_view reason) {
    cudaGetLastError();  // or the next launch would be blamed for it
    if (out_of_memory) fail<OutOfMemory>("out of device memory in {}", call);
    fail<DeviceError>("{} failed: {}", call, reason);
}

}  // namespace

void check(cudaError_t status, const char* call) {
    if (status != cudaSuccess) throw_for(status == cudaErrorMemoryAllocation, call, cudaGetErrorString(status));
}

void check(cublasStatus_t status, const char* call) {
    if (status != CUBLAS_STATUS_SUCCESS)
        throw_for(status == CUBLAS_STATUS_ALLOC_FAILED, call, cublasGetStatusString(status));
}

void check(cusparseStatus_t status, const char* call) {
    if (status == CUSPARSE_STATUS_SUCCESS) return;
    throw_for(status == CUSPARSE_STATUS_ALLOC_FAILED, call, fmt::format("status {}", static_cast<int>(status)));
}

void check(cusolverStatus_t status, const char* call) {
    if (status == CUSOLVER_STATUS_SUCCESS) return;
    throw_for(status == CUSOLVER_STATUS_ALLOC_FAILED, call, fmt::format("status {}", static_cast<int>(status)));
}

}  // namespace lowdim::cuda
