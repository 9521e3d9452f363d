#pragma once

#include "lowdim/network.hpp"
#include "methods/dimension/split_data.hpp"
#include "methods/linear_model.hpp"

namespace lowdim::methods {

struct NetworkState final : LinearState {
    std::string_view kind() const override { return "network"; }
    Index n_components() const override { return encoder.rows(); }
    std::optional<backend::Weights> weights(Backend& /*backend*/, Direction direction) const override {
        return {{direction == Direction::forward ? encoder : decoder}};
    }
    void truncate(Index keep) override;
    void exchange(Archive& archive) override;

    Matrix<double> encoder;
    Matrix<double> decoder;
    Growth growth{};
};

/// `dimension` is a guess, which tells a GPU how many nodes to train ahead. It changes no result beyond rounding.
std::shared_ptr<NetworkState> grow_network(const SplitData& data, const NetworkOptions& options,
                                           std::optional<Index> dimension = {});

}  // namespace lowdim::methods
