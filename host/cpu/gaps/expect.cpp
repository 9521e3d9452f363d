// Each thread takes its rows a tile at a time. Sums run over lists of gaps, so few gaps cost little, and the rows'
// systems are solved side by side, one in each lane of a vector.
#include <bit>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/cpu.hpp"
#include "cpu/kernels/instruction_set.hpp"
#include "cpu/maps/scale_rows.hpp"
#include "cpu/storage/blocks.hpp"

namespace lowdim::cpu {
namespace {

constexpr Index kGapTile = 64;                      // rows, so that a word has a bit for each
constexpr Index kSummedAtOnce = GapTask::kPadding;  // entries, which stay in registers

LOWDIM_BEGIN_KERNELS

/// out += these rows of `table`.
template <class S>
void add_listed_rows(MatrixView<const double> table, std::span<const int> rows, double* out) {
    using Vector = typename S::Vector;
    constexpr Index kVectors = kSummedAtOnce / S::kCount;
    for (Index first = 0; first < table.columns; first += kSummedAtOnce) {
        auto* to = reinterpret_cast<Vector*>(out + first);
        // NOLINTNEXTLINE(modernize-avoid-c-arrays): a template argument drops the attributes of a vector
        Vector sums[kVectors];
        for (Index v = 0; v < kVectors; ++v) sums[v] = to[v];
        for (const int row : rows) {
            for (Index v = 0; v < kVectors; ++v) sums[v] += reinterpret_cast<const Vector*>(&table(row, first))[v];
        }
        for (Index v = 0; v < kVectors; ++v) to[v] = sums[v];
    }
}

/// Solves the systems of up to one vector's rows, the first of which is row `first` of the task.
template <class S>
void solve_in_lanes(const GapTask& task, Index first, MatrixView<double> systems, double* scratch) {
    using Vector = typename S::Vector;
    const GapSystem system = task.system();
    const auto at = [scratch](Index place) -> Vector& { return reinterpret_cast<Vector*>(scratch)[place]; };
    for (Index lane = 0; lane < S::kCount; ++lane) {
        const double* own = &systems(std::min(lane, systems.rows - 1), 0);
        for (Index place = 0; place < system.summed(); ++place) scratch[place * S::kCount + lane] = own[place];
    }
    system.solve(at, [](Vector& sum, const Vector& pivots) {
        for (Index lane = 0; lane < S::kCount; ++lane) sum[lane] += std::log(pivots[lane]);
    });
    for (Index lane = 0; lane < systems.rows && task.scores.rows > 0; ++lane) {
        for (Index a = 0; a <= system.factors; ++a) task.scores(first + lane, a) = at(system.scores() + a)[lane];
    }
    if (task.sums == GapTask::Sums::none) return;

    Vector weights{};
    for (Index lane = 0; lane < systems.rows; ++lane) weights[lane] = task.weights[first + lane];
    system.expect(at, weights, task.sums == GapTask::Sums::covariances);
    for (Index lane = 0; lane < systems.rows; ++lane) {
        for (Index place = 0; place < system.summed(); ++place)
            systems(lane, place) = scratch[place * S::kCount + lane];
    }
}

LOWDIM_END_KERNELS

class GapWorker {
public:
    GapWorker(const GapTask& task, const ScalingArrays& scaling)
        : task_(task),
          scaling_(scaling),
          z_(std::min(kGapTile, task.z.samples.rows()), task.terms.rows - 1),
          systems_(z_.rows(), task.terms.columns),
          lanes_(task.system().size(), kSummedAtOnce),
          listed_(std::max(task.terms.rows, kGapTile)),
          lacking_rows_(task.terms.rows) {
        if (task.sums == GapTask::Sums::none) return;
        sums = {zeros<double>(task.terms.rows, task.terms.columns), zeros<double>(z_.columns(), task.loadings.columns)};
    }

    void add(const Samples& tile, Index first) {
        const MatrixView<double> z = z_.view().slice_rows(0, tile.rows());
        const MatrixView<double> systems = systems_.view().slice_rows(0, tile.rows());
        const MatrixView<double> scores = systems.slice_columns(task_.system().scores(), task_.loadings.columns);
        scale_tile(scaling_, Direction::forward, tile, z, 0);
        std::ranges::fill(lacking_rows_, 0);
        set_to_zero(systems);
        for (Index i = 0; i < z.rows; ++i) {
            const std::span gaps = close_gaps(z.row(i), i);
            with_widest_simd<double>([&]<class S>(S) { add_listed_rows<S>(task_.terms, gaps, &systems(i, 0)); });
        }
        blas::multiply<double>(z, false, task_.loadings, false, scores);
        with_widest_simd<double>([&]<class S>(S) {
            for (Index i = 0; i < z.rows; i += S::kCount)
                solve_in_lanes<S>(task_, first + i, systems.slice_rows(i, std::min(S::kCount, z.rows - i)),
                                  lanes_.data());
        });
        if (task_.sums == GapTask::Sums::none) return;

        blas::multiply<double>(z, true, scores, false, sums.products, 1, 1);
        for (Index j = 0; j < task_.terms.rows; ++j) {
            if (lacking_rows_[j] == 0) continue;
            const std::span rows = places_of_bits(lacking_rows_[j]);
            with_widest_simd<double>([&]<class S>(S) { add_listed_rows<S>(systems, rows, &sums.lacking(j, 0)); });
        }
    }

    GapSums sums;

private:
    /// Sets a row's gaps to 0, and lists them. Every row lacks one column more, which stands for all the rows.
    std::span<const int> close_gaps(std::span<double> row, Index place) {
        std::size_t count = 0;
        for (std::size_t j = 0; j < row.size(); ++j) {
            listed_[count] = static_cast<int>(j);
            count += static_cast<std::size_t>(std::isnan(row[j]));
        }
        for (const int j : std::span(listed_).first(count)) row[j] = 0;
        listed_[count++] = static_cast<int>(row.size());
        for (const int j : std::span(listed_).first(count)) lacking_rows_[j] |= std::uint64_t{1} << place;
        return std::span(listed_).first(count);
    }

    std::span<const int> places_of_bits(std::uint64_t bits) {
        std::size_t count = 0;
        for (; bits != 0; bits &= bits - 1) listed_[count++] = std::countr_zero(bits);
        return std::span(listed_).first(count);
    }

    const GapTask& task_;
    const ScalingArrays& scaling_;
    Matrix<double> z_;
    Matrix<double> systems_;
    Matrix<double> lanes_;
    std::vector<int> listed_;
    std::vector<std::uint64_t> lacking_rows_;  ///< for each column, a bit for each row of the tile
};

}  // namespace

GapSums Cpu::expect(const GapTask& task) {
    const Samples& samples = task.z.samples;
    const ScalingArrays scaling(task.z.scaling);
    const int threads = static_cast<int>(std::clamp<Index>(samples.rows() / kGapTile, 1, threads_));
    std::vector<GapWorker> workers;
    for (int worker = 0; worker < threads; ++worker) workers.emplace_back(task, scaling);

    for_each_slice(samples, [&](const Samples& block, Index done) {
        for_each_piece(0, block.rows(), 128 * kGapTile * threads, [&](Index start, Index length) {
            task.z.report(done + start, samples.rows());
            share_out(length, threads, [&](int worker, Index begin, Index end) {
                for_each_piece(start + begin, start + end, kGapTile, [&](Index first, Index rows) {
                    workers[worker].add(block.slice_rows(first, rows), done + first);
                });
            });
        });
    });

    GapSums total = std::move(workers.front().sums);
    for (const GapWorker& worker : std::span(workers).subspan(1)) {
        for (const auto part : {&GapSums::lacking, &GapSums::products}) {
            for (Index j = 0; j < (total.*part).rows(); ++j)
                add_multiple((total.*part).row(j), 1, (worker.sums.*part).row(j));
        }
    }
    return total;
}

}  // namespace lowdim::cpu
