// The network's optimisers. A trainer holds the data, and trains one node after another.
#pragma once

#include "backend/formulas/conjugate.hpp"
#include "backend/formulas/sgd.hpp"
#include "backend/maps.hpp"

namespace lowdim::backend {

class ConjugateTrainer {
public:
    virtual ~ConjugateTrainer() = default;

    /// Trains a node from each row of `weights` in turn, in place, and takes what it explains out of the second moments
    /// before the next. `pause` is called now and then, and may throw.
    virtual std::vector<ConjugateState> train(MatrixView<double> weights, const ConjugateRule& rule,
                                              const std::function<void()>& pause) = 0;
};

class SgdTrainer {
public:
    virtual ~SgdTrainer() = default;

    /// Runs `train_on_rows` on `u` and `v`, in place, until the node stops or `status.epochs` reaches `until_epoch`.
    virtual void train(std::span<double> u, std::span<double> v, const FrozenNodes& frozen, const SgdRule& rule,
                       Index until_epoch, SgdStatus& status) = 0;
};

class Optimizers {
public:
    virtual ~Optimizers() = default;

    virtual std::unique_ptr<ConjugateTrainer> conjugate(MatrixView<const double> second_moments) = 0;
    virtual std::unique_ptr<SgdTrainer> sgd(const ScaledPart& training, Index batch_size) = 0;
};

}  // namespace lowdim::backend
