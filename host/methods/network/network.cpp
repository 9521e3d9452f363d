// A linear auto-associative network (Baldi and Hornik, 1989), grown one node at a time.
#include "methods/network/network.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "methods/dimension/screen.hpp"
#include "methods/network/stop_rule.hpp"

namespace lowdim {
namespace methods {
namespace {

/// How much a node lowers the MSE of rows with second moments R. With P = Σ vⱼuⱼᵀ for the frozen nodes, it is
/// E‖z − Pz‖² − E‖z − Pz − (u·z)v‖² = 2 vᵀ(I − P)Ru − ‖v‖² uᵀRu.
double gain_of(const Node& node, const backend::FrozenNodes& frozen, const SecondMoments& moments) {
    const Matrix<double> product = moments.times(node.u);
    const std::span ru = product.row(0);
    double overlap = dot(node.v, ru);
    for (Index j = 0; j < frozen.encoder.rows; ++j) {
        overlap -= dot(node.v, frozen.decoder.row(j)) * dot(frozen.encoder.row(j), ru);
    }
    return 2 * overlap - dot(node.v, node.v) * dot(node.u, ru);
}

std::string more_training(const NetworkOptions& options) {
    return options.optimizer == Optimizer::sgd ? "raise `max_epochs`, or change `learning_rate`" : "raise `max_epochs`";
}

std::vector<std::string> training_warnings(const Growth& growth, const NetworkOptions& options) {
    std::vector<std::string> warnings;
    std::vector<std::size_t> unconverged;
    for (std::size_t j = 0; j < growth.nodes.size(); ++j) {
        if (!growth.nodes[j].converged) unconverged.push_back(j + 1);
    }
    if (!unconverged.empty()) {
        warnings.push_back(fmt::format("node{} {} did not converge in {} epochs; {}", unconverged.size() > 1 ? "s" : "",
                                       fmt::join(unconverged, ", "), options.max_epochs, more_training(options)));
    }
    if (growth.stop == StopReason::max_nodes && options.min_gain != 0) {
        warnings.push_back(
            fmt::format("the network was stopped by `max_nodes` at {}, while further nodes still helped, so its "
                        "dimension is only a lower bound",
                        growth.nodes.size()));
    }
    if (growth.nodes.empty() && growth.stop == StopReason::held_out) {
        warnings.emplace_back(
            "no node helps to predict a cell from the others, so the network has none; with `min_gain` it grows all "
            "the same");
    } else if (growth.validation_mse.back() > growth.validation_mse.front() / 2) {
        warnings.push_back(fmt::format("the network stopped with most of the validation MSE unexplained ({:.0f}%)",
                                       100 * growth.validation_mse.back() / growth.validation_mse.front()));
    }
    return warnings;
}

}  // namespace

std::shared_ptr<NetworkState> grow_network(const SplitData& data, const NetworkOptions& options) {
    const auto state = std::make_shared<NetworkState>();
    Growth& growth = state->growth;
    growth.rows = data.partition.counts();
    const std::array curves{&growth.train_mse, &growth.validation_mse, &growth.test_mse};
    for (std::size_t part = 0; part < data.parts.size(); ++part) curves[part]->push_back(data.parts[part].trace());

    const auto trainer =
        options.optimizer == Optimizer::sgd ? make_sgd_trainer(data, options) : make_conjugate_trainer(data, options);
    VectorStack encoder(data.training().columns());
    VectorStack decoder(data.training().columns());
    StopRule rule(data, options);
    std::optional<Stop> stop;
    while (!(stop = rule.verdict(growth))) {
        report(options.progress, {"network", std::ssize(growth.nodes), options.max_nodes.value_or(0)});
        const backend::FrozenNodes frozen{encoder.view(), decoder.view()};
        Node node = trainer->train(frozen, growth.train_mse.back());

        for (std::size_t part = 0; part < data.parts.size(); ++part) {
            curves[part]->push_back(std::max(curves[part]->back() - gain_of(node, frozen, data.parts[part]), 0.0));
        }
        const double sign = sign_of(node.v);
        multiply(node.u, sign);
        multiply(node.v, sign);
        encoder.push(node.u);
        decoder.push(node.v);
        growth.nodes.push_back(node.training);
        rule.see(growth, node.v);
    }

    const bool next_is_unconverged = stop->nodes < std::ssize(growth.nodes) && stop->reason != StopReason::max_nodes &&
                                     !growth.nodes[stop->nodes].converged;
    growth.nodes.resize(stop->nodes);
    for (std::size_t part = 0; part < data.parts.size(); ++part) curves[part]->resize(stop->nodes + 1);
    growth.held_out_mse = rule.held_out_mse();
    growth.stop = stop->reason;
    state->warnings = training_warnings(growth, options);
    if (next_is_unconverged) {
        state->warnings.push_back(
            fmt::format("node {} gained too little to be kept, but it did not converge in {} "
                        "epochs, so the dimension may be higher; {}",
                        growth.nodes.size() + 1, options.max_epochs, more_training(options)));
    }
    growth.warnings = warnings_about(data.screening);
    growth.warnings.insert(growth.warnings.end(), state->warnings.begin(), state->warnings.end());

    state->standardization = Standardization::of(data.training_columns, true, state->screening);
    state->encoder = copy_as<double>(encoder.view().slice_rows(0, stop->nodes));
    state->decoder = copy_as<double>(decoder.view().slice_rows(0, stop->nodes));
    state->screening = data.screening;
    return state;
}

}  // namespace methods

std::string_view name_of(StopReason stop) {
    constexpr std::array kNames{"min_gain", "max_nodes", "exhausted", "held_out", "drop"};
    return kNames.at(static_cast<std::size_t>(stop));
}

void check(const NetworkOptions& options, const Group& group) {
    require(options.optimizer == Optimizer::conjugate || group.size() == 1, "optimizer", "sgd",
            "conjugate among ranks, which share only moments");
    check(options.split);
    require(options.max_nodes.value_or(1) >= 1, "max_nodes", options.max_nodes.value_or(1), "at least 1");
    const double min_gain = options.min_gain.value_or(0);
    require(min_gain >= 0 && min_gain < 1, "min_gain", min_gain, "at least 0 and below 1");
    require(options.max_epochs >= 1, "max_epochs", options.max_epochs, "at least 1");
    require(options.learning_rate > 0 && std::isfinite(options.learning_rate), "learning_rate", options.learning_rate,
            "a finite number above 0");
    require(options.batch_size.value_or(1) >= 1, "batch_size", options.batch_size.value_or(1), "at least 1");
}

Network fit_network(Group& group, const Device& device, const Samples& share, const NetworkOptions& options) {
    using namespace methods;
    return fit_together<Network>(group, [&] {
        check(options, group);
        const auto [rows, data] =
            screen(SharedRows(group, backend_of(device), share, options.progress), options, dependence_for(options));
        return data ? grow_network(*data, options) : nullptr;
    });
}

Network fit_network(const Device& device, const Samples& samples, const NetworkOptions& options) {
    return fit_network(Group::alone(), device, samples, options);
}

double fit_operations(const Samples& samples, const NetworkOptions& options) {
    constexpr Index kSgdOperationsPerValue = 10'000;
    const Index order = std::min(samples.rows(), samples.columns());
    const Index per_value = order + (options.optimizer == Optimizer::sgd ? kSgdOperationsPerValue : 0);
    return static_cast<double>(samples.rows()) * static_cast<double>(samples.columns() * per_value) +
           30 * std::pow(order, 3);
}

}  // namespace lowdim
