#pragma once

#include <algorithm>
#include <atomic>
#include <functional>

#include "core/arithmetic.hpp"
#include "core/threads.hpp"

namespace lowdim {

/// How many of `threads` have enough to do in a loop over this many elements.
inline int workers_for(Index elements, int threads) {
    constexpr Index kElementsPerWorker = 1 << 15;
    return static_cast<int>(std::clamp<Index>(elements / kElementsPerWorker, 1, threads));
}

/// Calls `work(worker, begin, end)` on an even share of [0, count) for each worker. The shares are fixed, so sums
/// repeat bit for bit.
template <class Work>
void share_out(Index count, int workers, const Work& work) {
    if (workers == 1) return work(0, Index{0}, count);
    run_shares(workers, [&](int worker) { work(worker, count * worker / workers, count * (worker + 1) / workers); });
}

/// Calls `work(worker, task)` for each of `count` tasks, on whichever worker is free, so no result may depend on that.
/// Between rounds of `per_round` tasks for each worker, the calling thread reports.
template <class Work>
void deal_out(Index count, int workers, Index per_round, const std::function<void(double share_done)>& report,
              const Work& work) {
    for (Index first = 0; first < count; first += per_round * workers) {
        report(static_cast<double>(first) / static_cast<double>(count));
        const Index end = std::min(first + per_round * workers, count);
        std::atomic<Index> next = first;
        run_shares(static_cast<int>(std::min<Index>(workers, end - first)), [&](int worker) {
            for (Index task = next++; task < end; task = next++) work(worker, task);
        });
    }
}

/// The same in one round, with no report.
template <class Work>
void deal_out(Index count, int workers, const Work& work) {
    deal_out(
        count, workers, count, [](double) {}, work);
}

}  // namespace lowdim
