#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lowdim/group.hpp"
#include "lowdim/model.hpp"
#include "lowdim/split.hpp"

namespace lowdim {

enum class Optimizer {
    conjugate,  ///< conjugate directions and an exact line search, on the training rows' second moments
    sgd,        ///< gradient descent at a fixed rate, on batches of the training rows
};

struct NetworkOptions {
    Split split{};
    std::uint64_t seed = 0;  ///< decides the split and the start weights
    Optimizer optimizer = Optimizer::conjugate;
    std::optional<Index> max_nodes{};

    /// If it is set, it alone decides: the share of the starting validation MSE that a node must remove to be kept.
    std::optional<double> min_gain{};

    Index max_epochs = 100'000;         ///< per node; a `conjugate` step is an epoch
    double learning_rate = 1e-6;        ///< `sgd`: per sample, on the gradient summed over a batch
    std::optional<Index> batch_size{};  ///< `sgd`: by default `default_batch_size(columns)`
    ProgressCallback progress{};
};

/// Throws `InvalidArgument` for an option that no data could make valid, as `sgd` among several ranks is. Every fit
/// starts with this.
LOWDIM_API void check(const NetworkOptions& options, const Group& group = Group::alone());

/// 4,096 rows, halved until the default learning rate is stable for any data with this many columns.
LOWDIM_API Index default_batch_size(Index columns);

enum class StopReason {
    min_gain,   ///< the next node gained too little
    max_nodes,  ///< the cap came first
    exhausted,  ///< the training rows are reproduced to rounding
    held_out,   ///< further nodes do not help to predict held-out cells
    drop,       ///< the next node gains under a tenth of what the last did
};

/// "min_gain", "max_nodes", "exhausted", "held_out" or "drop".
LOWDIM_API std::string_view name_of(StopReason stop);

struct NodeTraining {
    Index epochs = 0;
    bool converged = false;
};

/// How a network grew. An MSE is the squared error of a z-scaled row, summed over its columns and averaged over the
/// rows. Entry k of a curve is the MSE with k nodes, from 0.
struct Growth {
    SplitCounts rows;
    std::vector<double> train_mse;
    std::vector<double> validation_mse;
    std::vector<double> test_mse;  ///< empty with no test part
    std::vector<NodeTraining> nodes;
    StopReason stop = StopReason::min_gain;
    std::vector<std::string> warnings;

    /// The error in the validation cells when each is predicted from the other cells of its row. It runs on past the
    /// nodes that were kept, through those that were tried. `fit_network` with a `min_gain` leaves it empty.
    std::vector<double> held_out_mse{};
};

/// A linear auto-associative network. Node j reads the z-scaled row z, gives hⱼ = uⱼ·z, and adds hⱼvⱼ to the output.
/// `transform` encodes rows as h, `inverse_transform` decodes them, and `n_components` is the number of nodes.
class LOWDIM_API Network : public LinearModel {
public:
    MatrixView<const double> encoder() const;  ///< uⱼ in row j
    MatrixView<const double> decoder() const;  ///< vⱼ in row j; its largest-magnitude entry is positive
    const Growth& growth() const;

private:
    friend struct detail::Access;
    using LinearModel::LinearModel;
};

/// Leaves out far rows, splits the others, z-scales them as the training part dictates, and grows a network: train one
/// node until it converges, freeze it, add the next.
LOWDIM_API Network fit_network(const Device& device, const Samples& samples, const NetworkOptions& options = {});
LOWDIM_API Network fit_network(Group& group, const Device& device, const Samples& share,
                               const NetworkOptions& options = {});

/// The size of that fit, and of an analysis, for `choose_device`.
LOWDIM_API double fit_operations(const Samples& samples, const NetworkOptions& options);

}  // namespace lowdim
