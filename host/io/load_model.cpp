#include <array>
#include <cmath>
#include <variant>

#include "backend/host_matrix.hpp"
#include "io/model_format.hpp"
#include "io/model_reader.hpp"
#include "lowdim/model_file.hpp"
#include "methods/lle/state.hpp"
#include "methods/pca/summary.hpp"
#include "methods/projection/projection.hpp"

namespace lowdim {
namespace {

using io::ModelReader;
using methods::LinearMap;

LinearMap read_scaling(ModelReader& reader, Index columns = ModelReader::kAny) {
    LinearMap map;
    map.mean = reader.vector("mean", columns);
    if (map.mean.empty()) throw reader.inconsistent("it has no columns");
    map.mean_remainder = reader.vector("mean_remainder", std::ssize(map.mean));
    map.scale = reader.vector("scale", std::ssize(map.mean), std::numeric_limits<double>::denorm_min());
    if (reader.has("deviation")) map.deviation = reader.vector("deviation", std::ssize(map.mean), 0);
    return map;
}

Matrix<double> read_weights(ModelReader& reader, const char* name, const LinearMap& map, Index fewest_rows) {
    Matrix<double> weights = reader.matrix(name, ModelReader::kAny, std::ssize(map.mean));
    if (weights.rows() < fewest_rows || weights.rows() > weights.columns()) {
        throw reader.inconsistent(
            fmt::format("it has {} components for {} columns", weights.rows(), weights.columns()));
    }
    return weights;
}

/// What a PCA stores twice, or must be true of any.
void check_agreement(const ModelReader& reader, const Matrix<double>& components, const methods::PcaSummary& summary) {
    constexpr double kSlack = 1e-6;
    double shares = 0;
    for (Index k = 0; k < components.rows(); ++k) {
        if (std::abs(backend::dot(components.row(k), components.row(k)) - 1) > kSlack) {
            throw reader.inconsistent(fmt::format("component {} does not have a length of 1", k + 1));
        }
        const double variance = summary.explained_variance[k];
        const double deviation = summary.singular_values[k] / std::sqrt(summary.rows - 1);
        if (std::abs(deviation * deviation - variance) > kSlack * variance + std::numeric_limits<double>::min()) {
            throw reader.inconsistent("its variances do not follow from its singular values and its 'rows'");
        }
        shares += summary.explained_variance_ratio[k];
    }
    if (shares > 1.01) throw reader.inconsistent(fmt::format("its shares of the variance add up to {}", shares));
}

Pca read_pca(ModelReader& reader) {
    LinearMap map = read_scaling(reader);
    Matrix<double> components = read_weights(reader, "components", map, 1);
    const Index count = components.rows();
    methods::PcaSummary summary{
        .rows = reader.number<Index>("rows", 2),
        .explained_variance = reader.vector("explained_variance", count, 0),
        .explained_variance_ratio = reader.vector("explained_variance_ratio", count, 0),
        .singular_values = reader.vector("singular_values", count, 0),
        .noise_variance = reader.number("noise_variance", 0.0),
        .standardized = reader.note<bool>("standardize"),
        .whitened = reader.note<bool>("whiten"),
        .solver = reader.choice("solver", {PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized}),
        .warnings = reader.note<std::vector<std::string>>("warnings")};
    if (summary.solver == PcaSolver::randomized) {
        summary.convergence = {reader.number("residual", 0.0), reader.number<Index>("sweeps", 1)};
    }
    check_agreement(reader, components, summary);
    return make_pca(std::move(map), std::move(components), std::move(summary));
}

Network read_network(ModelReader& reader) {
    LinearMap map = read_scaling(reader);
    map.encoder = std::make_shared<const Matrix<double>>(read_weights(reader, "encoder", map, 0));
    const Index nodes = map.encoder->rows();
    map.decoder = std::make_shared<const Matrix<double>>(reader.matrix("decoder", nodes, map.encoder->columns()));

    const auto split = reader.note<std::array<Index, 3>>("split");
    const auto epochs = reader.note<std::vector<Index>>("epochs");
    const auto converged = reader.note<std::vector<bool>>("converged");
    if (std::ranges::min(split) < 0 || std::ranges::max(split) > Index{1} << 60) throw reader.bad_value("split");
    if (std::ssize(epochs) != nodes) throw reader.bad_value("epochs");
    if (std::ssize(converged) != nodes) throw reader.bad_value("converged");

    Growth growth{.rows = {split[0], split[1], split[2]},
                  .train_mse = reader.vector("train_mse", nodes + 1, 0),
                  .validation_mse = reader.vector("validation_mse", nodes + 1, 0),
                  .test_mse = split[2] > 0 ? reader.vector("test_mse", nodes + 1, 0) : std::vector<double>(),
                  .nodes = {},
                  .stop = reader.choice("stop", {StopReason::min_gain, StopReason::max_nodes, StopReason::exhausted,
                                                 StopReason::held_out, StopReason::drop}),
                  .warnings = reader.note<std::vector<std::string>>("warnings")};
    if (reader.has("held_out_mse")) growth.held_out_mse = reader.vector("held_out_mse", ModelReader::kAny, 0);
    for (Index node = 0; node < nodes; ++node) growth.nodes.push_back({epochs[node], converged[node]});
    return {std::make_shared<const LinearMap>(std::move(map)), std::move(growth)};
}

RandomProjection read_projection(ModelReader& reader, bool sparse) {
    constexpr double kAboveZero = std::numeric_limits<double>::denorm_min();
    methods::ProjectionRecipe recipe{
        .seed = reader.number<std::uint64_t>("seed", 0),
        .n_components = reader.number<Index>("n_components", 1, methods::kLargestProjection),
        .columns = reader.number<Index>("columns", 1, methods::kLargestProjection),
        .density = sparse ? std::optional(reader.number("density", kAboveZero, 1.0)) : std::nullopt,
        .eps = reader.number("eps", kAboveZero, std::nextafter(1.0, 0.0)),
        .rows = reader.number<Index>("rows", 1),
        .warnings = reader.note<std::vector<std::string>>("warnings")};
    if (!sparse && reader.has("density")) throw reader.bad_value("kind");
    if (reader.note<bool>("standardize") != reader.has("mean")) throw reader.bad_value("standardize");
    LinearMap scaling = reader.has("mean") ? read_scaling(reader, recipe.columns) : LinearMap();
    return make_projection(std::move(scaling), methods::Projection(std::move(recipe)));
}

Lle read_lle(ModelReader& reader) {
    methods::LleState state;
    state.points = reader.matrix_of_any_type("points", ModelReader::kAny, ModelReader::kAny);
    state.embedding = reader.matrix("embedding", ModelReader::kAny, ModelReader::kAny);
    const Samples points(state.points);
    const Index components = state.embedding.columns();
    if (components < 1 || components > points.columns() || components >= points.rows()) {
        throw reader.inconsistent(
            fmt::format("it has {} components for {} × {} points", components, points.rows(), points.columns()));
    }
    for (const double row : reader.vector("row_of_point", points.rows(), 0)) {
        const double before = state.row_of_point.empty() ? -1 : static_cast<double>(state.row_of_point.back());
        if (row != std::floor(row) || row <= before || row >= static_cast<double>(state.embedding.rows())) {
            throw reader.inconsistent(
                fmt::format("tensor 'row_of_point' holds {}, but must rise through the embedding's rows", row));
        }
        state.row_of_point.push_back(static_cast<Index>(row));
    }
    state.eigenvalues = reader.vector("eigenvalues", components, 0);
    state.n_neighbors = reader.number<Index>("n_neighbors", 1, points.rows() - 1);
    state.reg = reader.number("reg", 0.0, methods::kLargestReg);
    state.residual = reader.number("residual", 0.0);
    state.warnings = reader.note<std::vector<std::string>>("warnings");
    if (reader.has("mean")) state.scaling = read_scaling(reader, points.columns());
    if (reader.note<bool>("standardize") != state.scaling.has_value()) throw reader.bad_value("standardize");
    const std::string& dtype = reader.word("dtype");
    state.dtype = dtype == "f32" ? Dtype::f32 : Dtype::f64;
    if ((dtype != "f32" && dtype != "f64") || points.dtype() != (state.scaling ? Dtype::f64 : state.dtype))
        throw reader.bad_value("dtype");
    return Lle(std::make_shared<const methods::LleState>(std::move(state)));
}

AnyModel read_model(ModelReader& reader) {
    const std::string& kind = reader.word("kind");
    if (kind == io::kZScaleKind) return ZScale(std::make_shared<const LinearMap>(read_scaling(reader)));
    if (kind == io::kPcaKind) return read_pca(reader);
    if (kind == io::kNetworkKind) return read_network(reader);
    if (kind == io::kGaussianKind || kind == io::kSparseKind) return read_projection(reader, kind == io::kSparseKind);
    if (kind == io::kLleKind) return read_lle(reader);
    throw reader.file().error("the model's kind, '{:.80}', is unknown; a newer lowdim may have written it", kind);
}

std::vector<std::string> read_names(const ModelReader& reader, Index columns) {
    if (!reader.has("column_names")) return {};
    auto names = reader.note<std::vector<std::string>>("column_names");
    if (std::ssize(names) != columns) throw reader.bad_value("column_names");
    return names;
}

}  // namespace

struct SavedModel::Contents {
    explicit Contents(ModelReader reader)
        : name(reader.file().name()),
          model(read_model(reader)),
          kind(reader.word("kind")),
          format_version(reader.format_version()) {
        const Index columns = std::visit([](const auto& typed) { return typed.columns(); }, model);
        column_names = read_names(reader, columns);
        if (reader.has("fill_values")) fill_values = reader.vector("fill_values", columns);
    }

    std::string name;
    AnyModel model;
    std::string kind;
    int format_version;
    std::vector<std::string> column_names;
    std::vector<double> fill_values;
};

SavedModel::SavedModel(const std::filesystem::path& path)
    : SavedModel(std::make_shared<const Contents>(ModelReader(io::InputFile(path)))) {}

SavedModel SavedModel::from_bytes(std::string_view bytes) {
    return SavedModel(
        std::make_shared<const Contents>(ModelReader(io::InputFile::of_bytes("the model's bytes", bytes))));
}

bool is_model_file(const std::filesystem::path& path) try {
    io::InputFile file(path);
    io::Metadata metadata = io::SafetensorsReader(file).metadata();
    return metadata["format"] == io::kFormatName;
} catch (const Error&) {
    return false;
}

std::string_view SavedModel::kind() const { return contents_->kind; }
int SavedModel::format_version() const { return contents_->format_version; }
const AnyModel& SavedModel::model() const { return contents_->model; }
const std::vector<std::string>& SavedModel::column_names() const { return contents_->column_names; }
const std::vector<double>& SavedModel::fill_values() const { return contents_->fill_values; }

template <class Model>
Model SavedModel::as() const {
    const auto convert = [&]<class Own>(const Own& model) -> Model {
        if constexpr (std::derived_from<Own, Model>) {
            return model;
        } else {
            throw DataError(
                fmt::format("{}: it holds a {} model, not the kind that was asked for", contents_->name, kind()));
        }
    };
    return std::visit(convert, contents_->model);
}

template LinearModel SavedModel::as() const;
template ZScale SavedModel::as() const;
template Pca SavedModel::as() const;
template Network SavedModel::as() const;
template RandomProjection SavedModel::as() const;
template Lle SavedModel::as() const;

}  // namespace lowdim
