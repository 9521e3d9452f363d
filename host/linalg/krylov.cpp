#include "linalg/krylov.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "core/streams.hpp"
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

/// A narrow iteration gives up if its blocks lose rank.
std::optional<KrylovResult> iterate(Backend& backend, const KrylovRequest& request, const Plan& plan) {
    const auto most_vectors = static_cast<double>(plan.capacity + plan.kept_at_restart + 2 * plan.block);
    if (backend.native() == Memory::host)
        check_host_memory(most_vectors * static_cast<double>(request.size) * sizeof(double),
                          "the randomized solver's vectors", "`keep` fewer");
    Matrix<double> basis = backend.scratch(plan.capacity, request.size);
    Matrix<double> images = backend.scratch(plan.block, request.size);
    Matrix<double> fresh = backend.scratch(plan.block, request.size);
    Matrix<double> projected = zeros<double>(plan.capacity, plan.capacity);  // the matrix, as the basis sees it

    // Adds what a block has outside the first `used` rows of the basis, and returns how many rows that took.
    const auto extend = [&](Index used, MatrixView<double> outside, const BlockSplit& split) {
        if (!split.is_independent || used + outside.rows > plan.capacity)
            return extend_basis(backend, basis, used, outside);
        backend.copy(fresh.view().slice_rows(0, outside.rows), basis.view().slice_rows(used, outside.rows));
        return outside.rows;
    };
    backend.draw_normals(request.seed, stream(Purpose::krylov_start, 0), images);
    Index newest = extend(0, images, split_block(backend, images, {}, 0, fresh));
    Index used = newest;
    Index coupled = 0;  // the first row of the basis that the newest block's image has a part in
    Schedule schedule(plan.is_narrow ? 2 * request.count + 2 * plan.block : 0);

    for (Index vectors = plan.block;; vectors += plan.block, used += newest) {
        const Index older = used - newest;
        const MatrixView<const double> span = basis.view().slice_rows(0, used);
        const MatrixView<double> outside = images.view().slice_rows(0, newest);
        request.multiply(span.slice_rows(older, newest), outside);
        const BlockSplit split = split_block(backend, outside, span, coupled, fresh.view().slice_rows(0, newest));
        if (plan.is_narrow && !split.is_independent) return std::nullopt;
        for (Index i = older; i < used; ++i) {
            for (Index j = coupled; j <= i; ++j)
                projected(i, j) = projected(j, i) = split.inside(i - older, j - coupled);
        }
        if (plan.is_narrow) coupled = older;

        const Index sweeps = divide_up(vectors, request.block);
        const bool is_last = used == request.size || (sweeps >= request.max_sweeps && used >= request.count);
        const bool restarts = used + newest > plan.capacity && plan.capacity < request.size;
        if (is_last || restarts || !plan.is_narrow || schedule.is_due(vectors)) {
            const backend::Eigensystem ritz = backend.suited_to(used).decompose(
                projected.view().slice_rows(0, used).slice_columns(0, used),
                backend::Wanted::leading(restarts ? plan.kept_at_restart : request.count));
            const Matrix<double> wanted = ritz.vectors(request.count);
            const double residual =
                largest_residual(backend.on_host(), ritz.values, wanted.view().slice_columns(older, newest), split.gram,
                                 request.rounding);
            if (is_last || residual <= request.tolerance(sweeps)) {
                std::vector values(ritz.values.begin(), ritz.values.begin() + request.count);
                Axes axes = axes_from(std::move(values), backend.multiply({wanted}, {span}));
                axes.partial = true;
                return KrylovResult{std::move(axes), residual, sweeps};
            }
            schedule.note(vectors, residual, request.tolerance(sweeps));
            if (restarts) {
                used = plan.kept_at_restart;
                coupled = 0;
                Matrix<double> best = backend.scratch(used, request.size);
                backend.gemm({ritz.vectors(used)}, {span}, best, 1, 0);
                backend.copy(best, basis.view().slice_rows(0, used));
                set_to_zero(projected);
                for (Index i = 0; i < used; ++i) projected(i, i) = ritz.values[i];
            }
        }
        newest = extend(used, outside, split);
        if (newest == 0) throw NumericalError("the randomized solver broke down: its residual lies within its basis");
    }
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
