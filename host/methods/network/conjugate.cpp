#include "methods/network/nodes.hpp"

namespace lowdim::methods {
namespace {

/// Trains tied weights, u = v, on the training rows' Gram matrix.
class Conjugate final : public NodeTrainer {
public:
    Conjugate(const SplitData& data, const NetworkOptions& options)
        : data_(data),
          seed_(options.seed),
          // The loss flattens long before u settles, so the rule is on the gradient. Its floor is R's own rounding.
          rule_{.tolerance = 1e-5, .floor = 1e-15 * data.training().trace(), .max_steps = options.max_epochs},
          trainer_(data.backend.conjugate(data.training().gram())),
          trained_(data.training().gram().rows) {}

    Node train(const backend::FrozenNodes& frozen, double /*train_mse*/) override {
        const SecondMoments& moments = data_.training();
        Stage stage(data_.backend, "nodes");
        Matrix<double> weights = data_.backend.on_host().normals(
            seed_, stream(Purpose::start_weights, 2 * frozen.encoder.rows), 1, moments.gram().rows);
        if (!moments.is_wide()) data_.mask(weights.row(0));
        orthonormalize(weights.row(0), trained_.view());
        const backend::ConjugateResult result = trainer_->train(weights.row(0), rule_);
        stage.work.operations = 2 * static_cast<double>(result.steps * weights.columns() * weights.columns());
        trained_.push(weights.row(0));

        Matrix<double> lifted = moments.lift(weights);
        orthonormalize(lifted.row(0), frozen.encoder);
        const std::vector<double> u(lifted.row(0).begin(), lifted.row(0).end());
        return {u, u, {result.steps, result.converged}};
    }

private:
    const SplitData& data_;
    std::uint64_t seed_;
    backend::ConjugateRule rule_;
    std::unique_ptr<backend::ConjugateTrainer> trainer_;
    VectorStack trained_;
};

}  // namespace

std::unique_ptr<NodeTrainer> make_conjugate_trainer(const SplitData& data, const NetworkOptions& options) {
    return std::make_unique<Conjugate>(data, options);
}

}  // namespace lowdim::methods
