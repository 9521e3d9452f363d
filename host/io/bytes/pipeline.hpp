#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "core/threads.hpp"
#include "lowdim/matrix.hpp"

namespace lowdim::io {

/// Each thread takes a block through three steps, so that it stays in one cache, until `read(block)` returns false.
/// Only `work` runs on several blocks at once, and `store(block, worker)` gets them in the order of `read`. So it is
/// the earliest block's exception that is thrown. Worker 0 is the calling thread.
template <class Block>
void run_pipeline(int threads, const auto& read, const auto& work, const auto& store) {
    std::mutex reading;
    Index next_ticket = 0;
    std::atomic<Index> turn = 0;
    Condition turned;
    std::atomic<bool> ended = false;
    std::exception_ptr failure;
    run_shares(threads, [&](int worker) {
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
            turned.wait([&] { return turn == ticket; });
            try {
                if (!ended && own_failure) std::rethrow_exception(own_failure);
                if (!ended && filled) store(block, worker);
            } catch (...) {
                failure = std::current_exception();
            }
            if (failure || !filled) ended = true;
            ++turn;
            turned.notify();
        }
    });
    if (failure) std::rethrow_exception(failure);
}

}  // namespace lowdim::io
