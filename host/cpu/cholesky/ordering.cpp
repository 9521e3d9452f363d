// AMD (Amestoy, Davis and Duff, 1996) and METIS (Karypis and Kumar, 1998).
#include "cpu/cholesky/ordering.hpp"

#include <amd.h>
#include <metis.h>
#include <pthread.h>

#include <array>
#include <cstdlib>
#include <mutex>

#include "lowdim/error.hpp"

namespace lowdim::cpu {
namespace {

/// METIS seeds and draws from `rand`. This lends it a state of its own, so that neither it nor the caller is disturbed.
class PrivateRand {
public:
    PrivateRand() : turn_(mutex()), callers_(initstate(1, state_.data(), state_.size())) {}
    ~PrivateRand() { setstate(callers_); }
    PrivateRand(const PrivateRand&) = delete;
    PrivateRand& operator=(const PrivateRand&) = delete;

private:
    static std::mutex& mutex() {
        static std::mutex one;
        // A child of fork must not inherit the loan.
        [[maybe_unused]] static const int kHandlers =
            pthread_atfork([] { one.lock(); }, [] { one.unlock(); }, [] { one.unlock(); });
        return one;
    }

    std::scoped_lock<std::mutex> turn_;
    alignas(std::int32_t) std::array<char, 128> state_{};
    char* callers_;
};

/// Given a valid matrix, both libraries fail only for lack of memory.
void check_ordered(bool succeeded) {
    if (!succeeded) throw OutOfMemory("out of host memory in the sparse ordering: use fewer rows or neighbours");
}

}  // namespace

std::vector<int> minimum_degree_order(const backend::SymmetricMatrix& m) {
    std::vector<int> order(m.size());
    check_ordered(amd_order(m.size(), m.starts.data(), m.columns.data(), order.data(), nullptr, nullptr) == AMD_OK);
    return order;
}

std::vector<int> nested_dissection_order(const backend::SymmetricMatrix& m) {
    const PrivateRand lent;
    int size = m.size();
    std::vector<int> order(size);
    std::vector<int> places(size);
    check_ordered(METIS_NodeND(&size, const_cast<int*>(m.starts.data()), const_cast<int*>(m.columns.data()), nullptr,
                               nullptr, order.data(), places.data()) == METIS_OK);
    return order;
}

}  // namespace lowdim::cpu
