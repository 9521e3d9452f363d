#include "methods/linear_model.hpp"

#include "methods/sparse_map.hpp"

namespace lowdim {
namespace methods {
namespace {

[[noreturn]] void explain_non_finite(Backend& backend, const Samples& input, const Samples& result, Dtype computed_in) {
    check_finite(backend, input);
    throw RowError(backend.nearest_to(result).find_non_finite(result).value_or(backend::Cell()).row,
                   computed_in == Dtype::f32
                       ? "is so large for this model that its result overflows float32; `dtype` f64 has room for it"
                       : "is so large for this model that its result overflows float64");
}

}  // namespace

Standardization Standardization::of(const backend::PartMoments& moments, bool standardize, Screening& screening) {
    Standardization result;
    for (Index j = 0; j < std::ssize(moments.columns); ++j) {
        const backend::ColumnMoments& column = moments.columns[j];
        const double rounded = column.origin + column.offset;
        const double deviation = deviation_of(moments, j);
        result.mean.push_back(mean_of(moments, j));
        result.mean_remainder.push_back(((column.origin - rounded) + column.offset) / moments.prescale[j]);
        result.deviation.push_back(deviation);
        result.scale.push_back(standardize && deviation > 0 ? deviation : 1);
        if (deviation == 0 && column.low < column.high) screening.constant_columns.push_back(j);
    }
    return result;
}

Standardization Standardization::fit(Backend& backend, const Samples& samples, const ProgressCallback& progress,
                                     Screening& screening) {
    return of(measure(backend, samples, backend::Partition(samples.rows()), backend::Order::columns, progress).front(),
              true, screening);
}

backend::Scaling Standardization::scaling(Direction direction, Index columns) const {
    backend::Scaling scaling(columns);
    for (std::size_t j = 0; j < mean.size(); ++j) {
        const double prescale = prescale_for(scale[j], Dtype::f64);
        const backend::ColumnScale column{prescale, mean[j] * prescale, mean_remainder[j] * prescale,
                                          1 / (scale[j] * prescale)};
        scaling[j] = direction == Direction::forward ? column : column.inverted();
    }
    return scaling;
}

void Standardization::exchange(Archive& archive, Index columns) {
    archive.vector("mean", mean, columns);
    archive.require(!mean.empty(), "it has no columns");
    archive.vector("mean_remainder", mean_remainder, std::ssize(mean));
    archive.vector("scale", scale, std::ssize(mean), std::numeric_limits<double>::denorm_min());
    if (archive.has("deviation", !deviation.empty())) archive.vector("deviation", deviation, std::ssize(mean), 0);
}

void Standardization::exchange_if_any(Archive& archive, Index columns) {
    archive.implied("standardize", archive.has("mean", !mean.empty()));
    if (archive.has("mean", !mean.empty())) exchange(archive, columns);
}

void LinearState::exchange_weights(Archive& archive, const char* name, Matrix<double>& weights, Index fewest) const {
    archive.matrix(name, weights, Archive::kAny, columns());
    archive.require(weights.rows() >= fewest && weights.rows() <= columns(), "it has {} components for {} columns",
                    weights.rows(), columns());
}

std::shared_ptr<const backend::RowMap> LinearState::prepare(Backend& backend, Direction direction, Dtype dtype,
                                                            backend::Until until) const {
    return prepared.get<backend::RowMap>(
        backend, {2 * static_cast<int>(direction) + static_cast<int>(dtype), until}, [&] {
            // The weights come first, since they say so if the model is too large.
            const std::optional<backend::Weights> matrix =
                n_components() > 0 ? weights(backend, direction) : std::nullopt;
            return backend.prepare(direction, standardization.scaling(direction, columns()), matrix, dtype);
        });
}

std::shared_ptr<const SparseMap> LinearState::prepare_for_sparse(Backend& backend, Dtype dtype) const {
    return SparseMap::of(backend, standardization, weights(backend, Direction::forward).value(), dtype);
}

bool LinearState::apply_to_sparse(Backend& backend, const backend::MapTask& task) const {
    constexpr int kAfterDenseMaps = 4;
    const Dtype dtype = samples_in(task.out).dtype();
    const auto ready = prepared.get<SparseMap>(backend, {kAfterDenseMaps + static_cast<int>(dtype)},
                                               [&] { return prepare_for_sparse(backend, dtype); });
    return ready->map->apply({ready->rows(backend, task.in, dtype), task.out, task.threads, task.report});
}

double LinearState::operations_per_value(Direction direction) const {
    return 2 * static_cast<double>(direction == Direction::forward ? n_components() : columns());
}

double LinearState::operations(Index rows, Direction direction) const {
    return static_cast<double>(rows) *
           static_cast<double>(direction == Direction::forward ? columns() : n_components()) *
           operations_per_value(direction);
}

void LinearState::map(Backend& backend, Direction direction, const Samples& in, const AnyView& out,
                      const ProgressCallback& progress) const {
    const Samples result = samples_in(out);
    Stage stage(backend, "scores", sweep_of(backend, in, operations_per_value(direction), result.dtype()));
    stage.work.bytes += sweep_of(backend, result).bytes;
    stage.work.transferred += sweep_of(backend, result).transferred;

    // A network with no nodes decodes every row to z = 0.
    static constexpr float kZero = 0;
    const Samples rows = in.columns() > 0 ? in : Samples(&kZero, result.rows(), result.columns(), {0, 0});
    const auto tell = [&](double share) {
        report(progress, {"scores", std::llround(share * static_cast<double>(in.rows())), in.rows()});
    };
    constexpr Index kFewRows = 64;
    constexpr double kForOneThread = 1 << 24;
    const bool is_few = in.rows() <= kFewRows && stage.work.operations <= kForOneThread;
    const backend::MapTask task{rows, out, is_few ? 1 : backend.info.cores, tell};
    if (!(in.is_sparse() ? apply_to_sparse(backend, task)
                         : prepare(backend, direction, result.dtype(), backend::Until::needed)->apply(task)))
        explain_non_finite(backend, rows, result, result.dtype());
}

// A graph may hold the addresses of the prepared model, so the device cannot take this copy back.
void LinearState::queue(Backend& backend, const Samples& in, const AnyView& out) const {
    prepare(backend, Direction::forward, samples_in(out).dtype(), backend::Until::closing)
        ->queue({in, out, 1, [](double) {}});
}

template <>
struct StateOf<LinearModel> {
    using Type = LinearState;
};

}  // namespace methods

using methods::LinearState;
using methods::state_of;

template std::optional<LinearModel> Model::as() const;

std::span<const double> LinearModel::mean() const { return state_of<LinearState>(*this).standardization.mean; }
std::span<const double> LinearModel::scale() const { return state_of<LinearState>(*this).standardization.scale; }
std::span<const double> LinearModel::deviation() const {
    return state_of<LinearState>(*this).standardization.deviation;
}

std::vector<double> LinearModel::reconstruction_error(const Device& device, const Samples& data) const {
    using enum backend::Direction;
    Backend& backend = backend_of(device);
    const auto& state = state_of<LinearState>(*this);
    check_reachable(backend, data);
    check_columns(data.columns(), columns());
    if (data.rows() == 0) return {};
    const Samples samples = state.admit(backend, data);

    // A row of zeros stands in for a network with no nodes.
    const Matrix<double> nothing = zeros<double>(n_components() > 0 ? 0 : 1, state.columns());
    const auto weights = [&](backend::Direction direction) {
        return n_components() > 0 ? state.weights(backend, direction) : backend::Weights{nothing};
    };
    const std::optional<backend::Weights> decoder = weights(backward);
    if (!decoder) {
        check_finite(backend, samples);
        return std::vector<double>(samples.rows());
    }
    std::vector<double> errors = backend.errors(samples, state.standardization.scaling(forward, state.columns()),
                                                weights(forward).value(), *decoder);
    if (!std::ranges::all_of(errors, [](double error) { return std::isfinite(error); }))
        methods::explain_non_finite(backend, samples, {errors.data(), samples.rows(), 1}, samples.dtype());
    return errors;
}

}  // namespace lowdim
