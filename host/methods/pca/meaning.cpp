#include "lowdim/pca/meaning.hpp"

#include <numeric>

#include "methods/pca/state.hpp"

namespace lowdim {
namespace {

/// Each scaled column's deviation, with the divisor of the explained variances.
std::vector<double> scaled_deviations(const Pca& pca) {
    if (pca.deviation().empty() && !pca.standardized())
        throw InvalidArgument("the model's file does not hold its columns' deviations: fit it again");
    std::vector<double> deviations(pca.columns_after_steps(), 1);
    for (std::size_t j = 0; j < pca.deviation().size(); ++j) deviations[j] = pca.deviation()[j] / pca.scale()[j];
    linalg::multiply(deviations, std::sqrt(pca.effective_rows() / (pca.effective_rows() - 1)));
    return deviations;
}

}  // namespace

ColumnShares column_shares(const Pca& pca) {
    const MatrixView<const double> components = pca.components();
    const std::vector<double> deviations = scaled_deviations(pca);
    const auto blank = [&] { return Matrix<double>(components.rows, components.columns); };
    ColumnShares shares{blank(), blank(), blank(), blank()};
    for (Index k = 0; k < components.rows; ++k) {
        for (Index j = 0; j < components.columns; ++j) {
            const double loading = components(k, j) * std::sqrt(pca.explained_variance()[k]);
            const double correlation = deviations[j] > 0 ? std::clamp(loading / deviations[j], -1.0, 1.0) : 0;
            shares.loadings(k, j) = loading;
            shares.correlations(k, j) = correlation;
            shares.contributions(k, j) = components(k, j) * components(k, j);
            shares.cos2(k, j) = correlation * correlation;
        }
    }
    return shares;
}

// Rotated components are not orthogonal, so there a row's cos² is that of its angle with each one's own direction.
RowShares row_shares(const Device& device, const Pca& pca, const Samples& data) {
    Backend& backend = backend_of(device);
    RowShares shares{methods::standard_scores(device, pca, data), {data.rows(), pca.n_components()}};
    if (data.rows() == 0) return shares;
    const Matrix<double> loadings = column_shares(pca).loadings;
    const Matrix<double> along =
        backend.multiply({shares.contributions}, {backend.multiply({loadings}, backend::transposed(pca.components()))});
    const std::vector<double> errors = pca.reconstruction_error(device, data);
    for (Index i = 0; i < data.rows(); ++i) {
        double distance = errors[i];
        for (Index k = 0; k < pca.n_components(); ++k)
            distance += along(i, k) * shares.contributions(i, k) * std::sqrt(pca.explained_variance()[k]);
        for (Index k = 0; k < pca.n_components(); ++k) {
            shares.cos2(i, k) = distance > 0 ? along(i, k) * along(i, k) / distance : 0;
            shares.contributions(i, k) *= shares.contributions(i, k) / (pca.effective_rows() - 1);
        }
    }
    return shares;
}

std::vector<Index> leading_entries(std::span<const double> values, Index count) {
    std::vector<Index> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    count = std::clamp<Index>(count, 0, std::ssize(order));
    std::ranges::partial_sort(order, order.begin() + count, {},
                              [&](Index j) { return std::pair(-std::abs(values[j]), j); });
    order.resize(count);
    return order;
}

std::optional<std::string> doubt_about_units(const Pca& pca, std::span<const std::string> column_names) {
    const std::span deviations = pca.deviation();
    if (pca.standardized() || std::ssize(deviations) - std::ranges::count(deviations, 0) < 2) return std::nullopt;
    const Index widest = leading_entries(deviations, 1).front();
    double total = 0;
    for (const double deviation : deviations) total += std::pow(deviation / deviations[widest], 2);
    if (1 / total < 0.9) return std::nullopt;
    return fmt::format(
        "column {} alone holds {:.2f}% of the variance, so the first component, with {:.2f}%, is little more than that "
        "column; if the columns' units differ, set `standardize`",
        describe_column(column_names, widest), 100 / total, 100 * pca.explained_variance_ratio().front());
}

}  // namespace lowdim
