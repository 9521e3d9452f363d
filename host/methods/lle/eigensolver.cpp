// Shift-invert iteration on M = AᵀA, within the block Davidson method.
//
// With K = M + εI, the step K⁻¹(Mx − θx) spans what K⁻¹x would, so the search space is Lanczos's. But the wanted
// eigenvalues can be as small as M's own rounding, and here K only proposes directions.
#include "methods/lle/eigensolver.hpp"

#include <cmath>

#include "methods/lle/shifted_factor.hpp"

namespace lowdim::methods {
namespace {

constexpr double kResidualTolerance = 1e-8;
constexpr Index kMostIterations = 1000;

Index count_below(const SearchSpace& space, double limit) {
    Index count = 0;
    while (count < space.size() && space.value(count) < limit) ++count;
    return count;
}

/// Mx − θx for the first of the space's vectors.
void set_residuals(const ResidualMatrix& a, const SearchSpace& space, MatrixView<double> out) {
    a.multiply_transposed(space.images(out.rows), out);
    for (Index i = 0; i < out.rows; ++i) add_multiple(out.row(i), -space.value(i), space.vectors(out.rows).row(i));
}

/// K cannot tell the eigenvalues under ε apart, so the block must hold them all, and all must converge. If it turns out
/// too small for that, and `may_widen`, there is no result.
std::optional<BottomEigenpairs> iterate(backend::HostBackend& cpu, const ResidualMatrix& a, const ShiftedFactor& k,
                                        const SpaceSizes& sizes, bool may_widen, const LleOptions& options) {
    constexpr double kNull = 1e-28;  // vectors of the null space are right as they are
    const Index count = options.keep;
    SearchSpace space(cpu, a, sizes);
    Matrix<double> steps = cpu.normals(options.seed, stream(Purpose::embedding_start, 0), sizes.block, a.points());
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
        const Index blurred = space.value(count - 1) > kNull ? count_below(space, k.shift) : 0;
        if (blurred >= sizes.block && may_widen) return std::nullopt;

        set_residuals(a, space, steps);
        find_steps();
        residual = longest(steps.view().slice_rows(0, std::clamp(blurred, count, sizes.block)));
        if (residual <= kResidualTolerance && (blurred < sizes.block || sizes.block == a.points() - 1)) {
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

BottomEigenpairs bottom_eigenpairs(backend::HostBackend& cpu, const ResidualMatrix& a, const LleOptions& options) {
    constexpr Index kWideBlock = 256;
    const Stage stage(cpu, "embedding");
    SpaceSizes sizes(options.keep + 2, a.points());
    const ShiftedFactor k = factor_shifted(cpu, a, sizes.bytes(a), options.progress);
    while (true) {
        const SpaceSizes wider(2 * sizes.block, a.points());
        const bool may_widen = sizes.block < std::min(kWideBlock, wider.block);
        if (auto found = iterate(cpu, a, k, sizes, may_widen, options)) return std::move(*found);
        sizes = wider;
        check_host_memory(sizes.bytes(a), "parting the embedding's many tiny eigenvalues",
                          "raise `n_neighbors` or `reg`");
    }
}

}  // namespace lowdim::methods
