#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <cusparse.h>

namespace lowdim::cuda {

/// Each throws `OutOfMemory` or `DeviceError`, with the name of the call, unless it succeeded.
void check(cudaError_t status, const char* call);
void check(cublasStatus_t status, const char* call);
void check(cusolverStatus_t status, const char* call);
void check(cusparseStatus_t status, const char* call);

}  // namespace lowdim::cuda

/// Calls a function of the runtime or of a library, and checks its status.
#define LOWDIM_CHECKED(function, ...) ::lowdim::cuda::check(function(__VA_ARGS__), #function)
