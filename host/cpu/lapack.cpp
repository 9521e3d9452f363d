#include "cpu/lapack.hpp"

#include <algorithm>

#include "backend/host_matrix.hpp"
#include "cpu/fortran.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dsytrd_(const char*, const int*, double*, const int*, double*, double*, double*, double*, const int*, int*,
             std::size_t);
void dstedc_(const char*, const int*, double*, double*, double*, const int*, double*, const int*, int*, const int*,
             int*, std::size_t);
void dormtr_(const char*, const char*, const char*, const int*, const int*, const double*, const int*, const double*,
             double*, const int*, double*, const int*, int*, std::size_t, std::size_t, std::size_t);
void dpotrf_(const char*, const int*, double*, const int*, int*, std::size_t);
void dpotri_(const char*, const int*, double*, const int*, int*, std::size_t);
void dtpqrt_(const int*, const int*, const int*, const int*, double*, const int*, double*, const int*, double*,
             const int*, double*, int*);
}
// NOLINTEND(readability-identifier-naming)

namespace lowdim::cpu::lapack {
namespace {

/// Enough for the panels of `dsytrd` and `dormtr`.
constexpr Index panel_work(Index size) { return 68 * size + 4160; }

}  // namespace

SymmetricEigen::SymmetricEigen(MatrixView<const double> symmetric, bool with_vectors)
    : reflectors_(backend::copy_as<double>(symmetric)),
      reflector_factors_(symmetric.rows),
      values_(symmetric.rows),
      tridiagonal_vectors_(with_vectors ? symmetric.rows : 1, symmetric.rows) {
    const Index size = symmetric.rows;
    const Index work_size = (with_vectors ? size * size : 0) + panel_work(size);
    const Extent checked_work_size(work_size);
    Matrix<double> work(1, work_size);
    std::vector<int> integers(5 * size + 3);
    std::vector<double> off_diagonal(size);

    int info = 0;
    dsytrd_("L", Extent(size), reflectors_.data(), Extent(size), values_.data(), off_diagonal.data(),
            reflector_factors_.data(), work.data(), checked_work_size, &info, 1);
    dstedc_(with_vectors ? "I" : "N", Extent(size), values_.data(), off_diagonal.data(), tridiagonal_vectors_.data(),
            Extent(size), work.data(), checked_work_size, integers.data(), Extent(std::ssize(integers)), &info, 1);
    if (info != 0) throw NumericalError(fmt::format("the eigensolver failed: dstedc returned {}", info));
}

Matrix<double> SymmetricEigen::vectors(Index count) const {
    const Index size = reflectors_.rows();
    Matrix<double> wanted = backend::last_rows_reversed(tridiagonal_vectors_, count);
    Matrix<double> work(1, panel_work(size));
    int info = 0;
    dormtr_("L", "L", "N", Extent(size), Extent(count), reflectors_.data(), Extent(size), reflector_factors_.data(),
            wanted.data(), Extent(size), work.data(), Extent(work.columns()), &info, 1, 1, 1);
    return wanted;
}

std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) {
    Matrix<double> a = backend::copy_as<double>(symmetric);
    int info = 0;
    dpotrf_("U", Extent(a.rows()), a.data(), Extent(a.rows()), &info, 1);
    if (info != 0) return std::nullopt;
    dpotri_("U", Extent(a.rows()), a.data(), Extent(a.rows()), &info, 1);
    for (Index i = 0; i < a.rows(); ++i) {
        for (Index j = 0; j < i; ++j) a(j, i) = a(i, j);
    }
    return a;
}

Triangle::Triangle(Index side)
    : lower_(backend::zeros<double>(side, side)), panels_(2 * side, std::min(side, Index{32})) {}

void Triangle::absorb(MatrixView<double> columns) {
    const Extent side(lower_.rows());
    const Extent panel(panels_.columns());
    int info = 0;
    dtpqrt_(Extent(columns.columns), side, Extent(0), panel, lower_.data(), side, columns.data, Extent(columns.stride),
            panels_.data(), panel, &panels_(lower_.rows(), 0), &info);
}

}  // namespace lowdim::cpu::lapack
