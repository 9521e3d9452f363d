// Living in a process beside other users of CUDA: their current device, and the end of the runtime.
#pragma once

#include <atomic>
#include <memory>
#include <type_traits>

#include "cuda/errors.hpp"

namespace lowdim::cuda {

/// Whether CUDA may still be called. It may not once the process is ending, as when a static `Device` is destroyed, nor
/// in a child of `fork`. The driver then frees what is left.
bool runtime_is_alive();

/// Has `runtime_is_alive` turn false at exit, ahead of the teardown of all that is loaded so far.
void end_before_libraries();

/// Makes a GPU the thread's current one, and afterwards leaves the thread as it was. It touches no other GPU.
class DeviceScope {
public:
    explicit DeviceScope(int index) noexcept;
    ~DeviceScope();
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;

    /// Why the GPU could not be made current, if it could not.
    cudaError_t status() const { return status_; }

    /// Where the driver does not switch, the way back to GPU 0 would open it. So that is taken only once it may be in
    /// use.
    static inline std::atomic<bool> may_return_to_0 = false;

private:
    cudaError_t status_ = cudaSuccess;
    bool pushed_ = false;
    int return_to_ = -1;
};

template <auto Destroy>
struct Destroyer {
    void operator()(auto* handle) const {
        if (runtime_is_alive()) Destroy(handle);
    }
};

/// Owns a CUDA handle. Its GPU must be the current one when it ends.
template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// The handle that `create(&handle, arguments...)` makes.
template <auto Destroy, class Status, class Handle, class... Parameters>
Owned<Handle, Destroy> created(const char* name, Status (*create)(Handle*, Parameters...),
                               std::type_identity_t<Parameters>... arguments) {
    Handle handle = nullptr;
    check(create(&handle, arguments...), name);
    return Owned<Handle, Destroy>(handle);
}

}  // namespace lowdim::cuda
