#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "lowdim/matrix.hpp"

namespace lowdim::io {

/// Each thread takes a block through three steps, so that it stays in one cache, until `read(block)` returns false.
/// Only `work` runs on several blocks at once, and `store` gets them in the order of `read`. So it is the earliest
/// block's exception that is thrown.
template <class Block>
void relay(int threads, const auto& read, const auto& work, const auto& store) {
    std::mutex reading;
    Index next_ticket = 0;
    std::atomic<Index> turn = 0;
    std::atomic<bool> ended = false;
    std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
    for (Block block; !ended;) {
        Index ticket = 0;
        bool filled = false;
        std::exception_ptr own_failure;
        try {
            std::unique_lock lock(reading);
            ticket = next_ticket++;
            filled = read(block);
            lock.unlock();
            if (filled) work(block);
        } catch (...) {
            own_failure = std::current_exception();
        }
        while (turn != ticket) std::this_thread::yield();  // waking from sleep would take longer than the wait
        try {
            if (!ended && own_failure) std::rethrow_exception(own_failure);
            if (!ended && filled) store(block);
        } catch (...) {
            failure = std::current_exception();
        }
        if (failure || !filled) ended = true;
        ++turn;
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace lowdim::io
