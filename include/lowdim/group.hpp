// Processes that work as one. <lowdim/mpi.hpp> makes a group of an MPI communicator, and docs/mpi.md has the rules.
//
// A fit that takes a group takes each rank's share of the rows, in the order of the ranks. A share may be empty. Every
// rank gives the same options, and gets the same error, or the model of all the rows, to rounding and with the same
// split.
#pragma once

#include <exception>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lowdim/export.hpp"
#include "lowdim/matrix.hpp"

namespace lowdim {

/// Every rank must make the same calls in the same order. Each call starts by asking whether another rank has failed,
/// so that none waits for one that will never come.
class LOWDIM_API Group {
public:
    Group(int rank, int size) : rank_(rank), size_(size) {}
    virtual ~Group() = default;
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;

    /// One process by itself. Any number of threads may use it.
    static Group& alone();

    int rank() const { return rank_; }
    int size() const { return size_; }

    /// If `work` throws on any rank, this throws on all: the lowest such rank's error, as a `lowdim::Error` of its
    /// kind.
    void together(const std::function<void()>& work);

    /// Every rank's count, which may not be negative.
    std::vector<Index> gather(Index count);

    struct Place {
        Index before;  ///< the sum of the lower ranks' counts
        Index total;
    };
    Place place(Index count);

    /// The sums of all the ranks' values, entry by entry, on every rank.
    std::vector<double> sum(const std::vector<double>& values);

    /// Rank 0's bytes, on every rank.
    std::string broadcast(std::string bytes);

    /// Folds each rank's bytes into those of the ranks below it, along a binary tree. The result is rank 0's.
    std::string reduce(std::string bytes, const std::function<void(std::string& lower, std::string_view higher)>& fold);

    /// What this rank has sent in `reduce`.
    Index bytes_sent() const { return bytes_sent_; }

protected:
    virtual void all_gather(Index own, std::span<Index> all) = 0;
    virtual void spread(int root, std::span<char> bytes) = 0;
    virtual void send(int to, std::string_view bytes) = 0;
    virtual void receive(int from, std::span<char> bytes) = 0;

private:
    std::vector<Index> poll(Index count, std::string failure);

    int rank_;
    int size_;
    Index bytes_sent_ = 0;
    std::exception_ptr agreed_;  ///< the last failure that every rank knows of
};

}  // namespace lowdim
