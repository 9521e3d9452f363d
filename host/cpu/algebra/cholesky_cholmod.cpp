// CHOLMOD's supernodal factorisation. It factors FFᵀ + βI from F alone, and A's compressed rows are Aᵀ's compressed
// columns, so AᵀA is never formed.
#include <cholmod.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "core/wording.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/cpu.hpp"

namespace lowdim::cpu {
namespace {

static_assert(sizeof(SuiteSparse_long) == sizeof(Index));

class Common {
public:
    Common() {
        cholmod_l_start(&common_);
        common_.print = 0;
    }
    ~Common() { cholmod_l_finish(&common_); }
    Common(const Common&) = delete;
    Common& operator=(const Common&) = delete;

    cholmod_common* get() { return &common_; }
    cholmod_common* operator->() { return &common_; }

    void check(const char* step) const {
        if (common_.status == CHOLMOD_OUT_OF_MEMORY || common_.status == CHOLMOD_TOO_LARGE)
            fail<OutOfMemory>("out of host memory in the sparse {}: use fewer rows or neighbours", step);
        if (common_.status < CHOLMOD_OK)
            fail<NumericalError>("the sparse {} failed, with CHOLMOD's status {}", step, common_.status);
    }

private:
    cholmod_common common_{};
};

cholmod_sparse transposed_view(const SparseMatrix& a) {
    cholmod_sparse view{};
    view.nrow = view.ncol = a.rows();
    view.nzmax = a.values.size();
    view.p = const_cast<Index*>(a.row_starts.data());
    view.i = const_cast<Index*>(a.columns.data());
    view.x = const_cast<double*>(a.values.data());
    view.itype = CHOLMOD_LONG;
    view.xtype = CHOLMOD_REAL;
    view.dtype = CHOLMOD_DOUBLE;
    view.sorted = view.packed = 1;
    return view;
}

cholmod_dense transposed_view(MatrixView<double> rows) {
    cholmod_dense view{};
    view.nrow = view.d = rows.columns;
    view.ncol = rows.rows;
    view.nzmax = rows.rows * rows.columns;
    view.x = rows.data;
    view.xtype = CHOLMOD_REAL;
    view.dtype = CHOLMOD_DOUBLE;
    return view;
}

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

class Cholmod final : public NormalFactor {
public:
    explicit Cholmod(const SparseMatrix& a) : matrix_(transposed_view(a)) {
        common_->supernodal = CHOLMOD_SUPERNODAL;
        common_->method[0].ordering = CHOLMOD_AMD;
        common_->method[1].ordering = CHOLMOD_METIS;
        order_by_best_of(1);

        // METIS takes about as long as 1e5 operations for each entry of A, and saves up to three quarters of them.
        if (operations_ > 2e5 * static_cast<double>(matrix_.nzmax)) {
            const PrivateRand lent;
            order_by_best_of(2);
        }
    }
    ~Cholmod() override { cholmod_l_free_factor(&factor_, common_.get()); }
    Cholmod(const Cholmod&) = delete;
    Cholmod& operator=(const Cholmod&) = delete;

    /// Beside the factor, it holds the largest update to a supernode and two permuted copies of A.
    FactorCost cost() const override {
        const std::size_t words = factor_->xsize + factor_->maxcsize + 4 * matrix_.nzmax;
        return {static_cast<double>(factor_->xsize), 8 * static_cast<double>(words), operations_};
    }

    bool factor(double shift) override {
        const blas::Serial serial;
        std::array<double, 2> complex_shift{shift, 0};
        // CHOLMOD's own loops ask OpenMP for four threads, which would spin. Only a team's limit overrules that.
#pragma omp teams num_teams(1) thread_limit(1)
        cholmod_l_factorize_p(&matrix_, complex_shift.data(), nullptr, 0, factor_, common_.get());
        common_.check("factorisation");
        return factor_->minor == factor_->n;
    }

    void solve(MatrixView<double> vectors) override {
        const blas::Serial serial;
        cholmod_dense right = transposed_view(vectors);
        cholmod_dense* solved = cholmod_l_solve(CHOLMOD_A, factor_, &right, common_.get());
        common_.check("solve");
        std::copy_n(static_cast<const double*>(solved->x), right.nzmax, vectors.data);
        cholmod_l_free_dense(&solved, common_.get());
    }

private:
    void order_by_best_of(int methods) {
        cholmod_l_free_factor(&factor_, common_.get());
        common_->nmethods = methods;
        factor_ = cholmod_l_analyze(&matrix_, common_.get());
        if (factor_ == nullptr) common_.check("ordering");
        operations_ = common_->fl;
    }

    Common common_;
    cholmod_sparse matrix_;
    cholmod_factor* factor_ = nullptr;
    double operations_ = 0;
};

}  // namespace

std::unique_ptr<NormalFactor> Cpu::analyze(const SparseMatrix& a) { return std::make_unique<Cholmod>(a); }

}  // namespace lowdim::cpu
