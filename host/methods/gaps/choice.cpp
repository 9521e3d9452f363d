// Probabilistic PCA with the wanted components is tried first. It gives every column the same noise, and where that is
// far from so, its expected values inflate the variances. Factor analysis mends that, but it spends its factors on
// columns that are nearly constant, such as the edges of images. So cells that are held out decide between them.
#include "methods/gaps/choice.hpp"

#include <map>
#include <random>

#include "methods/pca/solvers.hpp"

namespace lowdim::methods {
namespace {

/// Starts from a PCA of the rows with each gap at its column's mean.
class Starts {
public:
    Starts(const Cells& cells, Index most, bool standardize) : cells_(cells) {
        for (const ColumnCells& column : cells.columns) {
            means_.mean.push_back(column.origin + column.offset);
            means_.noise.push_back(std::sqrt(column.variance()));
        }
        const Samples rows = with_expected_gaps(cells.backend, means_, cells.samples, {cells.samples.rows(), 1});
        if (most > 0) pca_ = pca::solve_together(cells.weigh(rows), {.keep = most, .standardize = standardize});
    }

    GapModel with(Index factors) const {
        if (factors == 0) return means_;
        GapModel model = probabilistic_pca(*pca_, factors);
        for (Index j = 0; j < model.columns(); ++j) {  // the means have shrunk each column by its share of gaps
            multiply(std::span(model.loadings).subspan(j * factors, factors),
                     cells_.count / std::max(cells_.columns[j].weight, cells_.count / 10));
        }
        return model;
    }

private:
    const Cells& cells_;
    GapModel means_;
    std::shared_ptr<const PcaState> pca_;
};

/// Whether the arithmetic mean of the columns' residual variances is near their geometric mean.
bool has_even_noise(const Cells& cells, const FactorFit& fit, std::span<const double> units) {
    constexpr double kUneven = 1.15;
    double sum = 0;
    double logs = 0;
    for (std::size_t j = 0; j < units.size(); ++j) {
        if (cells.columns[j].squares == 0) continue;
        sum += fit.residuals[j] / units[j] / units[j];
        logs += std::log(fit.residuals[j] / units[j] / units[j]);
    }
    const auto columns = static_cast<double>(std::max<Index>(cells.varying_columns(), 1));
    return sum / columns <= kUneven * std::exp(logs / columns);
}

/// A sample of the rows, with a tenth of its cells held out.
class HeldOutCells {
public:
    HeldOutCells(const Cells& all, std::vector<double> units, std::uint64_t seed)
        : units_(std::move(units)),
          cells_(hold_out(all.sample(std::max<Index>(2048, 4 * all.samples.columns()), seed), seed)) {}

    const Cells& cells() const { return cells_; }

    /// The squared error of the model's expected values, in the PCA's units.
    double error_of(const GapModel& model) const {
        const Matrix<double> scores = scores_of(cells_.backend, model, cells_.samples);
        double error = 0;
        for (const auto& [row, column, value] : held_)
            error += cells_.weights[row] *
                     std::pow((expected_cell(model, column, scores.row(row)) - value) / units_[column], 2);
        return error;
    }

private:
    struct Cell {
        Index row;
        Index column;
        double value;
    };

    Cells hold_out(const Cells& sample, std::uint64_t seed) {
        Matrix<double> rows = std::get<Matrix<double>>(copy_to_host(sample.backend, sample.samples.in_float64()));
        std::mt19937_64 random(seed);
        for (Index i = 0; i < rows.rows(); ++i) {
            for (Index j = 0; j < rows.columns(); ++j) {
                if (random() % 10 == 0 && !std::isnan(rows(i, j)) && sample.columns[j].squares > 0)
                    held_.push_back({i, j, std::exchange(rows(i, j), NAN)});
            }
        }
        return {sample.backend, sample.backend.hold(owning(std::move(rows))), sample.weights, sample.progress};
    }

    std::vector<double> units_;
    std::vector<Cell> held_;
    Cells cells_;
};

struct Trial {
    GapModel model;
    double evidence;  ///< by Schwarz's (1978) criterion
    double error;
};

/// Rough fits to the sample, with noise that is even in these `units`, or with none each column's own.
class Trials {
public:
    Trials(const HeldOutCells& sample, std::vector<double> units, bool standardize, Index most)
        : sample_(sample),
          options_{std::move(units), 0.03, 20},
          most_(std::min(most, most_factors(sample.cells()))),
          starts_(sample.cells(), most_, standardize) {}

    const Trial& with(Index factors) {
        factors = std::min(factors, most_);
        if (tried_.contains(factors)) return tried_.at(factors);
        const Cells& cells = sample_.cells();
        FactorFit fit = maximize_likelihood(cells, starts_.with(factors), options_);
        const auto parameters = static_cast<double>(cells.varying_columns() * factors - backend::packed(factors - 1));
        const double error = sample_.error_of(fit.model);
        return tried_[factors] = {std::move(fit.model), fit.log_likelihood - parameters * std::log(cells.count) / 2,
                                  error};
    }

    /// The count of the most evidence, from `fewest` on. Steps grow, and then shrink to a sixteenth of the count.
    const Trial& best(Index fewest) {
        Index count = std::min(fewest, most_);
        const auto moves_to = [&](Index factors) {
            const bool is_better =
                factors >= fewest && factors <= most_ && with(factors).evidence > with(count).evidence;
            if (is_better) count = factors;
            return is_better;
        };
        Index step = 1 + count / 4;
        while (moves_to(std::min(count + step, most_))) {
            if (count > 4 && with(count).error > 1.1 * with(0).error) return with(count);  // more would do more harm
            step += 1 + step / 2;
        }
        while (step > 1 + count / 16) {
            step = (step + 1) / 2;
            if (!moves_to(count - step)) moves_to(count + step);
        }
        return with(count);
    }

private:
    const HeldOutCells& sample_;
    EmOptions options_;
    Index most_;
    Starts starts_;
    std::map<Index, Trial> tried_;
};

}  // namespace

FactorFit fit_suitable_model(const Cells& cells, std::optional<Index> components, bool standardize,
                             std::uint64_t seed) {
    constexpr Index kMostChosen = 48;
    std::vector<double> units;
    for (const ColumnCells& column : cells.columns) units.push_back(standardize ? std::sqrt(column.variance()) : 1);
    const auto finish = [&](GapModel start, bool is_even) {
        return maximize_likelihood(cells, std::move(start), is_even ? EmOptions{units} : EmOptions{.tolerance = 1e-3});
    };

    const Index fewest = std::min(components.value_or(0), most_factors(cells));
    std::optional<FactorFit> plain;
    if (components) {
        plain = maximize_likelihood(cells, Starts(cells, fewest, standardize).with(fewest), {units});
        if (has_even_noise(cells, *plain, units)) return std::move(*plain);
    }

    const HeldOutCells sample(cells, units, seed);
    const Index most = std::max(fewest, std::min(kMostChosen, static_cast<Index>(cells.count / 4)));
    Trials own_noise(sample, {}, true, most);
    Trials even_noise(sample, units, standardize, most);
    const Trial& own = own_noise.best(fewest);
    if (own.error <= 1.1 * even_noise.with(plain ? fewest : own.model.factors()).error) return finish(own.model, false);
    return plain ? std::move(*plain) : finish(even_noise.best(0).model, true);
}

}  // namespace lowdim::methods
