#include "methods/network/stop_rule.hpp"

#include <algorithm>

#include "methods/dimension/spectrum.hpp"

namespace lowdim::methods {
namespace {

double gain_at(const std::vector<double>& mse, Index node) { return mse[node - 1] - mse[node]; }

}  // namespace

void StopRule::see(const Growth& growth, std::span<const double> training_product,
                   std::span<const double> validation_product) {
    HeldOutError& held_out = held_out_.value();
    const Index nodes = std::ssize(growth.nodes);
    idle_ += static_cast<Index>(held_out.add(training_product, validation_product));
    // Among very many columns a useless node costs so little that chance can make it look useful.
    const auto validation_rows = static_cast<double>(data_.effective.validation);
    const double chance =
        data_.noise_is_measured
            ? 0
            : 3 / std::sqrt(validation_rows) / static_cast<double>(std::max<Index>(data_.active_columns(), 100));
    if (held_out.curve().back() < (1 - chance) * held_out.curve()[best_]) {
        best_ = nodes;
        idle_ = 0;
    }
    if (nodes > 1 && is_drop(growth, nodes - 1, gain_at(growth.train_mse, nodes))) drop_ = nodes - 1;
    if (is_drop(growth, nodes, growth.train_mse.back())) drop_ = nodes;  // no node can gain more than is left
}

std::optional<Stop> StopRule::verdict(const Growth& growth) const {
    return options_.min_gain ? by_min_gain(growth, *options_.min_gain) : by_held_out_cells(growth, held_out_.value());
}

bool StopRule::is_exhausted(const Growth& growth) const {
    // Converged weights are right to about five digits, so nodes that span the rows still leave this share of the MSE.
    constexpr double kLeftByTraining = 1e-9;
    return std::ssize(growth.nodes) == data_.most_dimensions() ||
           growth.train_mse.back() <= std::max(resolution(data_.dtype), kLeftByTraining) * growth.train_mse.front();
}

bool StopRule::is_drop(const Growth& growth, Index nodes, double next_gain) const {
    const double gain = gain_at(growth.train_mse, nodes);
    const Index columns = data_.active_columns();
    // Repeated columns make a drop of their own, at the very end.
    return nodes < columns - std::ssize(data_.screening.repeated_columns) &&
           gain >= kSmallestShare * growth.train_mse.front() &&
           is_clear_drop(gain, next_gain, nodes, data_.training_rows(), columns);
}

std::optional<Stop> StopRule::by_min_gain(const Growth& growth, double min_gain) const {
    const Index nodes = std::ssize(growth.nodes);
    const double least_gain = min_gain * (1 - resolution(data_.dtype)) * growth.validation_mse.front();
    if (nodes > 0 && gain_at(growth.validation_mse, nodes) < least_gain) return Stop{nodes - 1, StopReason::min_gain};
    if (is_exhausted(growth)) return Stop{nodes, StopReason::exhausted};
    if (growth.validation_mse.back() <= least_gain)
        return Stop{nodes, StopReason::min_gain};  // no node can gain enough
    if (nodes == options_.max_nodes) return Stop{nodes, StopReason::max_nodes};
    return std::nullopt;
}

std::optional<Stop> StopRule::by_held_out_cells(const Growth& growth, const HeldOutError& held_out) const {
    const Index nodes = std::ssize(growth.nodes);
    const Stop choice{std::max(best_, drop_),
                      drop_ >= std::max<Index>(best_, 1) ? StopReason::drop : StopReason::held_out};
    if (options_.max_nodes && choice.nodes > *options_.max_nodes)
        return Stop{*options_.max_nodes, StopReason::max_nodes};
    if (is_exhausted(growth)) return choice.nodes == nodes ? Stop{nodes, StopReason::exhausted} : choice;

    // With nearly as many directions as columns, the error rises before it falls. So while much more could be predicted
    // and the gains are large enough for a drop, the search goes on.
    const double small = kSmallestShare * growth.train_mse.front();
    const bool predicts_well = held_out.curve()[best_] <= 1.5 * held_out.attainable();
    const bool gains_little = nodes > 0 && gain_at(growth.train_mse, nodes) < small;
    const bool has_looked =
        idle_ >= 2 + best_ / 10 || data_.active_columns() == std::ssize(data_.screening.independent_columns);
    const bool has_columns_to_spare = data_.active_columns() >= 2 * data_.training_rows();
    if (has_looked && (predicts_well || gains_little || has_columns_to_spare)) return choice;

    // sgd would take very long over nodes that can only hold noise.
    const bool only_noise_is_left = predicts_well && drop_ == nodes && best_ == nodes;
    if (options_.optimizer == Optimizer::sgd && nodes > 0 && only_noise_is_left) return choice;
    return std::nullopt;
}

}  // namespace lowdim::methods
