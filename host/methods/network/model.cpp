#include "methods/network/network.hpp"

namespace lowdim {

using methods::NetworkState;

void NetworkState::truncate(Index keep) {
    for (Matrix<double>* weights : {&encoder, &decoder})
        *weights = copy_as<double>(weights->view().slice_rows(0, keep));
    for (auto* curve : {&growth.train_mse, &growth.validation_mse, &growth.test_mse}) {
        if (!curve->empty()) curve->resize(keep + 1);
    }
    growth.nodes.resize(keep);
    growth.stop = StopReason::max_nodes;
}

void NetworkState::exchange(Archive& archive) {
    standardization.exchange(archive);
    exchange_weights(archive, "encoder", encoder, 0);
    const Index nodes = encoder.rows();
    archive.matrix("decoder", decoder, nodes, columns());

    std::vector<Index> split{growth.rows.training, growth.rows.validation, growth.rows.test};
    std::vector<Index> epochs;
    std::vector<bool> converged;
    for (const NodeTraining& node : growth.nodes) {
        epochs.push_back(node.epochs);
        converged.push_back(node.converged);
    }
    archive.field("split", split);
    archive.field("epochs", epochs);
    archive.field("converged", converged);
    archive.expect(split.size() == 3 && std::ranges::min(split) >= 0 && std::ranges::max(split) <= Index{1} << 60,
                   "split");
    archive.expect(std::ssize(epochs) == nodes, "epochs");
    archive.expect(std::ssize(converged) == nodes, "converged");

    archive.vector("train_mse", growth.train_mse, nodes + 1, 0);
    archive.vector("validation_mse", growth.validation_mse, nodes + 1, 0);
    if (split[2] > 0) archive.vector("test_mse", growth.test_mse, nodes + 1, 0);
    if (archive.has("held_out_mse", !growth.held_out_mse.empty()))
        archive.vector("held_out_mse", growth.held_out_mse, Archive::kAny, 0);
    using enum StopReason;
    archive.choice("stop", growth.stop, {min_gain, max_nodes, exhausted, held_out, drop});
    archive.field("warnings", warnings);
    if (!archive.restores()) return;

    growth.rows = {split[0], split[1], split[2]};
    for (Index node = 0; node < nodes; ++node) growth.nodes.push_back({epochs[node], converged[node]});
    growth.warnings = warnings;
}

template <>
struct methods::StateOf<Network> {
    using Type = NetworkState;
};
template std::optional<Network> Model::as() const;
const methods::Registration kNetwork("network", methods::blank<NetworkState>);

MatrixView<const double> Network::encoder() const { return methods::state_of<NetworkState>(*this).encoder; }
MatrixView<const double> Network::decoder() const { return methods::state_of<NetworkState>(*this).decoder; }
const Growth& Network::growth() const { return methods::state_of<NetworkState>(*this).growth; }

}  // namespace lowdim
