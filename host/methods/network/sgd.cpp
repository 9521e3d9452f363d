#include <algorithm>
#include <bit>

#include "methods/dimension/spectrum.hpp"
#include "methods/network/nodes.hpp"

namespace lowdim {

Index default_batch_size(Index columns) {
    // A step is stable while rate · batch size · λ₁ < 1, and z-scaled data has λ₁ ≤ columns.
    require(columns >= 1, "columns", columns, "at least 1");
    const double stable = 0.75 / (NetworkOptions().learning_rate * static_cast<double>(columns));
    return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(std::clamp(stable, 1.0, 4096.0))));
}

namespace methods {
namespace {

constexpr double kStartDeviation = 0.01;
constexpr double kTolerance = 1e-6;

/// Trains u and v apart, on the training rows themselves.
class Sgd final : public NodeTrainer {
public:
    Sgd(const SplitData& data, const NetworkOptions& options)
        : data_(data),
          options_(options),
          rows_(data.partition.counts().training),
          columns_(data.training().columns()),
          batch_size_(std::min(options.batch_size.value_or(default_batch_size(columns_)), rows_)),
          trainer_(data.backend.sgd({data.samples, data.partition, backend::Partition::kTraining, data.scaling},
                                    batch_size_)) {}

    std::vector<Node> train(const backend::FrozenNodes& frozen, double train_mse, Index /*most*/) override {
        Stage stage(data_.backend, "nodes", {.precision = data_.samples.dtype()});
        const Index index = frozen.encoder.rows;
        Matrix<double> weights =
            data_.backend.on_host().normals(options_.seed, stream(Purpose::start_weights, 2 * index), 2, columns_);
        const std::span u = weights.row(0);
        const std::span v = weights.row(1);
        for (const std::span vector : {u, v}) {
            multiply(vector, kStartDeviation);
            data_.mask(vector);
        }

        const backend::SgdRule rule{.learning_rate = options_.learning_rate,
                                    .batch_size = batch_size_,
                                    .rows = rows_,
                                    .tolerance = kTolerance * train_mse,
                                    .patience = patience(),
                                    .divergence = 1000 * data_.training().trace()};
        backend::SgdStatus status;
        while (status.phase == backend::SgdPhase::running && status.epochs < options_.max_epochs) {
            const Index epochs = std::min(epochs_between_reports(), options_.max_epochs - status.epochs);
            trainer_->train(u, v, frozen, rule, status.epochs + epochs, status);
            report(options_.progress, {"network", index, options_.max_nodes.value_or(0)});
        }
        const auto values = static_cast<double>(status.epochs * rows_ * columns_);
        stage.work.operations = 8 * values;
        stage.work.bytes = values * (stage.work.precision == Dtype::f32 ? 4 : 8);
        if (status.phase == backend::SgdPhase::diverged ||
            (status.phase == backend::SgdPhase::running && overshoots(v)))
            fail<NumericalError>(
                "sgd had diverged by epoch {} of node {}: a `learning_rate` of {:g} is too high for batches of {}; try "
                "{:.1g} or less, or a smaller `batch_size`",
                status.epochs, index + 1, options_.learning_rate, batch_size_,
                std::min(options_.learning_rate / 10,
                         0.5 / (static_cast<double>(batch_size_) * data_.training().trace())));
        const NodeTraining training{status.epochs, status.phase == backend::SgdPhase::converged};
        return {{{u.begin(), u.end()}, {v.begin(), v.end()}, training}};
    }

private:
    /// Just past the stable rate the weights stay bounded, but swing about the minimum for good.
    bool overshoots(std::span<const double> v) const {
        const double variance = dot(v, data_.times(as_row(v)).front().row(0)) / dot(v, v);
        return options_.learning_rate * static_cast<double>(batch_size_) * variance > 1;
    }

    /// Along a direction of variance λ the weights grow by a factor of e every 1 / (rate · rows · λ) epochs. After ten
    /// of those, any direction that is worth a node would have taken them off the opening plateau.
    Index patience() const {
        const double variance = options_.min_gain.value_or(kSmallestShare) * data_.training().trace();
        const double growth = options_.learning_rate * static_cast<double>(rows_) * variance;
        return growth * static_cast<double>(options_.max_epochs) > 10 ? static_cast<Index>(10 / growth)
                                                                      : options_.max_epochs;
    }

    /// A fraction of a second's work, where a batch has a fixed cost besides its elements.
    Index epochs_between_reports() const {
        constexpr Index kWork = Index{1} << 30;
        constexpr Index kWorkPerBatch = 1 << 15;
        return 1 + kWork / (rows_ * columns_ + divide_up(rows_, batch_size_) * kWorkPerBatch);
    }

    const SplitData& data_;
    const NetworkOptions& options_;
    Index rows_;
    Index columns_;
    Index batch_size_;
    std::unique_ptr<backend::SgdTrainer> trainer_;
};

}  // namespace

std::unique_ptr<NodeTrainer> make_sgd_trainer(const SplitData& data, const NetworkOptions& options) {
    return std::make_unique<Sgd>(data, options);
}

}  // namespace methods
}  // namespace lowdim
