// A group whose ranks are threads, so that the tests of groups need no MPI.
#pragma once

#include <atomic>
#include <barrier>
#include <thread>

#include "support/harness.hpp"

namespace test {

class ThreadGroup final : public Group {
public:
    /// Runs `work` on each rank. Returns the message that each threw, or "".
    static std::vector<std::string> run(int size, const std::function<void(Group&)>& work) {
        Shared shared{std::barrier<>(size), std::vector<Slot>(size)};
        std::vector<std::string> errors(size);
        std::vector<std::jthread> threads;
        for (int rank = 0; rank < size; ++rank) {
            threads.emplace_back([&, rank] {
                ThreadGroup group(rank, shared);
                try {
                    work(group);
                } catch (const Error& error) {
                    errors[rank] = error.what();
                }
            });
        }
        threads.clear();
        return errors;
    }

protected:
    void all_gather(Index own, std::span<Index> all) override {
        slot(rank()).count = own;
        shared_.barrier.arrive_and_wait();
        std::ranges::transform(shared_.slots, all.begin(), &Slot::count);
        shared_.barrier.arrive_and_wait();
    }
    void spread(int root, std::span<char> bytes) override {
        slot(rank()).bytes = {bytes.data(), bytes.size()};
        shared_.barrier.arrive_and_wait();
        if (rank() != root) std::ranges::copy(slot(root).bytes, bytes.begin());
        shared_.barrier.arrive_and_wait();
    }
    void send(int /*to*/, std::string_view bytes) override {
        slot(rank()).bytes = bytes;
        slot(rank()).offered = true;
        while (slot(rank()).offered) std::this_thread::yield();
    }
    void receive(int from, std::span<char> bytes) override {
        while (!slot(from).offered) std::this_thread::yield();
        std::ranges::copy(slot(from).bytes, bytes.begin());
        slot(from).offered = false;
    }

private:
    struct Slot {
        Index count = 0;
        std::string_view bytes;
        std::atomic<bool> offered = false;
    };
    struct Shared {
        std::barrier<> barrier;
        std::vector<Slot> slots;
    };

    ThreadGroup(int rank, Shared& shared) : Group(rank, static_cast<int>(shared.slots.size())), shared_(shared) {}
    Slot& slot(int rank) { return shared_.slots[rank]; }

    Shared& shared_;
};

}  // namespace test
