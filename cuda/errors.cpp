#include "cuda/errors.hpp"

#include <fmt/format.h>

#include "lowdim/error.hpp"

namespace lowdim::cuda {
namespace {

[[noreturn]] void fail(bool out_of_memory, const char* call, std::string_view reason) {
    cudaGetLastError();  // or the next launch would be blamed for it
    if (out_of_memory) throw OutOfMemory(fmt::format("out of device memory in {}", call));
    throw DeviceError(fmt::format("{} failed: {}", call, reason));
}

}  // namespace

void check(cudaError_t status, const char* call) {
    if (status != cudaSuccess) fail(status == cudaErrorMemoryAllocation, call, cudaGetErrorString(status));
}

void check(cublasStatus_t status, const char* call) {
    if (status != CUBLAS_STATUS_SUCCESS)
        fail(status == CUBLAS_STATUS_ALLOC_FAILED, call, cublasGetStatusString(status));
}

void check(cusolverStatus_t status, const char* call) {
    if (status == CUSOLVER_STATUS_SUCCESS) return;
    fail(status == CUSOLVER_STATUS_ALLOC_FAILED, call, fmt::format("status {}", static_cast<int>(status)));
}

}  // namespace lowdim::cuda
