// Shift-invert iteration on M = AᵀA, in the form of a block Davidson method.
//
// With K = M + εI, the step K⁻¹(Mx − θx) spans what K⁻¹x would, so the search space is Lanczos's. But the wanted
// eigenvalues can be as small as M's own rounding, and here K only proposes directions: they are judged by A, which has
// twice the digits to spare. A block also finds every vector of a repeated eigenvalue.
#include "methods/embedding/eigensolver.hpp"

#include <cmath>

#include "linalg/subspace.hpp"
#include "methods/embedding/shifted_factor.hpp"

namespace lowdim::methods {
namespace {

constexpr double kResidualTolerance = 1e-8;
constexpr Index kMostIterations = 1000;

/// The sizes of the block that steps, and of the basis after the constant vector.
struct Sizes {
    Index block;
    Index kept;  ///< from one step to the next

    Sizes(Index wanted_block, Index size)
        : block(std::min(wanted_block, size - 1)), kept(std::min(block + std::min<Index>(2 * block, 32), size - 1)) {}

    Index most() const { return kept + block; }
    double bytes(Index size) const { return 3 * static_cast<double>((most() + block) * size) * sizeof(double); }
};

/// Orthonormal vectors that are orthogonal to the constant one.
class SearchSpace {
public:
    SearchSpace(backend::HostBackend& cpu, const SparseMatrix& a, const Sizes& sizes)
        : cpu_(cpu),
          a_(a),
          sizes_(sizes),
          basis_(std::min(1 + sizes.most(), a.rows()), a.rows()),
          images_(sizes.most(), a.rows()),
          scratch_(sizes.most(), a.rows()) {
        std::ranges::fill(basis_.row(0), 1 / std::sqrt(a.rows()));
    }

    /// The best approximations so far, smallest first.
    MatrixView<const double> vectors(Index count) const { return basis_.view().slice_rows(1, count); }
    double value(Index i) const { return dot(images_.row(i), images_.row(i)); }

    Index count_below(double limit) const {
        Index count = 0;
        while (count < used_ && value(count) < limit) ++count;
        return count;
    }

    /// Mx − θx for the first of them.
    void residuals(MatrixView<double> out) const {
        cpu_.multiply_sparse(a_, true, images_.view().slice_rows(0, out.rows), out);
        for (Index i = 0; i < out.rows; ++i) add_multiple(out.row(i), -value(i), basis_.row(1 + i));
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
        cpu_.multiply_sparse(a_, false, basis_.view().slice_rows(1 + used_, added),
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
            const Matrix<double> rotation = last_rows_reversed(vectors_of(count), count);
            rotate(rotation, basis_.view().slice_rows(1, count));
            rotate(rotation, images_.view().slice_rows(0, count));
            count = std::ranges::count_if(values,
                                          [least = kResolved * values.front()](double value) { return value < least; });
        }
    }

    void rotate(const Matrix<double>& rotation, MatrixView<double> rows) {
        const MatrixView<double> rotated = scratch_.view().slice_rows(0, rows.rows);
        cpu_.gemm({rotation}, {rows}, rotated, 1, 0);
        cpu_.copy(rotated, rows);
    }

    backend::HostBackend& cpu_;
    const SparseMatrix& a_;
    Sizes sizes_;
    Matrix<double> basis_;   ///< the constant vector, and then the others
    Matrix<double> images_;  ///< of the others, under A
    Matrix<double> scratch_;
    Index used_ = 0;
};

double longest(MatrixView<const double> rows) {
    double squares = 0;
    for (Index i = 0; i < rows.rows; ++i) squares = std::max(squares, dot(rows.row(i), rows.row(i)));
    return std::sqrt(squares);
}

/// K cannot tell the eigenvalues under ε apart, so the block must hold them all, and all must converge. If it turns out
/// too small for that, and `may_widen`, there is no result.
std::optional<BottomEigenpairs> iterate(backend::HostBackend& cpu, const SparseMatrix& a, const ShiftedFactor& k,
                                        const Sizes& sizes, bool may_widen, const LleOptions& options) {
    constexpr double kNull = 1e-28;  // vectors of the null space are right as they are
    const Index count = options.keep;
    SearchSpace space(cpu, a, sizes);
    Matrix<double> steps = cpu.normals(options.seed, stream(Purpose::embedding_start, 0), sizes.block, a.rows());
    const auto find_steps = [&] {
        space.remove_known(steps);
        const Stage stage(cpu, "solves", {.bytes = 2 * sizeof(double) * k.factor->cost().entries});
        k.factor->solve(steps);
        space.remove_known(steps);
    };

    double residual = 1;
    find_steps();
    for (Index iteration = 0; iteration < kMostIterations; ++iteration) {
        const double digits_gained = std::clamp(std::log(residual) / std::log(kResidualTolerance), 0.0, 1.0);
        report(options.progress, {"embedding", static_cast<Index>(100 * digits_gained), 100});
        space.extend(steps);
        const Index blurred = space.value(count - 1) > kNull ? space.count_below(k.shift) : 0;
        if (blurred >= sizes.block && may_widen) return std::nullopt;

        space.residuals(steps);
        find_steps();
        residual = longest(steps.view().slice_rows(0, std::clamp(blurred, count, sizes.block)));
        if (residual <= kResidualTolerance && (blurred < sizes.block || sizes.block == a.rows() - 1)) {
            BottomEigenpairs found{{}, copy_as<double>(space.vectors(count)), residual};
            for (Index i = 0; i < count; ++i) found.values.push_back(space.value(i));
            return found;
        }
        if (blurred >= sizes.block && iteration > kMostIterations / 50) break;
    }
    fail<NumericalError>(
        "the embedding is not well defined: its eigenvalues, near {:.1e}, lie too close together for float64 to part "
        "them; raise `n_neighbors` or `reg`",
        space.value(count - 1));
}

}  // namespace

BottomEigenpairs bottom_eigenpairs(backend::HostBackend& cpu, const SparseMatrix& a, const LleOptions& options) {
    constexpr Index kWideBlock = 256;
    const Stage stage(cpu, "embedding");
    Sizes sizes(options.keep + 2, a.rows());
    const ShiftedFactor k = factor_shifted(cpu, a, sizes.bytes(a.rows()), options.progress);
    while (true) {
        const Sizes wider(2 * sizes.block, a.rows());
        const bool may_widen = sizes.block < std::min(kWideBlock, wider.block);
        if (auto found = iterate(cpu, a, k, sizes, may_widen, options)) return std::move(*found);
        sizes = wider;
        check_host_memory(sizes.bytes(a.rows()), "parting the embedding's many tiny eigenvalues",
                          "raise `n_neighbors` or `reg`");
    }
}

}  // namespace lowdim::methods
