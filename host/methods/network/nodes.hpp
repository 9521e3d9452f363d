// The hidden nodes of a growing network, and the two ways to train the next one.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lowdim/network.hpp"
#include "methods/dimension/split_data.hpp"

namespace lowdim::methods {

struct Node {
    std::vector<double> u;
    std::vector<double> v;
    NodeTraining training;
};

/// Vectors of one length, seen as the rows of a matrix.
class VectorStack {
public:
    explicit VectorStack(Index length) : length_(length) {}

    void push(std::span<const double> vector) { values_.insert(values_.end(), vector.begin(), vector.end()); }
    MatrixView<const double> view() const { return {values_.data(), std::ssize(values_) / length_, length_}; }

private:
    Index length_;
    std::vector<double> values_;
};

class NodeTrainer {
public:
    virtual ~NodeTrainer() = default;

    /// Trains from one to `most` nodes, each from random weights. Every node that this returned before is among
    /// `frozen`, and together they leave `train_mse`.
    virtual std::vector<Node> train(const backend::FrozenNodes& frozen, double train_mse, Index most) = 0;
};

std::unique_ptr<NodeTrainer> make_conjugate_trainer(const SplitData& data, const NetworkOptions& options);
std::unique_ptr<NodeTrainer> make_sgd_trainer(const SplitData& data, const NetworkOptions& options);

}  // namespace lowdim::methods
