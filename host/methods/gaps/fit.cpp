#include "methods/gaps/fit.hpp"

#include <numeric>

#include "backend/formulas/barycenter.hpp"
#include "methods/gaps/choice.hpp"

namespace lowdim::methods {
namespace {

TooFewCells::Lines lines_below(Index needed, Index lines, const auto& cells_in) {
    TooFewCells::Lines thin{.places = {}, .needed = needed};
    for (Index i = 0; i < lines; ++i) {
        if (cells_in(i) >= needed) continue;
        thin.places.push_back(i);
        thin.most = std::max(thin.most, cells_in(i));
    }
    return thin;
}

}  // namespace

void check_gap_options(Missing missing, std::optional<Index> min_cells) {
    if (missing != Missing::error && missing != Missing::fit)
        refuse("missing", "must be error or fit for a fit: it is a reader that drops rows, or fills them with means");
    require(min_cells.value_or(1) >= 1, "min_cells", min_cells.value_or(1), "at least 1");
    if (min_cells && missing != Missing::fit) refuse("min_cells", "has no effect without `missing=fit`");
}

std::optional<Cells> find_gaps(const SharedRows& rows, const GapOptions& options) {
    if (!rows.is_alone()) refuse("missing", "is fit, which ranks cannot share: fit with one, and transform with all");
    std::vector<Index> in_row = count_cells(rows.backend(), rows.share());
    if (std::ranges::min(in_row) == rows.columns()) return std::nullopt;

    std::vector<double> weights(rows.weights().begin(), rows.weights().end());
    weights.resize(rows.rows(), 1);
    for (Index i = 0; i < rows.rows(); ++i) {
        if (in_row[i] < options.min_cells.value_or(0)) weights[i] = 0;
    }
    if (const Index left = rows.rows() - std::ranges::count(weights, 0); left < 2)
        refuse<DataError>("min_cells", "leaves {}, and a fit needs 2", counted(left, "row"));
    const double largest = std::ranges::max(weights);
    const double count = count_of(rows.weighted(weights));
    for (double& weight : weights) weight /= largest;
    multiply(weights, count / std::reduce(weights.begin(), weights.end()));
    Cells cells(rows.backend(), rows.share(), std::move(weights), rows.progress());

    // A row's cells decide its scores, and a column's its loadings and its mean.
    const Index factors = std::clamp<Index>(options.components.value_or(1), 1, std::max<Index>(most_factors(cells), 1));
    TooFewCells::Lines thin_rows = lines_below(options.min_cells ? 1 : factors, rows.rows(), [&](Index i) {
        return cells.weights[i] > 0 ? in_row[i] : rows.columns();
    });
    TooFewCells::Lines thin_columns =
        lines_below(factors + 1, rows.columns(), [&](Index j) { return cells.columns[j].count; });
    if (!thin_rows.places.empty() || !thin_columns.places.empty())
        throw TooFewCells(std::move(thin_rows), std::move(thin_columns));
    if (const auto apart = cells.unlinked_column()) {
        fail<DataError>(
            "columns 1 and {} of the fit share no row, even through other columns, so nothing says how they go "
            "together: fit each group by itself, with `drop`",
            *apart + 1);
    }
    cells.samples = rows.backend().hold(cells.samples);
    return cells;
}

GapFit fit_gaps(const Cells& cells, const GapOptions& options) {
    GapFit result{fit_suitable_model(cells, options.components, options.standardize, options.seed), {}};
    if (!result.fit.converged) {
        result.warnings.push_back(
            fmt::format("the fit of the gaps was still moving after {} sweeps, so the cells may be too few for {}",
                        EmOptions().max_sweeps, counted(result.fit.model.factors(), "factor")));
    }
    return result;
}

// With Cᵢ the covariance of row i's factors, C their sum, and Cⱼ that over the rows which lack column j, the gaps hide
// wⱼᵀCⱼwⱼ and the noise on the diagonal. Beside it they hide about wⱼᵀCⱼC⁻¹Cₗwₗ, which is exact if columns lose their
// cells independently, and needs no matrix of columns².
Completed complete(const SharedRows& given, const Cells& cells, const FactorFit& fit) {
    const GapModel& model = fit.model;
    const backend::GapSystem system{model.factors()};
    Matrix<double> scores(given.rows(), system.factors + 1);
    const backend::GapSums sums = expect(cells.backend, model, cells.samples, cells.weights,
                                         backend::GapTask::Sums::covariances, scores, cells.progress);
    const auto covariance = [&](Index line, Index a, Index b) {
        return sums.lacking(line, backend::packed(std::max(a, b)) + std::min(a, b));
    };
    Matrix<double> root(system.factors, system.factors);
    for (Index a = 0; a < system.factors; ++a) {
        for (Index b = 0; b <= a; ++b) root(a, b) = covariance(model.columns(), a, b);
    }
    const bool has_root = backend::factor_small(root, 0);

    HiddenScatter hidden{zeros<double>(system.factors, model.columns()), {}};
    const double unit = std::sqrt(static_cast<double>(cells.rows) / cells.count);
    std::vector<double> shared(system.factors);
    for (Index j = 0; j < model.columns(); ++j) {
        const std::span loadings = loadings_of(model).row(j);
        double own = sums.lacking(j, system.weight()) * fit.residuals[j];
        for (Index a = 0; a < system.factors; ++a) {
            double entry = 0;
            for (Index b = 0; b < system.factors; ++b) entry += covariance(j, a, b) * loadings[b];
            shared[a] = has_root ? (entry - dot(root.row(a).first(a), shared)) * root(a, a) : 0;
            own += entry * loadings[a] - shared[a] * shared[a];
            hidden.shared(a, j) = unit * shared[a];
        }
        hidden.own.push_back(unit * std::sqrt(std::max(own, 0.0)));
    }
    return {cells.weigh(with_expected_gaps(cells.backend, model, given.share(), std::move(scores))), std::move(hidden)};
}

ScreenedGaps screen_with_gaps(const SharedRows& given, const Cells& cells, const NetworkOptions& options) {
    constexpr int kMostRounds = 3;
    std::vector<Index> far;
    for (int round = 1;; ++round) {
        std::vector<double> weights = cells.weights;
        for (const Index row : far) weights[row] = 0;
        // Whole weights are no more evidence for a factor than any others.
        multiply(weights, std::reduce(weights.begin(), weights.end()) / dot(weights, weights));
        GapFit gaps = fit_gaps({cells.backend, cells.samples, std::move(weights), cells.progress},
                               {.min_cells = {}, .seed = options.seed});
        Screened screened =
            screen(cells.weigh(with_drawn_gaps(cells.backend, gaps.fit.model, given.share(), options.seed)), options);
        const std::vector<Index>& found = screened.data.value().screening.outlier_rows;
        if (std::exchange(far, found) == found || round == kMostRounds) return {std::move(screened), std::move(gaps)};
    }
}

}  // namespace lowdim::methods
