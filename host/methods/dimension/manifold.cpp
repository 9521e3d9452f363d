// The curved dimension, on a ladder of scales. Noise adds to it at fine scales and curvature at coarse ones, so the
// answer is the lowest step that is level.
#include "methods/dimension/manifold.hpp"

#include <cmath>
#include <random>

#include "graph/distinct.hpp"
#include "methods/dimension/local_dimension.hpp"
#include "methods/dimension/screen.hpp"

namespace lowdim::methods {
namespace {

constexpr Index kFewestPoints = 8;

/// As many rows as `wanted`, within a bound on their values that yields to the first thousand.
Index affordable_rows(const Samples& samples, Index wanted, Index most_values) {
    return std::min({wanted, samples.rows(), std::max<Index>(most_values / samples.columns(), 1024)});
}

/// Where distances are measured: among the scaled rows, within the span of `basis` if that has any rows.
struct Space {
    backend::Scaling scaling;
    Matrix<double> basis;
};

Space space_for(const SplitData& data, const LinearCount& count, bool standardize) {
    // What a few columns do not share, or what is most of the data, may well be the surface itself.
    const bool is_noise =
        count.noise.share < 0.1 ||
        (count.noise.share <= 0.6 && data.active_columns() >= count.keep + std::max<Index>(3 * count.keep, 8));
    const bool drops_noise = is_noise && count.rule != SpectrumRule::few_columns && count.keep < data.most_dimensions();
    Space space{data.scaling, data.training().spectrum(drops_noise ? count.keep : 0).eigenvectors};
    if (standardize) return space;

    std::vector<double> deviations;
    for (const backend::ColumnScale& column : data.scaling)
        deviations.push_back(column.gain > 0 ? 1 / column.gain / column.prescale : 0);
    multiply(deviations, 1 / std::max(std::ranges::max(deviations), std::numeric_limits<double>::min()));
    for (std::size_t j = 0; j < deviations.size(); ++j) space.scaling[j].gain *= deviations[j];
    for (Index k = 0; k < space.basis.rows(); ++k) {
        std::ranges::transform(space.basis.row(k), deviations, space.basis.row(k).begin(), std::multiplies());
        orthonormalize(space.basis.row(k), space.basis.view().slice_rows(0, k));
    }
    return space;
}

/// The distinct rows among `count` that are drawn, in a random order, so that any first few are a sample too.
Matrix<double> draw_points(const SplitData& data, const Space& space, Index count, std::uint64_t seed) {
    auto points = std::get<Matrix<double>>(
        distinct_rows(draw_rows(data.backend, data.samples, count, seed, space.scaling)).points);
    if (space.basis.rows() > 0) points = data.backend.on_host().multiply({points}, backend::transposed(space.basis));
    std::mt19937_64 random(seed);
    for (Index i = 1; i < points.rows(); ++i)
        std::ranges::swap_ranges(points.row(i), points.row(static_cast<Index>(random() % (i + 1))));
    return points;
}

struct Ladder {
    Ladder(Backend& backend, MatrixView<const double> points, Index flat_dimension) {
        constexpr Index kCoarsest = 64;
        double squares = 0;
        for (Index i = 0; i < points.rows; ++i) squares += dot(points.row(i), points.row(i));
        const double size = std::sqrt(squares / static_cast<double>(points.rows));
        for (Index count = points.rows; rungs.empty() || count >= kCoarsest; count /= 2) {
            const LocalDimension local = local_dimension(backend, points, count, flat_dimension);
            if (!local.among_near_copies || count / 2 < kCoarsest)
                rungs.push_back({count, local.radius / size, local.dimension});
        }
        for (std::size_t i = 1; i < rungs.size(); ++i) best = cost(i) < cost(best) ? i : best;
    }

    double dimension() const { return rungs[best].dimension; }

    /// By how much the estimate falls from this rung to the next coarser one.
    double fall(std::size_t i) const {
        return i + 1 < rungs.size() ? std::log(rungs[i].dimension / rungs[i + 1].dimension) : 0;
    }

    /// A low estimate is good, unless it lies on a slope or rests on few rows.
    double cost(std::size_t i) const {
        const double slope = std::max({0.0, fall(i), i > 0 ? fall(i - 1) : 0});
        return std::log(rungs[i].dimension) + 3 * slope + 2 / std::sqrt(static_cast<double>(rungs[i].rows));
    }

    /// Whether the estimate is still falling at the finest scale.
    bool wants_more_rows() const { return best == 0 && fall(0) < -0.03; }

    std::vector<ManifoldScale> rungs;
    std::size_t best = 0;
};

/// Neighbourhoods hardly reach into thin directions. So points that nearly fill their space, which holds no noise, get
/// a variance of 1 in every direction.
void stretch_if_flat(Backend& backend, Matrix<double>& points) {
    const Index flat = points.columns();
    const double dimension = local_dimension(backend, points, std::min<Index>(points.rows(), 1024), flat).dimension;
    if (dimension < 0.6 * static_cast<double>(flat)) return;
    const Matrix<double> scatter = backend.multiply(backend::transposed(points), {points});
    const backend::Eigensystem axes = backend.decompose(scatter, {});
    if (axes.values.back() < 1e-12 * axes.values.front()) return;
    Matrix<double> weights = axes.vectors(flat);
    for (Index k = 0; k < flat; ++k) multiply(weights.row(k), 1 / std::sqrt(axes.values[k]));
    points = backend.multiply({points}, backend::transposed(weights));
}

ManifoldDimension too_few_points(Index rows) {
    return {std::nullopt,
            rows,
            {fmt::format("the manifold dimension is undefined: it needs {} distinct rows, and found {}", kFewestPoints,
                         rows)}};
}

}  // namespace

ManifoldDimension manifold_dimension(const SplitData& data, const LinearCount& count, const ManifoldOptions& options) {
    const Stage stage(data.backend, "manifold");
    const Space space = space_for(data, count, options.standardize);
    const Index flat = space.basis.rows() > 0 ? space.basis.rows() : data.active_columns();
    const Index usual = affordable_rows(data.samples, std::min<Index>(options.sample, 16'384), 1 << 21);
    const Index most = data.may_be_held ? affordable_rows(data.samples, options.sample, 1 << 24) : usual;

    Matrix<double> points = draw_points(data, space, usual, options.seed);
    const bool mostly_copies = 2 * points.rows() < usual && most > usual;
    if (mostly_copies) points = draw_points(data, space, most, options.seed);
    if (points.rows() < kFewestPoints) return too_few_points(points.rows());
    const auto climb = [&] {
        if (space.basis.rows() > 0) stretch_if_flat(data.backend.on_host(), points);
        return Ladder(data.backend, points, flat);
    };
    Ladder ladder = climb();
    if (ladder.wants_more_rows() && most > usual && !mostly_copies) {
        points = draw_points(data, space, most, options.seed);
        ladder = climb();
    }

    // The bound is that of Eckmann and Ruelle (1992).
    const bool few = 2 * std::log10(static_cast<double>(data.partition.rows())) < ladder.dimension();
    ManifoldDimension result{ladder.dimension(), points.rows(), {}, ladder.rungs, few};
    if (few) {
        result.warnings.push_back(
            fmt::format("{} rows are too few to fill {:.0f} dimensions, so the curved estimate is rough: bends that "
                        "are finer than the rows' spacing add to it",
                        data.partition.rows(), ladder.dimension()));
    }
    return result;
}

}  // namespace lowdim::methods

namespace lowdim {

ManifoldDimension estimate_manifold_dimension(const Device& device, const Samples& samples,
                                              const ManifoldOptions& options) {
    using namespace methods;
    Backend& backend = backend_of(device);
    require(options.sample >= 3, "sample", options.sample, "at least 3");
    check_samples(backend, samples);
    check_finite(backend, samples);
    const Matrix<double> drawn = draw_rows(backend, samples, affordable_rows(samples, options.sample, 1 << 22),
                                           options.seed, backend::Scaling(samples.columns()));
    if (drawn.rows() < kFewestPoints) return too_few_points(drawn.rows());
    const Screened screened = screen(SharedRows(Group::alone(), backend, drawn), {.seed = options.seed});
    const SplitData& data = screened.data.value();
    return manifold_dimension(data, count_linear(data), options);
}

}  // namespace lowdim
