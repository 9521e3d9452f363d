#include "cuda/card.hpp"

#include "core/wording.hpp"
#include "cuda/algebra/elementwise.hpp"

namespace lowdim::cuda {
namespace {

int attribute(cudaDeviceAttr which, int index) {
    int value = 0;
    LOWDIM_CHECKED(cudaDeviceGetAttribute, &value, which, index);
    return value;
}

/// The peak of dense int8 products over that of float32 ones, roughly.
double i8_over_f32(int capability) {
    switch (capability) {
        case 75: return 16;  // T4
        case 80:
        case 90: return 32;   // A100, H100
        case 100: return 64;  // B200
        case 103: return 2;   // B300, whose int8 units gave way to narrower floats
        default: return capability < 75 ? 0 : 8;
    }
}

}  // namespace

Card::Card(int number)
    : index(number),
      capability(10 * attribute(cudaDevAttrComputeCapabilityMajor, index) +
                 attribute(cudaDevAttrComputeCapabilityMinor, index)),
      multiprocessors(attribute(cudaDevAttrMultiProcessorCount, index)),
      shared_bytes(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, index)),
      cooperates(attribute(cudaDevAttrCooperativeLaunch, index) != 0),
      pages(attribute(cudaDevAttrConcurrentManagedAccess, index) != 0),
      f64_slowdown(attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, index)),
      i8_speedup(i8_over_f32(capability)) {
    if (f64_slowdown <= 2 && capability >= 80) f64_slowdown = 1;  // by its tensor cores
}

double Card::f32_rate() const { return multiprocessors * (capability <= 80 ? 1.5e11 : 3e11); }

void check_kernels_load(const Card& card) {
    const cudaError_t status = load_a_kernel();
    if (status != cudaErrorNoKernelImageForDevice && status != cudaErrorInvalidDeviceFunction &&
        status != cudaErrorUnsupportedPtxVersion)
        return check(status, "loading a kernel");
    cudaGetLastError();
    constexpr int kOldest = CUDART_VERSION >= 13000 ? 75 : 70;
    const std::string remedy = card.capability >= kOldest ? fmt::format("build with CUDAARCHS={}", card.capability)
                               : card.capability >= 70    ? "it needs a build with CUDA 12"
                                                          : "it is too old";
    const char* joint =
        status == cudaErrorUnsupportedPtxVersion ? ", and the driver is too old to compile them: update it, or " : ": ";
    fail<DeviceError>("this build has no kernels for compute capability {}.{}{}{}", card.capability / 10,
                      card.capability % 10, joint, remedy);
}

}  // namespace lowdim::cuda
