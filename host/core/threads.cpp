#include "core/threads.hpp"

#include <omp.h>
#include <pthread.h>

#include <memory>
#include <thread>
#include <vector>

#include "core/cgroup.hpp"

namespace lowdim {
namespace {

/// The helpers of one calling thread, so that callers never wait for each other.
class Helpers {
public:
    Helpers() = default;
    ~Helpers() {
        ending_ = true;
        posted_.notify();
    }
    Helpers(const Helpers&) = delete;
    Helpers& operator=(const Helpers&) = delete;

    void run(int shares, const std::function<void(int)>& work) {
        start(shares - 1);
        work_ = &work;
        shares_ = shares;
        unfinished_ = shares;
        unclaimed_ = shares - 1;
        posted_.notify();
        do_share(0);
        do_unclaimed_shares();
        finished_.wait([&] { return unfinished_ == 0; });
        if (failed_.exchange(false)) std::rethrow_exception(failure_);
    }

    /// Whether this thread is doing a share, within which further shares run one after another.
    static inline thread_local bool is_working = false;

private:
    void start(int count) try {
        while (std::ssize(threads_) < count) threads_.emplace_back([this] { help(); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same shares
    }

    /// An idle helper yields, in case its caller needs the same core.
    void help() {
        while (!ending_) {
            do_unclaimed_shares();
            posted_.wait([&] { return unclaimed_ > 0 || ending_; }, std::this_thread::yield);
        }
    }

    void do_unclaimed_shares() {
        for (int left = unclaimed_; left > 0; left = unclaimed_) {
            if (unclaimed_.compare_exchange_weak(left, left - 1)) do_share(shares_ - left);
        }
    }

    void do_share(int share) {
        is_working = true;
        try {
            (*work_)(share);
        } catch (...) {
            if (!failed_.exchange(true)) failure_ = std::current_exception();
        }
        is_working = false;
        if (--unfinished_ == 0) finished_.notify();
    }

    const std::function<void(int)>* work_ = nullptr;
    int shares_ = 0;
    std::atomic<int> unclaimed_ = 0;
    std::atomic<int> unfinished_ = 0;
    std::atomic<bool> ending_ = false;
    std::atomic<bool> failed_ = false;
    std::exception_ptr failure_;
    Condition posted_;
    Condition finished_;
    std::vector<std::jthread> threads_;  ///< last, so that they end first
};

thread_local std::unique_ptr<Helpers> helpers;

// A child of fork has none of the helpers' threads, so it can neither use them nor end them.
[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { std::ignore = helpers.release(); });

}  // namespace

int thread_count(int asked) {
    const double quota = std::ceil(CgroupLimits::own().cores);
    return asked > 0 ? asked : static_cast<int>(std::min<double>(omp_get_max_threads(), quota));
}

void run_shares(int shares, const std::function<void(int)>& work) {
    if (shares <= 1 || Helpers::is_working) {
        for (int share = 0; share < shares; ++share) work(share);
        return;
    }
    if (!helpers) helpers = std::make_unique<Helpers>();
    helpers->run(shares, work);
}

}  // namespace lowdim
