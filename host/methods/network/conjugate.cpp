#include "methods/network/nodes.hpp"

namespace lowdim::methods {
namespace {

/// Trains tied weights, u = v, on the training rows' Gram matrix.
class Conjugate final : public NodeTrainer {
public:
    Conjugate(const SplitData& data, const NetworkOptions& options)
        : data_(data),
          options_(options),
          // The loss flattens long before u settles, so the rule is on the gradient. Its floor is R's own rounding.
          rule_{.tolerance = 1e-5, .floor = 1e-15 * data.training().trace(), .max_steps = options.max_epochs},
          trainer_(data.backend.conjugate(data.training().gram())),
          trained_(data.training().gram().rows) {}

    std::vector<Node> train(const backend::FrozenNodes& frozen, double /*train_mse*/, Index most) override {
        const SecondMoments& moments = data_.training();
        Stage stage(data_.backend, "nodes");
        Matrix<double> weights(most, moments.gram().rows);
        for (Index i = 0; i < most; ++i) {
            data_.backend.on_host().draw_normals(options_.seed,
                                                 stream(Purpose::start_weights, 2 * (frozen.encoder.rows + i)),
                                                 weights.view().slice_rows(i, 1));
            if (!moments.is_wide()) data_.mask(weights.row(i));
            remove_projection(weights.row(i), trained_.view());
        }
        const std::vector<backend::ConjugateState> results = trainer_->train(weights, rule_, [&] {
            report(options_.progress, {"network", frozen.encoder.rows, options_.max_nodes.value_or(0)});
        });

        Matrix<double> lifted = moments.lift(weights);
        std::vector<Node> nodes;
        for (Index i = 0; i < most; ++i) {
            stage.work.operations += 2 * static_cast<double>(results[i].steps * weights.columns() * weights.columns());
            trained_.push(weights.row(i));
            remove_projection(lifted.row(i), frozen.encoder);
            orthonormalize(lifted.row(i), lifted.view().slice_rows(0, i));
            const std::vector<double> u(lifted.row(i).begin(), lifted.row(i).end());
            nodes.push_back({u, u, {results[i].steps, results[i].converged}});
        }
        return nodes;
    }

private:
    const SplitData& data_;
    const NetworkOptions& options_;
    backend::ConjugateRule rule_;
    std::unique_ptr<backend::ConjugateTrainer> trainer_;
    VectorStack trained_;
};

}  // namespace

std::unique_ptr<NodeTrainer> make_conjugate_trainer(const SplitData& data, const NetworkOptions& options) {
    return std::make_unique<Conjugate>(data, options);
}

}  // namespace lowdim::methods
