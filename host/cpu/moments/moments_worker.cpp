#include "cpu/moments/moments_worker.hpp"

#include <algorithm>
#include <cmath>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "core/vectorized.hpp"
#include "cpu/moments/sums.hpp"

namespace lowdim::cpu {
namespace {

/// Adds rows to the column sums about `origin`, four at a time so that each sum is loaded once for the four.
/// The first row, whose deviations are 0, stands in for those that the last four lack.
template <Real T>
LOWDIM_VECTORIZED void survey(std::span<const T* const> rows, Index begin, Index end, const double* prescale,
                              const double* origin, double* sums, double* squares, T* lows, T* highs) {
    const auto row = [&](std::size_t i) { return rows[i < rows.size() ? i : 0]; };
    const auto lesser = [](T x, T y) { return x < y ? x : y; };
    const auto greater = [](T x, T y) { return x > y ? x : y; };
    for (std::size_t i = 0; i < rows.size(); i += 4) {
        const T* a = row(i);
        const T* b = row(i + 1);
        const T* c = row(i + 2);
        const T* d = row(i + 3);
#pragma omp simd
        for (Index j = begin; j < end; ++j) {
            const double da = a[j] * prescale[j] - origin[j];
            const double db = b[j] * prescale[j] - origin[j];
            const double dc = c[j] * prescale[j] - origin[j];
            const double dd = d[j] * prescale[j] - origin[j];
            lows[j] = lesser(lows[j], lesser(lesser(a[j], b[j]), lesser(c[j], d[j])));
            highs[j] = greater(highs[j], greater(greater(a[j], b[j]), greater(c[j], d[j])));
            sums[j] += (da + db) + (dc + dd);
            squares[j] += (da * da + db * db) + (dc * dc + dd * dd);
        }
    }
}

}  // namespace

template <Real T, Real P>
PackedBlock<P> MomentsWorker<T, P>::make_scratch(Index columns, backend::Order order) {
    return {kBlockRows + 1, order == backend::Order::pairs ? columns : 0};
}

template <Real T, Real P>
MomentsWorker<T, P>::MomentsWorker(const std::vector<double>& prescale, backend::Order order, int threads)
    : threads_(threads),
      total_{.prescale = prescale, .columns = std::vector<backend::ColumnMoments>(prescale.size())},
      centring_(backend::Scaling(prescale.size())),
      sums_(prescale.size()),
      squares_(prescale.size()),
      lows_(prescale.size()),
      highs_(prescale.size()),
      shifts_(prescale.size()) {
    centring_.prescale = prescale;
    pending_.reserve(kBlockRows);
    if (order == backend::Order::pairs) {
        total_.products = zeros<double>(std::ssize(prescale), std::ssize(prescale));
    }
}

template <Real T, Real P>
Index MomentsWorker<T, P>::bytes(Index columns, backend::Order order) {
    constexpr Index kPerColumn = 15 * sizeof(double);
    const Index for_products = kBlockRows * sizeof(P) + columns * sizeof(double);
    return columns * (kPerColumn + (order == backend::Order::pairs ? for_products : 0));
}

template <Real T, Real P>
void MomentsWorker<T, P>::merge_columns(Index begin, Index end) {
    const Index rows = std::ssize(pending_);
    const T* first = pending_.front();
    for (Index j = begin; j < end; ++j) {
        centring_.origin[j] = first[j] * centring_.prescale[j];
        sums_[j] = squares_[j] = 0;
        lows_[j] = highs_[j] = first[j];
    }
    survey<T>(pending_, begin, end, centring_.prescale.data(), centring_.origin.data(), sums_.data(), squares_.data(),
              lows_.data(), highs_.data());
    for (Index j = begin; j < end; ++j) {
        const auto block =
            backend::block_moments(centring_.origin[j], {sums_[j], squares_[j], lows_[j], highs_[j]}, rows);
        centring_.offset[j] = block.offset;
        shifts_[j] = backend::merge(total_.columns[j], total_.rows, block, rows);
    }
}

template <Real T, Real P>
void MomentsWorker<T, P>::flush(Scratch& scratch) {
    if (pending_.empty()) return;
    const Index rows = std::ssize(pending_);
    const Index columns = std::ssize(sums_);
    const Index width = scratch.panel_width();

    // Chan's update adds the product of the weighted shifts with themselves, so they go in as one more row.
    const double weight = std::sqrt(backend::merge_weight(total_.rows, rows));
    const auto prepare = [&](int, Index first_panel, Index last_panel) {
        const Index begin = first_panel * width;
        const Index end = std::min(last_panel * width, columns);
        merge_columns(begin, end);
        if (!wants_products()) return;
        scratch.template centre<T>(centring_, pending_, begin, end);
        for (Index j = begin; j < end; ++j) scratch(rows, j) = static_cast<P>(weight * shifts_[j]);
    };
    share_out(divide_up(columns, width), workers_for(rows * columns, threads_), prepare);
    if (wants_products()) scratch.add_cross_products(rows + 1, total_.products, threads_);
    total_.rows += rows;
    pending_.clear();
}

template <Real T, Real P>
void MomentsWorker<T, P>::merge(const backend::PartMoments& more) {
    if (more.rows == 0) return;
    for (std::size_t j = 0; j < shifts_.size(); ++j) {
        shifts_[j] = backend::merge(total_.columns[j], total_.rows, more.columns[j], more.rows);
    }
    add_to_lower<double>(total_.products, more.products, backend::merge_weight(total_.rows, more.rows), shifts_.data(),
                         threads_);
    total_.rows += more.rows;
}

template class MomentsWorker<float, float>;
template class MomentsWorker<float, double>;
template class MomentsWorker<double, double>;

}  // namespace lowdim::cpu
