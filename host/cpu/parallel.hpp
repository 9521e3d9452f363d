#pragma once

#include <algorithm>

#include "lowdim/matrix.hpp"

namespace lowdim::cpu {

/// How many of `threads` have enough to do in a loop over this many elements.
inline int workers_for(Index elements, int threads) {
    constexpr Index kElementsPerWorker = 1 << 15;
    return static_cast<int>(std::clamp<Index>(elements / kElementsPerWorker, 1, threads));
}

/// Calls `work(worker, begin, end)` on an even share of [0, count) for each worker. The shares are fixed, so sums
/// repeat bit for bit. `work` must not throw.
template <class Work>
void share_out(Index count, int workers, const Work& work) {
    if (workers == 1) return work(0, Index{0}, count);
#pragma omp parallel for num_threads(workers) schedule(static)
    for (int worker = 0; worker < workers; ++worker) {
        work(worker, count * worker / workers, count * (worker + 1) / workers);
    }
}

}  // namespace lowdim::cpu
