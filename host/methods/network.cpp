#include "methods/network.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "methods/checks.hpp"
#include "methods/directions.hpp"
#include "methods/linear_map.hpp"
#include "methods/nodes.hpp"
#include "methods/spectrum.hpp"

namespace lowdim {
namespace methods {
namespace {

using backend::dot;

/// Converged weights are right to about five digits, so nodes that span the rows still leave this share of the MSE.
constexpr double kLeftByTraining = 1e-9;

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

std::string swamping_warning(const Growth& growth, std::vector<Index> columns) {
    constexpr std::size_t kShown = 8;
    const std::size_t count = columns.size();
    columns.resize(std::min(count, kShown));
    for (Index& column : columns) ++column;
    return fmt::format(
        "the validation MSE starts at {:.3g} times the training MSE, because some of its rows lie far outside the "
        "training rows in column{} {}{} (counting those that are kept); `min_gain` is therefore a share of the "
        "training MSE; look for outliers, or leave out nearly constant columns with `drop`",
        growth.validation_mse.front() / growth.train_mse.front(), count > 1 ? "s" : "", fmt::join(columns, ", "),
        count > kShown ? fmt::format(" and {} more", count - kShown) : "");
}

std::vector<std::string> warnings_about(const Growth& growth, const SplitData& data, const NetworkOptions& options) {
    std::vector<std::string> warnings;
    if (const Index constant = data.constant_columns(); constant > 0) {
        warnings.push_back(fmt::format("{} of the {} columns {} constant in the training rows, and left out of the MSE",
                                       constant, data.scaling.size(), constant == 1 ? "is" : "are"));
    }
    std::vector<std::size_t> unconverged;
    for (std::size_t j = 0; j < growth.nodes.size(); ++j) {
        if (!growth.nodes[j].converged) unconverged.push_back(j + 1);
    }
    if (!unconverged.empty()) {
        warnings.push_back(fmt::format("node{} {} did not converge in {} epochs; {}", unconverged.size() > 1 ? "s" : "",
                                       fmt::join(unconverged, ", "), options.max_epochs, more_training(options)));
    }
    if (growth.stop == StopReason::max_nodes && options.min_gain > 0) {
        warnings.push_back(
            fmt::format("the network was stopped by `max_nodes` at {}, before its gains fell below "
                        "`min_gain`, so its dimension is only a lower bound",
                        growth.nodes.size()));
    }
    if (!data.swamping_columns.empty()) warnings.push_back(swamping_warning(growth, data.swamping_columns));
    if (growth.validation_mse.back() > growth.validation_mse.front() / 2) {
        warnings.push_back(fmt::format("the network stopped with most of the validation MSE unexplained ({:.0f}%)",
                                       100 * growth.validation_mse.back() / growth.validation_mse.front()));
    }
    return warnings;
}

}  // namespace

Network grow_network(const SplitData& data, const NetworkOptions& options) {
    Growth growth{};
    growth.rows = data.partition.counts();
    const std::array curves{&growth.train_mse, &growth.validation_mse, &growth.test_mse};
    for (std::size_t part = 0; part < data.parts.size(); ++part) curves[part]->push_back(data.parts[part].trace());

    const double rounding = resolution(data.dtype);
    const double start = (data.swamping_columns.empty() ? growth.validation_mse : growth.train_mse).front();
    const double least_gain = options.min_gain * (1 - rounding) * start;
    const double nothing_left = std::max(rounding, kLeftByTraining) * growth.train_mse.front();
    const auto reason_to_stop = [&]() -> std::optional<StopReason> {
        const Index nodes = std::ssize(growth.nodes);
        if (nodes == data.most_dimensions()) return StopReason::exhausted;
        if (growth.train_mse.back() <= nothing_left) return StopReason::exhausted;
        if (growth.validation_mse.back() <= least_gain) return StopReason::min_gain;  // no node can gain enough
        if (nodes == options.max_nodes) return StopReason::max_nodes;
        return std::nullopt;
    };

    const auto trainer =
        options.optimizer == Optimizer::sgd ? make_sgd_trainer(data, options) : make_conjugate_trainer(data, options);
    VectorStack encoder(data.training().columns());
    VectorStack decoder(data.training().columns());
    std::optional<NodeTraining> rejected;
    while (!reason_to_stop()) {
        report(options.progress, {"network", std::ssize(growth.nodes), options.max_nodes.value_or(0)});
        const backend::FrozenNodes frozen{encoder.view(), decoder.view()};
        Node node = trainer->train(frozen, growth.train_mse.back());

        std::vector<double> gains;
        for (const SecondMoments& part : data.parts) gains.push_back(gain_of(node, frozen, part));
        if (gains[static_cast<int>(Part::validation)] < least_gain) {
            rejected = node.training;
            break;
        }

        for (std::size_t part = 0; part < gains.size(); ++part) {
            curves[part]->push_back(std::max(curves[part]->back() - gains[part], 0.0));
        }
        const double sign = sign_of(node.v);
        multiply(node.u, sign);
        multiply(node.v, sign);
        encoder.push(node.u);
        decoder.push(node.v);
        growth.nodes.push_back(node.training);
    }

    growth.stop = reason_to_stop().value_or(StopReason::min_gain);
    growth.warnings = warnings_about(growth, data, options);
    if (rejected && !rejected->converged) {
        growth.warnings.push_back(
            fmt::format("node {} gained too little to be kept, but it did not converge in {} "
                        "epochs, so the dimension may be higher; {}",
                        growth.nodes.size() + 1, rejected->epochs, more_training(options)));
    }
    LinearMap map = LinearMap::of(data.training_columns, true);
    map.encoder = std::make_shared<const Matrix<double>>(backend::copy_as<double>(encoder.view()));
    map.decoder = std::make_shared<const Matrix<double>>(backend::copy_as<double>(decoder.view()));
    return {std::make_shared<const LinearMap>(std::move(map)), std::move(growth)};
}

}  // namespace methods

std::string_view name_of(StopReason stop) {
    constexpr std::array kNames{"min_gain", "max_nodes", "exhausted"};
    return kNames.at(static_cast<std::size_t>(stop));
}

void check(const NetworkOptions& options) {
    using methods::require;
    check(options.split);
    require(options.max_nodes.value_or(1) >= 1, "max_nodes", options.max_nodes.value_or(1), "at least 1");
    require(options.min_gain >= 0 && options.min_gain < 1, "min_gain", options.min_gain, "at least 0 and below 1");
    require(options.max_epochs >= 1, "max_epochs", options.max_epochs, "at least 1");
    require(options.learning_rate > 0 && std::isfinite(options.learning_rate), "learning_rate", options.learning_rate,
            "a finite number above 0");
    require(options.batch_size.value_or(1) >= 1, "batch_size", options.batch_size.value_or(1), "at least 1");
}

MatrixView<const double> Network::encoder() const { return *map().encoder; }
MatrixView<const double> Network::decoder() const { return *map().decoder; }

Network fit_network(const Device& device, const Samples& samples, const NetworkOptions& options) {
    check(options);
    return methods::grow_network(methods::SplitData(device.backend(), samples, options), options);
}

}  // namespace lowdim
