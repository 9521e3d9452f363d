#pragma once

#include <atomic>
#include <cstddef>

#include "cuda/runtime.hpp"

namespace lowdim::cuda {

/// A GPU's memory, ordered on one stream. Freed memory is kept for the next call, up to an allowance.
class Pool {
public:
    struct Piece {
        void* memory = nullptr;  ///< null if the GPU refused
        std::size_t bytes = 0;
        bool is_pooled = false;
    };

    /// A GPU that has no pools allocates and frees with a wait.
    Pool(int index, cudaStream_t stream, std::size_t most_idle_bytes);

    Piece take(std::size_t bytes);

    /// Managed memory, which the driver pages in and out as the GPU has room.
    static Piece take_managed(std::size_t bytes);

    /// Any thread may call it.
    void give_back(const Piece& piece) noexcept;

    /// Waits for the queued frees, and returns idle memory to the driver, but for so many bytes.
    void trim(std::size_t idle_bytes = 0) noexcept;

    /// What the driver has free, and what lies idle here.
    std::size_t free_bytes() const;

private:
    cudaStream_t stream_;
    std::size_t most_idle_bytes_;
    Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
    std::atomic<std::size_t> used_ = 0;
    std::atomic<std::size_t> reserved_ = 0;  ///< the most that was used since the last trim
};

/// Whether the stream's work is going into a CUDA graph.
bool is_capturing(cudaStream_t stream) noexcept;

}  // namespace lowdim::cuda
