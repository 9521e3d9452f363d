// The residuals of each kind of LLE: standard, modified (Zhang and Wang, 2007), Hessian (Donoho and Grimes, 2003) and
// local tangent space alignment (Zhang and Zha, 2004).
#include "methods/lle/variants.hpp"

#include <numeric>

namespace lowdim::methods {
namespace {

/// One point's row of a matrix, as vectors of this length.
template <class M>
auto vectors_in(M& matrix, Index point, Index length) {
    return MatrixView<std::remove_reference_t<decltype(matrix(0, 0))>>{&matrix(point, 0), matrix.columns() / length,
                                                                       length};
}

/// Sets a row of `basis` to the unit vector along what `vector` has outside the rows before, unless that is rounding.
void add_to_basis(MatrixView<double> basis, Index row, std::span<const double> vector) {
    const std::span added = basis.row(row);
    std::ranges::copy(vector, added.begin());
    normalize(added);
    remove_projection(added, basis.slice_rows(0, row));
    if (dot(added, added) < 1e-16) std::ranges::fill(added, 0.0);
    orthonormalize(added, basis.slice_rows(0, row));
}

/// Adds `factor` times the point less what these weights rebuild of it.
void add_rebuilding(std::span<double> functional, double factor, std::span<const double> weights, double share = 1) {
    functional.front() += factor;
    add_multiple(functional.subspan(1), -factor * share, weights);
}

LocalResiduals standard_residuals(MatrixView<const double> weights) {
    LocalResiduals residuals{zeros<double>(weights.rows, weights.columns + 1)};
    for (Index point = 0; point < weights.rows; ++point)
        add_rebuilding(residuals.functionals.row(point), 1, weights.row(point));
    return residuals;
}

/// What the axes from `first` on hold, over what those before it do.
double tail_ratio(MatrixView<const double> axes, Index first) {
    std::array<double, 2> sums{};
    for (Index k = 0; k < axes.rows; ++k) sums[k < first ? 0 : 1] += dot(axes.row(k), axes.row(k));
    return sums[1] / sums[0];
}

/// Each point has s sets of weights, (1 − α)w + Vh for the columns h of a reflection. V spans all but its leading axes,
/// and α = ‖Vᵀ1‖ / √s. Their residuals' squares add up to those of what y has outside those axes and the constant, and
/// of one functional: √s (yᵢ − (1 − α) wᵀy) − pᵀy, where p is the unit vector along VVᵀ1. So V is never needed.
LocalResiduals modified_residuals(MatrixView<const double> weights, const Matrix<double>& all_axes, Index dimensions) {
    const Index count = weights.columns;
    std::vector<double> ratios;
    for (Index point = 0; point < weights.rows; ++point)
        ratios.push_back(tail_ratio(vectors_in(all_axes, point, count), dimensions));
    std::ranges::sort(ratios);
    const double median = std::midpoint(ratios[(weights.rows - 1) / 2], ratios[weights.rows / 2]);

    std::vector<Index> leading(weights.rows, 1);
    for (Index point = 0; point < weights.rows; ++point) {
        const MatrixView<const double> axes = vectors_in(all_axes, point, count);
        const auto is_enough = [&](Index kept) { return tail_ratio(axes, kept) < std::max(median, 1e-300); };
        while (leading[point] < count - 1 && !is_enough(leading[point])) ++leading[point];
    }

    LocalResiduals residuals{zeros<double>(weights.rows, count + 1),
                             zeros<double>(weights.rows, (std::ranges::max(leading) + 1) * count)};
    const std::vector<double> ones(count, 1);
    for (Index point = 0; point < weights.rows; ++point) {
        const MatrixView<double> basis = vectors_in(residuals.bases, point, count);
        for (Index k = 0; k < leading[point]; ++k) add_to_basis(basis, k, vectors_in(all_axes, point, count).row(k));
        add_to_basis(basis, leading[point], ones);
        const std::span p = basis.row(leading[point]);
        const double root = std::sqrt(count - leading[point]);
        const std::span functional = residuals.functionals.row(point);
        add_rebuilding(functional, root, weights.row(point), 1 - dot(p, ones) / root);
        add_multiple(functional.subspan(1), -1, p);
    }
    return residuals;
}

/// A basis for each point: the constant, the tangent coordinates, and then if `quadratic` their products.
Matrix<double> polynomial_bases(const Matrix<double>& centred_axes, Index count, Index dimensions, bool quadratic) {
    const Index size = 1 + dimensions + (quadratic ? dimensions * (dimensions + 1) / 2 : 0);
    Matrix<double> bases(centred_axes.rows(), size * count);
    const std::vector<double> ones(count, 1);
    std::vector<double> product(count);
    for (Index point = 0; point < bases.rows(); ++point) {
        const MatrixView<double> basis = vectors_in(bases, point, count);
        add_to_basis(basis, 0, ones);
        for (Index k = 0; k < dimensions; ++k)
            add_to_basis(basis, 1 + k, vectors_in(centred_axes, point, count).row(k));
        for (Index a = 1, row = 1 + dimensions; a <= dimensions && quadratic; ++a) {
            for (Index b = a; b <= dimensions; ++b) {
                std::ranges::transform(basis.row(a), basis.row(b), product.begin(), std::multiplies());
                add_to_basis(basis, row++, product);
            }
        }
    }
    return bases;
}

/// These two kinds look at a point's neighbours, and not at the point. One that is nobody's neighbour would be free to
/// lie anywhere, so its first functional ties it to its own. The Hessian's follow that.
LocalResiduals tangent_residuals(std::span<const backend::Neighbor> neighbors, MatrixView<const double> weights,
                                 const Matrix<double>& centred_axes, Index dimensions, bool hessian) {
    const Index count = weights.columns;
    Matrix<double> bases = polynomial_bases(centred_axes, count, dimensions, hessian);
    const Index products = bases.columns() / count - 1 - dimensions;
    Matrix<double> functionals = zeros<double>(weights.rows, (1 + products) * (count + 1));
    std::vector<bool> is_neighbor(weights.rows);
    for (const backend::Neighbor& neighbor : neighbors) is_neighbor[neighbor.row] = true;
    for (Index point = 0; point < weights.rows; ++point) {
        const MatrixView<double> own = vectors_in(functionals, point, count + 1);
        if (!is_neighbor[point]) add_rebuilding(own.row(0), 1, weights.row(point));
        for (Index k = 1; k <= products; ++k)
            std::ranges::copy(vectors_in(bases, point, count).row(dimensions + k), &own(k, 1));
    }
    return {std::move(functionals), hessian ? Matrix<double>() : std::move(bases)};
}

}  // namespace

Index fewest_neighbors(LleVariant variant, Index dimensions) {
    switch (variant) {
        case LleVariant::modified: return dimensions + 1;
        case LleVariant::hessian: return dimensions * (dimensions + 3) / 2 + 1;
        case LleVariant::ltsa: return dimensions + 2;
        default: return 1;
    }
}

LocalResiduals local_residuals(const LleOptions& options, std::span<const backend::Neighbor> neighbors,
                               MatrixView<const double> weights,
                               const std::function<Matrix<double>(const backend::LocalProblem&)>& solve) {
    if (options.variant == LleVariant::standard) return standard_residuals(weights);
    if (options.variant == LleVariant::modified)
        return modified_residuals(weights, solve({backend::LocalProblem::axes}), options.keep);
    return tangent_residuals(neighbors, weights, solve({backend::LocalProblem::centred_axes}), options.keep,
                             options.variant == LleVariant::hessian);
}

}  // namespace lowdim::methods
