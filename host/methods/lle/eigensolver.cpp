// Shift-invert iteration on M = AᵀA, in the form of a block Davidson method.
//
// With K = M + εI, the step K⁻¹(Mx − θx) spans what K⁻¹x would, so the search space is Lanczos's. But the wanted
// eigenvalues can be as small as M's own rounding, and here K only proposes directions: they are judged by A, which has
// twice the digits to spare. A block also finds every vector of a repeated eigenvalue.
#include "methods/lle/eigensolver.hpp"

#include <cmath>

#include "methods/checks.hpp"
#include "methods/directions.hpp"
#include "methods/streams.hpp"
#include "methods/subspace.hpp"

namespace lowdim::methods {
namespace {

constexpr double kTolerance = 1e-8;
constexpr Index kMostIterations = 1000;

/// The sizes of the block that steps, and of the basis after the constant vector.
struct Sizes {
    Index block;
    Index kept;  ///< from one step to the next

    Sizes(Index count, Index size)
        : block(std::min(count + 2, size - 1)), kept(std::min(block + std::min<Index>(2 * block, 32), size - 1)) {}

    Index most() const { return kept + block; }
};

/// Orthonormal vectors that are orthogonal to the constant one.
class SearchSpace {
public:
    SearchSpace(backend::Backend& cpu, const backend::SparseSquare& a, const Sizes& sizes)
        : cpu_(cpu),
          a_(a),
          sizes_(sizes),
          basis_(std::min(1 + sizes.most(), a.size()), a.size()),
          images_(sizes.most(), a.size()),
          scratch_(sizes.most(), a.size()) {
        std::ranges::fill(basis_.row(0), 1 / std::sqrt(a.size()));
    }

    /// The best approximations so far, smallest first.
    MatrixView<const double> vectors(Index count) const { return basis_.view().slice_rows(1, count); }
    double value(Index i) const { return backend::dot(images_.row(i), images_.row(i)); }

    /// Mx − θx for the first of them.
    void residuals(MatrixView<double> out) const {
        cpu_.sparse_algebra->multiply(a_, true, images_.view().slice_rows(0, out.rows), out);
        for (Index i = 0; i < out.rows; ++i) backend::add_multiple(out.row(i), -value(i), basis_.row(1 + i));
    }

    /// Leaves only what is new in each of `steps`.
    void remove_known(MatrixView<double> steps) const {
        remove_span(cpu_, steps, basis_.view().slice_rows(0, 1 + used_));
    }

    /// Takes in what `remove_known` left, and overwrites it.
    void extend(MatrixView<double> steps) {
        for (Index i = 0; i < steps.rows; ++i) normalize(steps.row(i));
        remove_known(steps);
        const Index added = extend_basis(cpu_, basis_, 1 + used_, steps);
        cpu_.sparse_algebra->multiply(a_, false, basis_.view().slice_rows(1 + used_, added),
                                      images_.view().slice_rows(used_, added));
        used_ += added;
        diagonalize();
        used_ = std::min(used_, sizes_.kept);
    }

private:
    /// Rayleigh–Ritz. The dense eigensolver loses what lies far below the largest value, so those vectors go round
    /// again on their own scale.
    void diagonalize() {
        constexpr double kResolved = 1e-7;
        for (Index count = used_; count > 1;) {
            const auto [values, vectors_of] = decompose_gram(cpu_, images_.view().slice_rows(0, count));
            const Matrix<double> rotation = backend::last_rows_reversed(vectors_of(count), count);
            rotate(rotation, basis_.view().slice_rows(1, count));
            rotate(rotation, images_.view().slice_rows(0, count));
            count = std::ranges::count_if(values,
                                          [least = kResolved * values.front()](double value) { return value < least; });
        }
    }

    void rotate(const Matrix<double>& rotation, MatrixView<double> rows) {
        const MatrixView<double> rotated = scratch_.view().slice_rows(0, rows.rows);
        cpu_.algebra->multiply_into({rotation}, {rows}, rotated, 1, 0);
        cpu_.storage->copy(backend::as_bytes<const double>(rotated), backend::as_bytes(rows));
    }

    backend::Backend& cpu_;
    const backend::SparseSquare& a_;
    Sizes sizes_;
    Matrix<double> basis_;   ///< the constant vector, and then the others
    Matrix<double> images_;  ///< of the others, under A
    Matrix<double> scratch_;
    Index used_ = 0;
};

/// Of K, with the least shift that rounding allows.
std::unique_ptr<backend::NormalFactor> factor_shifted(backend::Backend& cpu, const backend::SparseSquare& a,
                                                      const Sizes& sizes, const ProgressCallback& progress) {
    report(progress, {"ordering", 0, 0});
    std::unique_ptr<backend::NormalFactor> factor = cpu.sparse_algebra->analyze(a);
    const backend::FactorCost cost = factor->cost();
    const auto vectors = static_cast<double>(3 * sizes.most() + 3 * sizes.block);
    check_host_memory(
        cost.bytes + vectors * static_cast<double>(a.size()) * sizeof(double),
        fmt::format("the embedding of {} rows, with a sparse factor of {:.3g} entries,", a.size(), cost.entries),
        "fit on fewer rows and transform the rest, or lower `n_neighbors`");

    const double mean_diagonal = backend::dot(a.values, a.values) / static_cast<double>(a.size());
    for (const double share : {1e-14, 1e-12, 1e-10, 1e-8}) {
        report(progress, {"factor", 0, 0});
        if (factor->factor(share * mean_diagonal)) return factor;
    }
    throw NumericalError("the weights are too uneven for the embedding's matrix to be factored: raise `reg`");
}

}  // namespace

BottomEigenpairs bottom_eigenpairs(backend::Backend& cpu, const backend::SparseSquare& a, const LleOptions& options) {
    const Index count = options.n_components;
    const Sizes sizes(count, a.size());
    const std::unique_ptr<backend::NormalFactor> factor = factor_shifted(cpu, a, sizes, options.progress);
    SearchSpace space(cpu, a, sizes);
    Matrix<double> steps =
        cpu.random->normals(options.seed, stream(Purpose::embedding_start, 0), sizes.block, a.size());

    double residual = 1;
    for (Index iteration = 0; iteration < kMostIterations; ++iteration) {
        const double digits_gained = std::clamp(std::log(residual) / std::log(kTolerance), 0.0, 1.0);
        report(options.progress, {"embedding", static_cast<Index>(100 * digits_gained), 100});
        space.remove_known(steps);
        factor->solve(steps);
        space.remove_known(steps);

        residual = 0;
        for (Index i = 0; i < count; ++i)
            residual = std::max(residual, std::sqrt(backend::dot(steps.row(i), steps.row(i))));
        if (iteration > 0 && residual <= kTolerance) {
            BottomEigenpairs found{{}, backend::copy_as<double>(space.vectors(count)), residual};
            for (Index i = 0; i < count; ++i) found.values.push_back(space.value(i));
            return found;
        }
        space.extend(steps);
        space.residuals(steps);
    }
    throw NumericalError(fmt::format(
        "the embedding's eigensolver stopped at a residual of {:.1e} after {} steps, above its tolerance of {:.0e}",
        residual, kMostIterations, kTolerance));
}

}  // namespace lowdim::methods
