#include "cuda/runtime.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

namespace lowdim::cuda {
namespace {

std::atomic<bool> is_ending = false;

/// The driver's stack of contexts. The runtime cannot do its job: GPU 0 is current in a thread that has chosen none,
/// and `cudaSetDevice` starts a context on the GPU that it names, so the way back would open GPU 0.
class ContextStack {
public:
    static ContextStack& instance() {
        static ContextStack& stack = *new ContextStack;  // which a static `Device` may need to the last
        return stack;
    }

    /// Makes the context that the runtime uses on this GPU the current one, if the driver can.
    bool push(int index) {
        CUcontext context = driver_ != nullptr ? primary(index) : nullptr;
        return context != nullptr && push_(context) == CUDA_SUCCESS;
    }

    void pop() const {
        CUcontext context = nullptr;
        pop_(&context);
    }

private:
    template <class Function>
    Function* find(const char* name) const {
        return reinterpret_cast<Function*>(driver_ != nullptr ? dlsym(driver_, name) : nullptr);
    }

    CUcontext primary(int index) {
        const std::scoped_lock lock(mutex_);
        CUcontext& context = retained_[index];
        CUdevice device = 0;
        if (context == nullptr && (get_(&device, index) != CUDA_SUCCESS || retain_(&context, device) != CUDA_SUCCESS))
            context = nullptr;
        return context;
    }

    void* driver_ = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    decltype(cuDeviceGet)* get_ = find<decltype(cuDeviceGet)>("cuDeviceGet");
    decltype(cuDevicePrimaryCtxRetain)* retain_ = find<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
    decltype(cuCtxPushCurrent)* push_ = find<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
    decltype(cuCtxPopCurrent)* pop_ = find<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
    std::mutex mutex_;
    std::map<int, CUcontext> retained_;
};

}  // namespace

bool runtime_is_alive() {
    int current = 0;
    return !is_ending && cudaGetDevice(&current) == cudaSuccess;
}

void end_before_libraries() {
    std::atexit([] { is_ending = true; });
}

DeviceScope::DeviceScope(int index) noexcept {
    int before = 0;
    status_ = cudaGetDevice(&before);
    if (index == 0) may_return_to_0 = true;
    if (status_ != cudaSuccess || before == index) return;
    pushed_ = ContextStack::instance().push(index);
    if (pushed_) return;
    status_ = cudaSetDevice(index);
    if (status_ == cudaSuccess && (before > 0 || may_return_to_0)) return_to_ = before;
}

DeviceScope::~DeviceScope() {
    if (pushed_) ContextStack::instance().pop();
    if (return_to_ >= 0 && cudaSetDevice(return_to_) != cudaSuccess) cudaGetLastError();  // it is busy
}

}  // namespace lowdim::cuda
