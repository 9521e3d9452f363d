#include "linalg/krylov.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "core/streams.hpp"
#include "linalg/directions.hpp"
#include "linalg/subspace.hpp"
#include "lowdim/error.hpp"

namespace lowdim::linalg {
namespace {

constexpr Index kMostBlocks = 6;
constexpr Index kBlocksKeptAtRestart = 2;

/// The matrix maps every block but the newest into the basis. So a Ritz vector's residual is its part in that block,
/// times what the block's image has outside the basis, of which this is the Gram matrix.
double largest_residual(Backend& cpu, std::span<const double> values, MatrixView<const double> newest_parts,
                        MatrixView<const double> gram, double rounding) {
    const Matrix<double> weighted = cpu.multiply({newest_parts}, {gram});
    const double noise = rounding * values.front();
    double largest = 0;
    for (Index k = 0; k < newest_parts.rows; ++k) {
        const double residual = std::sqrt(std::max(dot(weighted.row(k), newest_parts.row(k)), 0.0));
        if (residual > noise && noise > 0) largest = std::max(largest, (residual - noise) / std::max(values[k], noise));
    }
    return largest;
}

/// How an iteration lays out its basis.
struct Plan {
    Index block;
    Index capacity;
    Index kept_at_restart;
    bool is_narrow;
};

/// Says after how many vectors the residual is next worth an eigenproblem: about when it will be small enough, by the
/// rate at which it has been falling.
class Schedule {
public:
    explicit Schedule(Index first) : next_(first) {}

    bool is_due(Index vectors) const { return vectors >= next_; }

    void note(Index vectors, double residual, double tolerance) {
        const double rate = std::log(residual_ / residual) / static_cast<double>(vectors - vectors_);
        const double needed = rate > 0 ? 0.7 * std::log(residual / tolerance) / rate : HUGE_VAL;
        next_ = vectors + static_cast<Index>(std::min(needed, static_cast<double>(vectors) / 3));
        std::tie(vectors_, residual_) = std::pair(vectors, residual);
    }

private:
    Index next_;
    Index vectors_ = 0;
    double residual_ = 0;
};

/// A basis, and the matrix as that sees it.
class Lanczos {
public:
    Lanczos(Backend& backend, const KrylovRequest& request, const Plan& plan)
        : backend_(backend),
          request_(request),
          plan_(plan),
          basis_(backend.scratch(plan.capacity, request.size)),
          images_(backend.scratch(plan.block, request.size)),
          fresh_(backend.scratch(plan.block, request.size)),
          projected_(zeros<double>(plan.capacity, plan.capacity)),
          newest_(plan.block) {}

    /// A narrow iteration gives up if its blocks lose rank.
    std::optional<KrylovResult> run() {
        backend_.draw_normals(request_.seed, stream(Purpose::krylov_start, 0), images_);
        extend(split_block(backend_, images_, {}, 0, fresh_));
        Schedule schedule(2 * request_.count + 2 * plan_.block);
        for (Index vectors = plan_.block;; vectors += plan_.block) {
            const BlockSplit split = multiply_newest();
            if (plan_.is_narrow && !split.is_independent) return std::nullopt;
            const Index sweeps = divide_up(vectors, request_.block);
            const bool is_last = used_ == request_.size || (sweeps >= request_.max_sweeps && used_ >= request_.count);
            const bool is_full = used_ + newest_ > plan_.capacity && plan_.capacity < request_.size;
            if (!plan_.is_narrow || is_last || is_full || schedule.is_due(vectors)) {
                const backend::Eigensystem ritz = backend_.suited_to(used_).decompose(
                    projected_.view().slice_rows(0, used_).slice_columns(0, used_),
                    backend::Wanted::leading(is_full ? plan_.kept_at_restart : request_.count));
                const Matrix<double> wanted = ritz.vectors(request_.count);
                const double residual = largest_residual(backend_.on_host(), ritz.values,
                                                         wanted.view().slice_columns(used_ - newest_, newest_),
                                                         split.gram, request_.rounding);
                if (is_last || residual <= request_.tolerance(sweeps))
                    return KrylovResult{axes(ritz.values, wanted), residual, sweeps};
                if (const double bound = residual * shrinkage(split.gram, ritz.values[request_.count - 1]);
                    bound <= request_.tolerance(sweeps))
                    return KrylovResult{multiplied_axes(ritz.values, wanted), bound, sweeps};
                schedule.note(vectors, residual, request_.tolerance(sweeps));
                if (is_full) restart(ritz);
            }
            extend(split);
        }
    }

private:
    MatrixView<const double> span() const { return basis_.view().slice_rows(0, used_); }
    MatrixView<double> outside() { return images_.view().slice_rows(0, newest_); }

    BlockSplit multiply_newest() {
        const Index older = used_ - newest_;
        request_.multiply(span().slice_rows(older, newest_), outside());
        BlockSplit split = split_block(backend_, outside(), span(), coupled_, fresh_.view().slice_rows(0, newest_));
        for (Index i = older; i < used_; ++i) {
            for (Index j = coupled_; j <= i; ++j)
                projected_(i, j) = projected_(j, i) = split.inside(i - older, j - coupled_);
        }
        if (plan_.is_narrow) coupled_ = older;
        return split;
    }

    /// Adds what the newest image has outside the basis.
    void extend(const BlockSplit& split) {
        if (split.is_independent && used_ + newest_ <= plan_.capacity) {
            backend_.copy(fresh_.view().slice_rows(0, newest_), basis_.view().slice_rows(used_, newest_));
        } else {
            newest_ = extend_basis(backend_, basis_, used_, outside());
        }
        if (newest_ == 0) throw NumericalError("the randomized solver broke down: its residual lies within its basis");
        used_ += newest_;
    }

    void restart(const backend::Eigensystem& ritz) {
        Matrix<double> best = backend_.scratch(plan_.kept_at_restart, request_.size);
        backend_.gemm({ritz.vectors(best.rows())}, {span()}, best, 1, 0);
        used_ = best.rows();
        coupled_ = 0;
        backend_.copy(best, basis_.view().slice_rows(0, used_));
        set_to_zero(projected_);
        for (Index i = 0; i < used_; ++i) projected_(i, i) = ritz.values[i];
    }

    Axes axes(const std::vector<double>& values, const Matrix<double>& wanted) const {
        Axes found =
            axes_from({values.begin(), values.begin() + request_.count}, backend_.multiply({wanted}, {span()}));
        found.partial = true;
        return found;
    }

    /// A Ritz vector's image is known, and is v + r / θ, up to its length. The residual of that is Ar / θ. The matrix
    /// takes r back into the basis by no more than the newest image leaves it, and keeps it outside by no more than the
    /// trace that is left there. So this bounds the ratio of the two residuals, and for data of low rank it saves a
    /// sweep.
    double shrinkage(MatrixView<const double> gram, double least_value) const {
        if (request_.trace <= 0 || least_value <= 0) return HUGE_VAL;
        double left = request_.trace * (1 + 100 * request_.rounding);
        for (Index i = 0; i < used_; ++i) left -= projected_(i, i);
        double leaving = 0;
        for (Index i = 0; i < gram.rows; ++i) leaving += gram(i, i);
        return (std::max(left, 0.0) + std::sqrt(leaving)) / least_value;
    }

    /// The axes of Nyström's approximation from those images: Σ (Av)(Av)ᵀ / θ.
    Axes multiplied_axes(const std::vector<double>& values, const Matrix<double>& wanted) {
        Matrix<double> images = backend_.scratch(request_.count, request_.size);
        Matrix<double> steps = copy_as<double>(wanted.view().slice_columns(used_ - newest_, newest_));
        for (Index k = 0; k < steps.rows(); ++k) multiply(steps.row(k), 1 / values[k]);
        backend_.gemm({wanted}, {span()}, images, 1, 0);
        backend_.gemm({steps}, {outside()}, images, 1, 1);

        Matrix<double> mixed = backend_.multiply({images}, backend::transposed(images));
        for (Index i = 0; i < mixed.rows(); ++i) {
            for (Index j = 0; j < mixed.rows(); ++j) mixed(i, j) *= std::sqrt(values[i]) * std::sqrt(values[j]);
        }
        const backend::Eigensystem small = backend_.on_host().decompose(mixed, {.at_once = mixed.rows()});
        Matrix<double> turn = small.vectors(mixed.rows());
        for (Index k = 0; k < turn.rows(); ++k) {
            for (Index j = 0; j < turn.rows(); ++j) turn(k, j) *= std::sqrt(values[j] / small.values[k]);
        }
        Matrix<double> turned = backend_.scratch(request_.count, request_.size);
        backend_.gemm({turn}, {images}, turned, 1, 0);
        Axes found = axes_from(small.values, orthonormalized(backend_, std::move(turned)));
        found.partial = true;
        return found;
    }

    Backend& backend_;
    const KrylovRequest& request_;
    Plan plan_;
    Matrix<double> basis_;
    Matrix<double> images_;
    Matrix<double> fresh_;
    Matrix<double> projected_;
    Index newest_;       ///< the rows of the last block
    Index used_ = 0;     ///< of the basis
    Index coupled_ = 0;  ///< the first row of the basis that the newest block's image has a part in
};

std::optional<KrylovResult> iterate(Backend& backend, const KrylovRequest& request, const Plan& plan) {
    const auto vectors = static_cast<double>(plan.capacity + plan.kept_at_restart + 2 * plan.block);
    if (backend.native() == Memory::host)
        check_host_memory(vectors * static_cast<double>(request.size) * sizeof(double),
                          "the randomized solver's vectors", "`keep` fewer");
    return Lanczos(backend, request, plan).run();
}

/// A block finds no more copies of an eigenvalue than it has vectors. So where it has found that many, and then a
/// smaller value, there may be more.
bool may_lack_copies(const KrylovResult& result, Index block, double rounding) {
    const std::vector<double>& values = result.axes.values;
    const auto are_tied = [&](Index i, Index j) {
        return values[i] - values[j] <=
               std::max(4 * result.residual, 1e-6) * values[i] + 10 * rounding * values.front();
    };
    for (Index i = 0; i + block < std::ssize(values); ++i) {
        if (are_tied(i, i + block - 1) && !are_tied(i, std::ssize(values) - 1)) return true;
    }
    return false;
}

}  // namespace

KrylovResult leading_eigenpairs(Backend& backend, const KrylovRequest& request) {
    const Index narrow = request.narrow_block;
    const Index room = round_up(4 * request.count + 12 * narrow, std::max<Index>(narrow, 1));
    if (narrow > 0 && room + narrow <= request.size) {
        std::optional<KrylovResult> result =
            iterate(backend, request, {narrow, room, request.count + 3 * narrow, true});
        if (result && !may_lack_copies(*result, narrow, request.rounding)) return *std::move(result);
    }
    const Index capacity = std::min(kMostBlocks * request.block, request.size);
    return iterate(backend, request, {request.block, capacity, kBlocksKeptAtRestart * request.block, false}).value();
}

}  // namespace lowdim::linalg
