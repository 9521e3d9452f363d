// Expectation and maximisation for a factor model with gaps (Rubin and Thayer, 1982; Tipping and Bishop, 1999). A sweep
// finds each row's factors from its cells, and each column is then regressed on those of the rows that have it.
#include "methods/gaps/em.hpp"

#include <deque>
#include <numeric>

#include "backend/formulas/barycenter.hpp"
#include "core/parallel.hpp"

namespace lowdim::methods {
namespace {

using backend::packed;

/// Sets column j of the next model, with its residual variance in place of the noise. Returns its cells' part in −2
/// log-likelihood.
double regress_column(const ColumnCells& column, const backend::GapSums& sums, const GapModel& model, Index j,
                      GapModel& next) {
    const Index factors = model.factors();
    const Index side = packed(factors + 1);
    const double noise = model.noise[j];
    const double shift = (column.origin - model.mean[j]) + column.offset;
    const double squares = (column.squares + column.weight * shift * shift) / noise / noise;

    std::vector<double> system(packed(factors + 3));
    std::copy_n(&sums.lacking(model.columns(), 0), side, system.begin());
    add_multiple(system, -1, sums.lacking.row(j).first(side));
    std::ranges::copy(sums.products.row(j), system.begin() + side);
    system[side + factors + 1] = squares;
    // A loading is taken to be of the size of the column's deviation, which counts only where the cells are few.
    for (Index a = 0; a < factors; ++a) system[packed(a) + a] += std::min(noise * noise / column.variance(), 1.0);
    const auto at = [entries = system.data()](Index place) -> double& { return entries[place]; };
    for (Index pivot = 0; pivot <= factors; ++pivot) backend::sweep(at, factors + 2, pivot, packed(factors + 2));

    for (Index a = 0; a < factors; ++a) next.loadings[j * factors + a] = noise * system[side + a];
    next.mean[j] += noise * system[side + factors];
    next.noise[j] =
        std::max(noise * noise * system[side + factors + 1] / column.weight, kLeastNoise * column.variance());
    return squares + 2 * column.weight * std::log(noise);
}

/// Gives the factors a mean of 0 and a covariance of I again. Without this parameter expansion (Liu, Rubin and Wu,
/// 1998), the loadings' lengths take a great many sweeps where the noise is small.
void standardize_factors(std::span<const double> all_rows, GapModel& model) {
    const Index factors = model.factors();
    const double count = all_rows[packed(factors + 1) - 1];
    std::vector<double> means(factors);
    add_multiple(means, 1 / count, all_rows.subspan(packed(factors), factors));
    Matrix<double> root(factors, factors);
    for (Index a = 0; a < factors; ++a) {
        for (Index b = 0; b <= a; ++b) root(a, b) = all_rows[packed(a) + b] / count - means[a] * means[b];
    }
    if (!backend::factor_small(root, 0)) return;
    for (Index j = 0; j < model.columns(); ++j) {
        const std::span loadings = std::span(model.loadings).subspan(j * factors, factors);
        model.mean[j] += dot(loadings, means);
        for (Index b = 0; b < factors; ++b) {
            loadings[b] /= root(b, b);
            for (Index a = b + 1; a < factors; ++a) loadings[b] += loadings[a] * root(a, b);
        }
    }
}

/// Turns the residual variances into the noise's deviations. A column's own borrows one cell from the others, which
/// keeps it from 0.
void set_noise(const Cells& cells, std::span<const double> units, GapModel& model) {
    const auto unit = [&](Index j) { return units.empty() ? cells.columns[j].variance() : units[j] * units[j]; };
    double pooled = 0;
    double count = 0;
    for (Index j = 0; j < model.columns(); ++j) {
        if (cells.columns[j].squares == 0) continue;
        pooled += cells.columns[j].weight * model.noise[j] / unit(j);
        count += cells.columns[j].weight;
    }
    for (Index j = 0; j < model.columns(); ++j) {
        if (cells.columns[j].squares == 0) continue;
        const double own = units.empty() ? cells.columns[j].weight : 0;
        model.noise[j] = std::sqrt((own * model.noise[j] + pooled / count * unit(j)) / (own + 1));
    }
}

/// Measures the fit's model in one sweep, and returns a likelier one.
GapModel improve(const Cells& cells, const EmOptions& options, FactorFit& fit) {
    const GapModel& model = fit.model;
    const backend::GapSums sums =
        expect(cells.backend, model, cells.samples, cells.weights, backend::GapTask::Sums::moments, {}, cells.progress);
    GapModel next = model;
    std::vector<double> misfits(model.columns());
    const int workers = workers_for(model.columns() * packed(model.factors()), cells.backend.on_host().info.cores);
    share_out(model.columns(), workers, [&](int, Index begin, Index end) {
        for (Index j = begin; j < end; ++j) {
            if (cells.columns[j].squares > 0) misfits[j] = regress_column(cells.columns[j], sums, model, j, next);
        }
    });
    const std::span all_rows = sums.lacking.row(model.columns());
    fit.log_likelihood =
        -std::reduce(misfits.begin(), misfits.end(), all_rows[backend::GapSystem{model.factors()}.misfit()]) / 2;
    fit.residuals = next.noise;
    standardize_factors(all_rows, next);
    set_noise(cells, options.units, next);
    return next;
}

/// Anderson's (1965) acceleration: the mixture of the last few steps whose change is least.
class Extrapolation {
public:
    explicit Extrapolation(const Cells& cells) : cells_(cells) {}

    bool has_guessed() const { return steps_.size() > 1; }
    void forget() { steps_.clear(); }

    GapModel guess(const GapModel& from, GapModel to) {
        constexpr std::size_t kMostSteps = 8;
        if (steps_.size() == kMostSteps) steps_.pop_front();
        Step& newest = steps_.emplace_back(Step{coordinates_of(to), coordinates_of(to)});
        add_multiple(newest.change, -1, coordinates_of(from));

        Matrix<double> gram(std::ssize(steps_), std::ssize(steps_));
        for (Index a = 0; a < gram.rows(); ++a) {
            for (Index b = 0; b <= a; ++b) gram(a, b) = dot(steps_[a].change, steps_[b].change);
        }
        std::vector<double> shares(steps_.size());
        backend::solve_barycenter(gram, 1e-13, shares.data());
        if (!has_guessed() || std::isnan(shares.front())) return to;
        std::vector<double> mixed(newest.end.size());
        for (std::size_t a = 0; a < steps_.size(); ++a) add_multiple(mixed, shares[a], steps_[a].end);
        place_at(mixed, to);
        return to;
    }

private:
    struct Step {
        std::vector<double> end;
        std::vector<double> change;
    };

    /// For each column that varies, its loadings, its mean and the logarithm of its noise, all as of its z-scores.
    std::vector<double> coordinates_of(const GapModel& model) const {
        std::vector<double> values;
        for (Index j = 0; j < model.columns(); ++j) {
            const double deviation = std::sqrt(cells_.columns[j].variance());
            if (deviation == 0) continue;
            for (const double loading : loadings_of(model).row(j)) values.push_back(loading / deviation);
            values.push_back((model.mean[j] - cells_.columns[j].origin) / deviation);
            values.push_back(std::log(model.noise[j] / deviation));
        }
        return values;
    }

    void place_at(std::span<const double> coordinates, GapModel& model) const {
        auto next = coordinates.begin();
        for (Index j = 0; j < model.columns(); ++j) {
            const double deviation = std::sqrt(cells_.columns[j].variance());
            if (deviation == 0) continue;
            for (Index a = 0; a < model.factors(); ++a) model.loadings[j * model.factors() + a] = deviation * *next++;
            model.mean[j] = cells_.columns[j].origin + deviation * *next++;
            model.noise[j] = deviation * std::max(std::exp(*next++), std::sqrt(kLeastNoise) / 2);
        }
    }

    const Cells& cells_;
    std::deque<Step> steps_;
};

}  // namespace

FactorFit maximize_likelihood(const Cells& cells, GapModel start, const EmOptions& options) {
    for (Index j = 0; j < start.columns(); ++j) {  // a start from other rows may differ in what is constant
        const ColumnCells& column = cells.columns[j];
        if (column.squares > 0 && start.noise[j] > 0) continue;
        start.mean[j] = column.origin + column.offset;
        start.noise[j] = std::sqrt(column.variance());
        std::fill_n(start.loadings.begin() + j * start.factors(), start.factors(), 0.0);
    }
    const double least_gain = options.tolerance * static_cast<double>(start.columns() * (start.factors() + 1));
    FactorFit best{std::move(start)};
    GapModel safe = improve(cells, options, best);
    Extrapolation extrapolation(cells);
    for (Index sweep = 1; sweep < options.max_sweeps && !best.converged; ++sweep) {
        FactorFit tried{extrapolation.guess(best.model, safe)};
        GapModel next = improve(cells, options, tried);
        if (!(tried.log_likelihood >= best.log_likelihood)) {
            best.converged = !extrapolation.has_guessed();  // a plain step loses only to rounding
            extrapolation.forget();
            continue;
        }
        tried.converged = tried.log_likelihood - best.log_likelihood < least_gain;
        best = std::move(tried);
        safe = std::move(next);
    }
    if (!std::isfinite(best.log_likelihood))
        throw NumericalError("the fit of the gaps broke down: `keep` fewer components");
    return best;
}

}  // namespace lowdim::methods
