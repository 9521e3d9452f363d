#include "lowdim/group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "lowdim/error.hpp"

namespace lowdim {
namespace {

struct ErrorKind {
    bool (*matches)(const std::exception*);
    std::exception_ptr (*make)(const std::string&);
};

template <class Kind, class Caught = Kind>
constexpr ErrorKind kKind{[](const std::exception* error) { return dynamic_cast<const Caught*>(error) != nullptr; },
                          [](const std::string& message) { return std::make_exception_ptr(Kind(message)); }};

constexpr std::array kErrorKinds{kKind<InvalidArgument>, kKind<DataError>,   kKind<IoError>,
                                 kKind<DeviceError>,     kKind<OutOfMemory>, kKind<OutOfMemory, std::bad_alloc>,
                                 kKind<NumericalError>,  kKind<Cancelled>,   kKind<Error, std::exception>};

/// A byte for its kind, and then its message.
std::string packed(const std::exception& error) {
    const auto* kind = std::ranges::find_if(kErrorKinds, [&](const ErrorKind& each) { return each.matches(&error); });
    return static_cast<char>(kind - kErrorKinds.begin()) + std::string(error.what());
}

}  // namespace

// A rank that has failed gives the length of its message, negated, in place of a count.
std::vector<Index> Group::poll(Index count, std::string failure) {
    std::vector<Index> all(size_);
    all_gather(failure.empty() ? count : -std::ssize(failure), all);
    const auto failed = std::ranges::find_if(all, [](Index each) { return each < 0; });
    if (failed == all.end()) return all;
    const auto root = static_cast<int>(failed - all.begin());
    failure.resize(-*failed);
    spread(root, failure);
    agreed_ =
        kErrorKinds.at(failure.front()).make((root > 0 ? fmt::format("rank {}: ", root) : "") + failure.substr(1));
    std::rethrow_exception(agreed_);
}

void Group::together(const std::function<void()>& work) {
    std::string failure;
    try {
        work();
    } catch (const std::exception& error) {
        if (size_ == 1 || std::current_exception() == agreed_) throw;
        failure = packed(error);
    }
    poll(0, failure);
}

std::vector<Index> Group::gather(Index count) {
    if (count < 0) throw InvalidArgument(fmt::format("a rank's count is {}, but may not be negative", count));
    return poll(count, "");
}

Group::Place Group::place(Index count) {
    const std::vector<Index> counts = gather(count);
    return {std::reduce(counts.begin(), counts.begin() + rank_), std::reduce(counts.begin(), counts.end())};
}

std::string Group::broadcast(std::string bytes) {
    bytes.resize(gather(std::ssize(bytes)).front());
    gather(0);  // every rank found the memory
    spread(0, bytes);
    return bytes;
}

std::string Group::reduce(std::string bytes, const std::function<void(std::string&, std::string_view)>& fold) {
    for (int step = 1; step < size_; step *= 2) {
        const std::vector<Index> sizes = gather(std::ssize(bytes));
        const bool receives = rank_ % (2 * step) == 0 && rank_ + step < size_;
        std::string higher(receives ? sizes[rank_ + step] : 0, '\0');
        gather(0);
        if (receives) {
            receive(rank_ + step, higher);
            fold(bytes, higher);
        } else if (rank_ % (2 * step) == step) {
            send(rank_ - step, bytes);
            bytes_sent_ += std::ssize(std::exchange(bytes, {}));
        }
    }
    return bytes;
}

}  // namespace lowdim
