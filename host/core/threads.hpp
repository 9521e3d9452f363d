// lowdim's own threads. OpenMP's, and with them BLAS's, spin until every one has arrived, so on a busy machine each
// step lasts a time slice. These sleep, and a step never waits for a thread that has not started on it.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "lowdim/export.hpp"

namespace lowdim {

/// `asked`, or for 0 as many as OpenMP would use, within the CPU quota of the process's container.
LOWDIM_API int thread_count(int asked = 0);

/// Calls `work(share)` once for each share from 0 to `shares`, and then throws what one of them threw. Share 0 runs on
/// the calling thread. The others go to whichever thread is free first, so none may wait for a later one to start.
LOWDIM_API void run_shares(int shares, const std::function<void(int share)>& work);

/// Lets threads wait for a condition on atomics, which another makes true before it calls `notify`.
class Condition {
public:
    /// Polls for about as long as sleeping and waking would take, calling `pause` between looks, and then sleeps.
    void wait(const auto& holds, const auto& pause) {
        using Clock = std::chrono::steady_clock;
        const auto end = Clock::now() + std::chrono::microseconds(100);
        while (Clock::now() < end) {
            if (holds()) return;
            pause();
        }
        std::unique_lock lock(mutex_);
        ++sleepers_;
        woken_.wait(lock, holds);
        --sleepers_;
    }
    void wait(const auto& holds) {
        wait(holds, [] {});
    }

    void notify() {
        if (sleepers_ == 0) return;
        mutex_.lock();  // a sleeper has either not looked yet, or is asleep
        mutex_.unlock();
        woken_.notify_all();
    }

private:
    std::mutex mutex_;
    std::condition_variable woken_;
    std::atomic<int> sleepers_ = 0;
};

}  // namespace lowdim
