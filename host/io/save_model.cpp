#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/model_format.hpp"
#include "io/safetensors.hpp"
#include "lowdim/model_file.hpp"
#include "lowdim/output.hpp"
#include "lowdim/version.hpp"
#include "methods/checks.hpp"
#include "methods/lle/state.hpp"

namespace lowdim {
namespace {

/// It points to the tensors' values, which must outlive it.
class ModelWriter {
public:
    ModelWriter(const char* kind, Index columns, const SaveOptions& options)
        : metadata_{{"format", io::kFormatName}, {"kind", kind}, {"written_by", fmt::format("lowdim {}", version())}} {
        note("format_version", io::kFormatVersion);
        name_columns(options.column_names, columns);
        if (options.fill_values.empty()) return;
        const auto is_finite = [](double value) { return std::isfinite(value); };
        methods::require(
            std::ssize(options.fill_values) == columns && std::ranges::all_of(options.fill_values, is_finite),
            "fill_values", fmt::format("a list of {}", options.fill_values.size()),
            fmt::format("empty or of {} finite values", columns));
        add("fill_values", options.fill_values);
    }

    ModelWriter(const char* kind, const LinearModel& model, const SaveOptions& options)
        : ModelWriter(kind, model.columns(), options) {
        if (!model.mean().empty()) add_scaling(model.map());
    }

    void add_scaling(const methods::LinearMap& map) {
        add("mean", map.mean);
        add("mean_remainder", map.mean_remainder);
        add("scale", map.scale);
        if (!map.deviation.empty()) add("deviation", map.deviation);
    }

    void word(const char* key, std::string_view value) { metadata_[key] = value; }
    void note(const char* key, const nlohmann::json& value) {
        metadata_[key] = value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }

    void add(const char* name, std::span<const double> vector) {
        tensors_.push_back({name, {std::ssize(vector)}, vector.data()});
    }
    template <Real T>
    void add(const char* name, MatrixView<const T> matrix) {
        tensors_.push_back({name, {matrix.rows, matrix.columns}, matrix.data});
    }

    void note_warnings(const std::vector<std::string>& warnings, const Screening& screening,
                       const SaveOptions& options) {
        note("warnings", relabeled(warnings, screening, options.column_names, options.outlier_numbers));
    }

    void write(const io::ByteSink& sink) const { io::write_safetensors(sink, metadata_, tensors_); }

private:
    void name_columns(const std::vector<std::string>& names, Index columns) {
        if (names.empty()) return;
        methods::require(std::ssize(names) == columns, "column_names", fmt::format("a list of {}", names.size()),
                         fmt::format("empty or of {}", columns));
        std::string text = nlohmann::json(names).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
        if (text.size() <= 32'000'000) metadata_["column_names"] = std::move(text);  // a header is 100 MB at most
    }

    io::Metadata metadata_;
    std::vector<io::TensorView> tensors_;
};

void emit(const ZScale& model, const io::ByteSink& sink, const SaveOptions& options) {
    ModelWriter(io::kZScaleKind, model, options).write(sink);
}

void emit(const Pca& model, const io::ByteSink& sink, const SaveOptions& options) {
    ModelWriter writer(io::kPcaKind, model, options);
    writer.add("components", model.components());
    writer.add("explained_variance", model.explained_variance());
    writer.add("explained_variance_ratio", model.explained_variance_ratio());
    writer.add("singular_values", model.singular_values());
    writer.note("noise_variance", model.noise_variance());
    writer.note("rows", model.rows());
    writer.note("standardize", model.standardized());
    writer.note("whiten", model.whitened());
    writer.word("solver", name_of(model.solver()));
    writer.note_warnings(model.warnings(), model.screening(), options);
    if (const auto convergence = model.convergence()) {
        writer.note("residual", convergence->residual);
        writer.note("sweeps", convergence->sweeps);
    }
    writer.write(sink);
}

void emit(const Network& model, const io::ByteSink& sink, const SaveOptions& options) {
    const Growth& growth = model.growth();
    std::vector<Index> epochs;
    std::vector<bool> converged;
    for (const NodeTraining& node : growth.nodes) {
        epochs.push_back(node.epochs);
        converged.push_back(node.converged);
    }
    ModelWriter writer(io::kNetworkKind, model, options);
    writer.add("encoder", model.encoder());
    writer.add("decoder", model.decoder());
    writer.add("train_mse", growth.train_mse);
    writer.add("validation_mse", growth.validation_mse);
    if (!growth.test_mse.empty()) writer.add("test_mse", growth.test_mse);
    if (!growth.held_out_mse.empty()) writer.add("held_out_mse", growth.held_out_mse);
    writer.note("split", {growth.rows.training, growth.rows.validation, growth.rows.test});
    writer.note("epochs", epochs);
    writer.note("converged", converged);
    writer.word("stop", name_of(growth.stop));
    writer.note_warnings(growth.warnings, model.screening(), options);
    writer.write(sink);
}

void emit(const RandomProjection& model, const io::ByteSink& sink, const SaveOptions& options) {
    const bool sparse = model.kind() == ProjectionKind::sparse;
    ModelWriter writer(sparse ? io::kSparseKind : io::kGaussianKind, model, options);
    writer.note("seed", model.seed());
    writer.note("n_components", model.n_components());
    writer.note("columns", model.columns());
    if (sparse) writer.note("density", model.density());
    writer.note("eps", model.eps());
    writer.note("rows", model.rows());
    writer.note("standardize", model.standardized());
    writer.note_warnings(model.warnings(), model.screening(), options);
    writer.write(sink);
}

void emit(const Lle& model, const io::ByteSink& sink, const SaveOptions& options) {
    const methods::LleState& state = model.state();
    const std::vector<double> row_of_point(state.row_of_point.begin(), state.row_of_point.end());
    ModelWriter writer(io::kLleKind, model.columns(), options);
    if (state.scaling) writer.add_scaling(*state.scaling);
    writer.add("embedding", model.embedding());
    writer.add("eigenvalues", model.eigenvalues());
    writer.add("row_of_point", row_of_point);
    std::visit([&](const auto& points) { writer.add("points", points.view()); }, state.points);
    writer.word("dtype", state.dtype == Dtype::f32 ? "f32" : "f64");
    writer.note("n_neighbors", model.n_neighbors());
    writer.note("reg", model.reg());
    writer.note("residual", model.residual());
    writer.note("standardize", model.standardized());
    writer.note_warnings(model.warnings(), model.screening(), options);
    writer.write(sink);
}

}  // namespace

void save(const AnyModel& model, const std::filesystem::path& path, const SaveOptions& options) {
    OutputFile file(path);
    std::visit(
        [&](const auto& typed) {
            emit(
                typed, [&](std::string_view bytes) { file.write(bytes); }, options);
        },
        model);
    file.commit();
}

std::string to_bytes(const AnyModel& model, const SaveOptions& options) {
    std::string all;
    std::visit(
        [&](const auto& typed) {
            emit(
                typed, [&](std::string_view bytes) { all += bytes; }, options);
        },
        model);
    return all;
}

}  // namespace lowdim
