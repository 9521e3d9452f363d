#include "cpu/moments_worker.hpp"

#include <algorithm>

#include "backend/host_matrix.hpp"
#include "cpu/blas.hpp"
#include "cpu/vectorized.hpp"

namespace lowdim::cpu {
namespace {

/// Adds rows to the column sums about `origin`, four at a time so that each sum is loaded once for the four.
/// The first row, whose deviations are 0, stands in for those that the last four lack.
template <Real T>
LOWDIM_VECTORIZED void survey(std::span<const T* const> rows, Index columns, const double* prescale,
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
        for (Index j = 0; j < columns; ++j) {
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

/// Chan's update of the lower triangle: total += more + weight · shifts shiftsᵀ.
template <Real T>
LOWDIM_VECTORIZED void merge_products(MatrixView<double> total, MatrixView<const T> more, double weight,
                                      const double* shifts) {
    for (Index i = 0; i < total.rows; ++i) {
        double* to = &total(i, 0);
        const T* from = &more(i, 0);
        const double factor = weight * shifts[i];
#pragma omp simd
        for (Index j = 0; j <= i; ++j) to[j] += from[j] + factor * shifts[j];
    }
}

}  // namespace

template <Real T>
MomentsWorker<T>::Scratch::Scratch(Index columns, backend::Order order) {
    if (order == backend::Order::columns) return;
    centred = Matrix<T>(kBlockRows, columns);
    products = Matrix<T>(columns, columns);
}

template <Real T>
MomentsWorker<T>::MomentsWorker(const std::vector<double>& prescale, backend::Order order)
    : total_{.prescale = prescale, .columns = std::vector<backend::ColumnMoments>(prescale.size())},
      centring_(backend::Scaling(prescale.size())),
      sums_(prescale.size()),
      squares_(prescale.size()),
      lows_(prescale.size()),
      highs_(prescale.size()),
      shifts_(prescale.size()) {
    centring_.prescale = prescale;
    pending_.reserve(kBlockRows);
    if (order == backend::Order::pairs) {
        total_.products = backend::zeros<double>(std::ssize(prescale), std::ssize(prescale));
    }
}

template <Real T>
void MomentsWorker<T>::flush(Scratch& scratch) {
    if (pending_.empty()) return;
    const Index rows = std::ssize(pending_);
    const Index columns = std::ssize(sums_);

    const T* first = pending_.front();
    for (Index j = 0; j < columns; ++j) {
        centring_.origin[j] = first[j] * centring_.prescale[j];
        sums_[j] = squares_[j] = 0;
        lows_[j] = highs_[j] = first[j];
    }
    survey<T>(pending_, columns, centring_.prescale.data(), centring_.origin.data(), sums_.data(), squares_.data(),
              lows_.data(), highs_.data());
    for (Index j = 0; j < columns; ++j) {
        const auto block =
            backend::block_moments(centring_.origin[j], {sums_[j], squares_[j], lows_[j], highs_[j]}, rows);
        centring_.offset[j] = block.offset;
        shifts_[j] = backend::merge(total_.columns[j], total_.rows, block, rows);
    }

    if (wants_products()) {
        const MatrixView<T> centred = scratch.centred.view().slice_rows(0, rows);
        scale_rows<T>(centring_, backend::Direction::forward, pending_, centred);
        blas::cross_products<T>(centred, scratch.products);
        merge_products<T>(total_.products, scratch.products, backend::merge_weight(total_.rows, rows), shifts_.data());
    }
    total_.rows += rows;
    pending_.clear();
}

template <Real T>
void MomentsWorker<T>::merge(const MomentsWorker& other) {
    const backend::PartMoments& more = other.total_;
    if (more.rows == 0) return;
    for (std::size_t j = 0; j < shifts_.size(); ++j) {
        shifts_[j] = backend::merge(total_.columns[j], total_.rows, more.columns[j], more.rows);
    }
    merge_products<double>(total_.products, more.products, backend::merge_weight(total_.rows, more.rows),
                           shifts_.data());
    total_.rows += more.rows;
}

template class MomentsWorker<float>;
template class MomentsWorker<double>;

}  // namespace lowdim::cpu
