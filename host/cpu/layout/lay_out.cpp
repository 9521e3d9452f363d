// A point's steps follow one another, but different points' do not. So a vector's lanes hold different points: all
// those of a block take their first due edge, then those that have one their second, and so on.
#include <numeric>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "core/vectorized.hpp"
#include "cpu/cpu.hpp"

namespace lowdim::cpu {
namespace {

constexpr int kMostLanes = 1024;

/// One thread's room. Its matrices have a row for each dimension, and a column for each point that is still moving.
class Lanes {
public:
    Lanes(const LayoutRule& rule, Index dimensions)
        : rule_(rule), own_(zeros<float>(dimensions, kStride)), differences_(zeros<float>(dimensions, kStride)) {}

    LOWDIM_VECTORIZED void move(const LayoutEpoch& epoch, Index first, int count) {
        list_due_edges(epoch, first, count);
        for (int turn = 0; moving_ > 0; ++turn) {
            for (int lane = 0; lane < moving_; ++lane) others_[lane] = due_[cursors_[lane].next++];
            step<true>(epoch);
            for (int negative = 0; negative < rule_.negatives; ++negative) {
                const std::uint32_t salt = rule_.salt(epoch.number, turn, negative);
                const auto points = static_cast<std::uint32_t>(epoch.others.rows);
                const int lanes = padded();
#pragma omp simd
                for (int lane = 0; lane < lanes; ++lane) others_[lane] = LayoutRule::drawn(salt, names_[lane], points);
                step<false>(epoch);
            }
            retire(epoch);
        }
    }

private:
    static constexpr int kStride = kMostLanes + 16;

    struct Cursor {
        Index point;
        Index next;  ///< in `due_`
        Index end;
    };

    /// Whole vectors. The lanes beyond those that move hold what earlier points left.
    int padded() const { return (moving_ + 7) / 8 * 8; }

    [[gnu::always_inline]] void list_due_edges(const LayoutEpoch& epoch, Index first, int count) {
        due_.resize(std::max(std::ssize(due_), epoch.starts[first + count] - epoch.starts[first]));
        Index listed = 0;
        for (int lane = 0; lane < count; ++lane) {
            const Index point = first + lane;
            const Index begin = listed;
            for (Index at = epoch.starts[point]; at < epoch.starts[point + 1]; ++at) {
                due_[listed] = epoch.edges[at].to;
                listed += static_cast<Index>(epoch.edges[at].is_due(epoch.number));
            }
            cursors_[lane] = {point, begin, listed};
            names_[lane] = epoch.name_of(point);
            for (Index k = 0; k < own_.rows(); ++k) own_(k, lane) = epoch.before(point, k);
        }
        moving_ = count;
        retire(epoch);
    }

    /// Stores the points that have no edge left. The last lane takes the place of each.
    [[gnu::always_inline]] void retire(const LayoutEpoch& epoch) {
        for (int lane = moving_ - 1; lane >= 0; --lane) {
            if (cursors_[lane].next < cursors_[lane].end) continue;
            --moving_;
            for (Index k = 0; k < own_.rows(); ++k)
                epoch.finish(cursors_[lane].point, k, std::exchange(own_(k, lane), own_(k, moving_)));
            cursors_[lane] = cursors_[moving_];
            names_[lane] = names_[moving_];
        }
    }

    template <bool Pulls>
    [[gnu::always_inline]] void step(const LayoutEpoch& epoch) {
        const LayoutRule rule = rule_;
        const int lanes = padded();
        const Index dimensions = own_.rows();
        std::fill_n(factors_.begin(), lanes, 0.0F);
        for (Index k = 0; k < dimensions; ++k) {
            const float* others = epoch.others.data + k;
            const float* own = &own_(k, 0);
            float* differences = &differences_(k, 0);
#pragma GCC unroll 8
            for (int lane = 0; lane < lanes; ++lane) differences[lane] = others[others_[lane] * dimensions];
#pragma omp simd
            for (int lane = 0; lane < lanes; ++lane) {
                differences[lane] = own[lane] - differences[lane];
                factors_[lane] += differences[lane] * differences[lane];
            }
        }

        // A point that has drawn itself gets a factor of 0, with no branch.
        const std::uint32_t is_new = epoch.moves_others() ? 0 : 1;
#pragma omp simd
        for (int lane = 0; lane < lanes; ++lane) {
            const float factor = Pulls ? rule.pull(factors_[lane]) : rule.push(factors_[lane]);
            factors_[lane] =
                factor * static_cast<float>(static_cast<int>(std::min((others_[lane] ^ names_[lane]) | is_new, 1U)));
        }

        const float rate = rule.rate(epoch.number);
        for (Index k = 0; k < dimensions; ++k) {
            float* own = &own_(k, 0);
            const float* differences = &differences_(k, 0);
#pragma omp simd
            for (int lane = 0; lane < lanes; ++lane)
                own[lane] += rate * LayoutRule::clipped(factors_[lane] * differences[lane]);
        }
    }

    LayoutRule rule_;
    int moving_ = 0;
    Matrix<float> own_;
    Matrix<float> differences_;
    std::vector<std::uint32_t> due_;  ///< where the block's edges lead
    std::array<Cursor, kMostLanes> cursors_{};
    std::array<std::uint32_t, kStride> names_{};
    std::array<std::uint32_t, kStride> others_{};
    std::array<float, kStride> factors_{};  ///< first the squared distances
};

}  // namespace

void Cpu::lay_out(const LayoutTask& task) {
    const Index points = task.positions.rows;
    const Index length = std::clamp<Index>(divide_up(points, Index{2} * threads_), 128, kMostLanes);
    const Index blocks = divide_up(points, length);
    std::vector<Lanes> lanes;
    while (std::ssize(lanes) < std::min<Index>(threads_, blocks)) lanes.emplace_back(task.rule, task.positions.columns);

    Matrix<float> spare = copy_as<float>(task.positions);
    MatrixView<float> before = task.positions;
    MatrixView<float> after = spare;
    for (int number = 0; number < task.rule.epochs; ++number, std::swap(before, after)) {
        const LayoutEpoch epoch{
            task.graph.starts.data(), task.graph.edges.data(), task.fixed.value_or(before), before, after, number};
        const auto report = [&](double share) { task.report((number + share) / task.rule.epochs); };
        deal_out(blocks, static_cast<int>(lanes.size()), 256, report, [&](int worker, Index block) {
            lanes[worker].move(epoch, block * length, static_cast<int>(std::min(length, points - block * length)));
        });
    }
    if (before.data != task.positions.data) copy(before, task.positions);
}

}  // namespace lowdim::cpu
