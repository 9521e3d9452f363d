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
double gain_of(const Node& node, const backend::FrozenNodes& frozen, std::span<const double> ru) {
    double overlap = dot(node.v, ru);
    for (Index j = 0; j < frozen.encoder.rows; ++j) {
        overlap -= dot(node.v, frozen.decoder.row(j)) * dot(frozen.encoder.row(j), ru);
    }
    return 2 * overlap - dot(node.v, node.v) * dot(node.u, ru);
}

/// How many nodes to train before the stop rule sees them. Asking it after each would keep a GPU waiting, so a GPU
/// trains as many as the rule is likely to want, and half as many again whenever that was too few.
Index nodes_ahead(const SplitData& data, const NetworkOptions& options, std::optional<Index> dimension, Index nodes) {
    if (data.backend.native() == Memory::host || options.optimizer == Optimizer::sgd) return 1;
    const auto count_from = [&](double least) -> Index {
        return std::ranges::count_if(data.training().spectrum(0).eigenvalues,
                                     [&](double value) { return value >= least; });
    };
    const Index cap = options.max_nodes.value_or(data.most_dimensions());
    if (options.min_gain) {
        const Index likely = count_from(*options.min_gain * data.training().trace()) + 3;
        return std::min({std::max(likely, nodes + 2 + nodes / 2), cap, data.most_dimensions()}) - nodes;
    }
    const Index kept = std::min(dimension ? *dimension : count_from(1), cap);
    return std::min(std::max(kept + 4 + kept / 10, nodes + 2 + nodes / 2), data.most_dimensions()) - nodes;
}

/// For each part, the products of its second moments with the nodes' input weights, and then with the rule's probes.
std::vector<Matrix<double>> products_for(const SplitData& data, std::span<const Node> nodes, StopRule& rule) {
    const Index count = std::ssize(nodes);
    Matrix<double> vectors = zeros<double>(rule.probes() ? 2 * count : count, data.training().columns());
    for (Index i = 0; i < count; ++i) {
        std::ranges::copy(nodes[i].u, vectors.row(i).begin());
        if (rule.probes()) rule.probe(nodes[i].v, vectors.row(count + i));
    }
    return data.times(vectors);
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

std::shared_ptr<NetworkState> grow_network(const SplitData& data, const NetworkOptions& options,
                                           std::optional<Index> dimension) {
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
    std::optional<Stop> stop = rule.verdict(growth);
    while (!stop) {
        report(options.progress, {"network", std::ssize(growth.nodes), options.max_nodes.value_or(0)});
        std::vector<Node> nodes = trainer->train({encoder.view(), decoder.view()}, growth.train_mse.back(),
                                                 nodes_ahead(data, options, dimension, std::ssize(growth.nodes)));
        const std::vector<Matrix<double>> products = products_for(data, nodes, rule);

        for (Index i = 0; i < std::ssize(nodes) && !stop; ++i) {
            Node& node = nodes[i];
            for (std::size_t part = 0; part < data.parts.size(); ++part) {
                const double gain = gain_of(node, {encoder.view(), decoder.view()}, products[part].row(i));
                curves[part]->push_back(std::max(curves[part]->back() - gain, 0.0));
            }
            const double sign = sign_of(node.v);
            multiply(node.u, sign);
            multiply(node.v, sign);
            encoder.push(node.u);
            decoder.push(node.v);
            growth.nodes.push_back(node.training);
            if (const Index probe = std::ssize(nodes) + i; rule.probes())
                rule.see(growth, products[0].row(probe), products[1].row(probe));
            stop = rule.verdict(growth);
        }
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
