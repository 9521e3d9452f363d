#include "cpu/moments/sums.hpp"

#include "core/parallel.hpp"
#include "core/vectorized.hpp"

namespace lowdim::cpu {
namespace {

template <Real T>
LOWDIM_VECTORIZED void add_shifted_row(double* to, const T* from, Index count, double factor, const double* shifts) {
#pragma omp simd
    for (Index j = 0; j < count; ++j) to[j] += from[j] + factor * shifts[j];
}

}  // namespace

template <Real T>
void add_to_lower(MatrixView<double> total, MatrixView<const T> more, double weight, const double* shifts,
                  int threads) {
    const int workers = workers_for(total.rows * total.rows / 2, threads);
    share_out(workers, workers, [&](int worker, Index, Index) {  // rows are dealt out in turn, since they grow
        for (Index i = worker; i < total.rows; i += workers) {
            add_shifted_row(&total(i, 0), &more(i, 0), i + 1, weight * shifts[i], shifts);
        }
    });
}

template void add_to_lower(MatrixView<double>, MatrixView<const float>, double, const double*, int);
template void add_to_lower(MatrixView<double>, MatrixView<const double>, double, const double*, int);

}  // namespace lowdim::cpu
