#include "lowdim/group.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <numeric>
#include <sstream>
#include <utility>

#include "core/wording.hpp"
#include "distributed/packing.hpp"

namespace lowdim {
namespace {

struct ErrorKind {
    bool (*matches)(const std::exception*);
    std::exception_ptr (*make)(const Error& fields);
};

template <class Kind, class Caught = Kind>
constexpr ErrorKind kKind{[](const std::exception* error) { return dynamic_cast<const Caught*>(error) != nullptr; },
                          [](const Error& fields) {
                              Kind error("");
                              static_cast<Error&>(error) = fields;
                              return std::make_exception_ptr(error);
                          }};

constexpr std::array kErrorKinds{kKind<InvalidArgument>, kKind<DataError>,   kKind<IoError>,
                                 kKind<DeviceError>,     kKind<OutOfMemory>, kKind<OutOfMemory, std::bad_alloc>,
                                 kKind<NumericalError>,  kKind<Cancelled>,   kKind<Error, std::exception>};

/// An error as text: its kind, row, column and quoted `argument`, and then its message.
std::string packed(const std::exception& error) {
    const auto* kind = std::ranges::find_if(kErrorKinds, [&](const ErrorKind& each) { return each.matches(&error); });
    const auto* ours = dynamic_cast<const Error*>(&error);
    const Error fields = ours != nullptr ? *ours : Error("");
    return fmt::format("{} {} {} \"{}\"{}", kind - kErrorKinds.begin(), fields.row.value_or(-1),
                       fields.column.value_or(-1), fields.argument, error.what());
}

std::exception_ptr unpacked(const std::string& text, int rank) {
    Index kind = 0;
    Index row = 0;
    Index column = 0;
    std::string argument;
    std::istringstream stream(text);
    stream >> kind >> row >> column >> std::quoted(argument);
    Error error((rank > 0 ? fmt::format("rank {}: ", rank) : "") + text.substr(stream.tellg()));
    error.argument = argument;
    if (row >= 0) error.row = row;
    if (column >= 0) error.column = column;
    return kErrorKinds.at(kind).make(error);
}

class Alone final : public Group {
public:
    Alone() : Group(0, 1) {}

protected:
    void all_gather(Index own, std::span<Index> all) override { all.front() = own; }
    void spread(int /*root*/, std::span<char> /*bytes*/) override {}
    void send(int /*to*/, std::string_view /*bytes*/) override { std::terminate(); }  // there is no other rank
    void receive(int /*from*/, std::span<char> /*bytes*/) override { std::terminate(); }
};

}  // namespace

Group& Group::alone() {
    static Alone process;
    return process;
}

// A rank that has failed gives the length of its message, negated, in place of a count.
std::vector<Index> Group::poll(Index count, std::string failure) {
    std::vector<Index> all(size_);
    all_gather(failure.empty() ? count : -std::ssize(failure), all);
    const auto failed = std::ranges::find_if(all, [](Index each) { return each < 0; });
    if (failed == all.end()) return all;
    const auto root = static_cast<int>(failed - all.begin());
    failure.resize(-*failed);
    spread(root, failure);
    agreed_ = unpacked(failure, root);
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
    if (count < 0) fail<InvalidArgument>("a rank's count is {}, but may not be negative", count);
    return poll(count, "");
}

Group::Place Group::place(Index count) {
    const std::vector<Index> counts = gather(count);
    return {std::reduce(counts.begin(), counts.begin() + rank_), std::reduce(counts.begin(), counts.end())};
}

std::vector<double> Group::sum(const std::vector<double>& values) {
    using namespace distributed;
    return values_of<double>(broadcast(reduce(bytes_of<double>(values), add_doubles)));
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
