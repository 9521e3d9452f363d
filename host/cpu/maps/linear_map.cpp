#include "cpu/maps/linear_map.hpp"

#include <atomic>

#include "core/parallel.hpp"

namespace lowdim::cpu {

template <Real T>
bool LinearMap<T>::apply(const backend::MapTask& task) const {
    constexpr Index kTermsPerReport = Index{1} << 32;
    const auto out = std::get<MatrixView<T>>(task.out);
    const Index terms = std::max(weights_.rows() * weights_.columns(), 64 * out.columns);
    bool finite = true;
    for_each_piece(0, out.rows, std::max<Index>(kTermsPerReport / terms, 256), [&](Index first, Index count) {
        task.report(static_cast<double>(first) / static_cast<double>(out.rows));
        finite &= map_rows(task.in.slice_rows(first, count), out.slice_rows(first, count), task.threads);
    });
    return finite;
}

template <Real T>
bool LinearMap<T>::map_rows(const Samples& from, MatrixView<T> to, int threads) const {
    const bool multiplies = weights_.rows() > 0;
    if (multiplies && direction_ == backend::Direction::forward) {
        multiply_scaled(scaling_, from, weights_, to, threads);
        return all_finite<T>(to, threads);  // every input reaches every result of its row
    }
    std::atomic<bool> finite = true;
    const Index work = to.rows * to.columns * (1 + weights_.rows() / 64);
    share_out(to.rows, workers_for(work, threads), [&](int, Index begin, Index end) {
        for_each_piece(begin, end, 40 * kStripRows, [&](Index first, Index count) {
            const MatrixView<T> part = to.slice_rows(first, count);
            if (multiplies) multiply_scaled({}, from.slice_rows(first, count), weights_, part, 1);
            if (!scale_tile(scaling_, direction_, multiplies ? part : from.slice_rows(first, count), part, 0))
                finite = false;
        });
    });
    return finite;
}

template class LinearMap<float>;
template class LinearMap<double>;

}  // namespace lowdim::cpu
