#include "methods/dimension/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "methods/dimension/factors.hpp"
#include "methods/dimension/repeats.hpp"
#include "methods/dimension/spectrum.hpp"

namespace lowdim::methods {
namespace {

std::vector<Index> repeated_columns(const SplitData& data) {
    const std::vector<Index> active = support_of(data.active());
    if (active.empty() || !tells_dependence(data.training_rows(), std::ssize(active))) return {};
    std::vector<double> gains;
    for (const Index j : active) gains.push_back(data.scaling[j].prescale * data.scaling[j].gain);
    const auto search = [&](const SecondMoments& moments) {
        return find_repeats(moments, gains, data.training_rows(), data.dtype);
    };
    std::vector<Index> repeats = active.size() == data.scaling.size() ? search(data.training())
                                                                      : search(data.training().weighted(data.active()));
    if (repeats.empty()) return {};

    // If the other columns share nothing, then the repeats are all the structure that there is.
    std::vector<double> others = data.active();
    for (Index& repeat : repeats) others[repeat = active[repeat]] = 0;
    const SecondMoments rest = data.training().weighted(others);
    return rest.spectrum(0).eigenvalues.front() > noise_edge(data.training_rows(), rest.columns(), 0)
               ? repeats
               : std::vector<Index>();
}

/// Columns whose correlations are those of chance, one by one and all together, and are known to be small.
std::vector<Index> uncorrelated(MatrixView<const double> correlation, Index rows) {
    constexpr double kLargest = 0.15;
    const auto n = static_cast<double>(rows);
    const auto columns = static_cast<double>(correlation.rows);
    std::vector<double> squares;
    for (Index j = 0; j < correlation.rows; ++j) squares.push_back(dot(correlation.row(j), correlation.row(j)));
    const double one_by_chance = std::min(std::sqrt(2 * std::log(1e4 * columns) / n), kLargest);
    const double all_by_chance = (columns + 15 * std::sqrt(std::reduce(squares.begin(), squares.end()))) / n;

    std::vector<Index> found;
    for (Index j = 0; j < correlation.rows; ++j) {
        const auto large =
            std::ranges::count_if(correlation.row(j), [&](double r) { return std::abs(r) > one_by_chance; });
        if (large == 1 && squares[j] - 1 <= all_by_chance) found.push_back(j);
    }
    return found;
}

/// R⁻¹, with as small a ridge as lets it be factorised.
Matrix<double> inverse_of(Backend& backend, Matrix<double> correlation, Dtype dtype) {
    for (double ridge = resolution(dtype) * static_cast<double>(correlation.rows()) / 16;; ridge *= 16) {
        for (Index j = 0; j < correlation.rows(); ++j) correlation(j, j) += ridge;
        if (std::optional<Matrix<double>> inverse = backend.invert(correlation)) return std::move(*inverse);
    }
}

}  // namespace

void find_dependence(SplitData& data) {
    const Stage stage(data.backend, "screening");
    data.screening.repeated_columns = repeated_columns(data);
    data.noise = data.active();
    for (const Index j : data.screening.repeated_columns) data.noise[j] = 0;
    const std::vector<Index> used = support_of(data.noise);
    if (used.empty() || data.training().is_wide()) return;

    const SecondMoments moments = data.training().weighted(data.noise);
    Matrix<double> correlation = moments.download();
    for (const Index j : uncorrelated(correlation, data.training_rows()))
        data.screening.independent_columns.push_back(used[j]);

    data.noise_is_measured = tells_dependence(data.training_rows(), std::ssize(used));
    if (!data.noise_is_measured) return;
    const Matrix<double> inverse = inverse_of(moments.backend(), std::move(correlation), data.dtype);
    const auto rows = static_cast<double>(data.training_rows());
    const double unbiased = rows / (rows - static_cast<double>(used.size()));
    for (Index j = 0; j < std::ssize(used); ++j) data.noise[used[j]] = std::min(unbiased / inverse(j, j), 1.0);
}

}  // namespace lowdim::methods
