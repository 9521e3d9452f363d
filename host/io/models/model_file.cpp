// A model's contents in a safetensors file, with the format's version and what is known of the columns.
// docs/model-files.md describes it.
#include "lowdim/model_file.hpp"

#include "core/archive.hpp"
#include "core/json.hpp"
#include "io/bytes/input_file.hpp"
#include "io/models/safetensors.hpp"
#include "lowdim/output.hpp"
#include "lowdim/version.hpp"

namespace lowdim {
namespace {

constexpr Index kFormatVersion = 2;

/// Only a model with parts that version 1 lacks has version 2, so that a release that would ignore them refuses it.
Index version_for(const ModelContents& contents) {
    const auto has = [&](const char* field) { return contents.fields.contains(field); };
    return std::ranges::any_of(std::array{"input_columns", "effective_rows", "takes_gaps", "rotate", "variant"}, has)
               ? kFormatVersion
               : 1;
}

bool is_ours(const ModelContents& contents) {
    return contents.fields.contains("format") && contents.fields.at("format") == "lowdim";
}

ModelContents with_file_fields(const Model& model, const SaveOptions& options) {
    const auto require_list = [&](const auto& list, bool is_sound, const char* option, std::string_view items) {
        require(is_sound && (list.empty() || std::ssize(list) == model.columns()), option,
                fmt::format("a list of {}", list.size()), fmt::format("empty or of {}{}", model.columns(), items));
    };
    require_list(options.column_names, true, "column_names", "");
    require_list(options.fill_values,
                 std::ranges::all_of(options.fill_values, [](double value) { return std::isfinite(value); }),
                 "fill_values", " finite values");

    ModelContents contents = model.contents();
    contents.fields.insert({{"format", "lowdim"},
                            {"format_version", json_text(version_for(contents))},
                            {"written_by", fmt::format("lowdim {}", version())}});
    if (contents.fields.contains("warnings"))
        contents.fields["warnings"] =
            json_text(relabeled(model.warnings(), model.screening(), model.steps().names_after(options.column_names),
                                options.outlier_numbers));
    const std::string names = json_text(options.column_names);
    if (!options.column_names.empty() && names.size() <= 32'000'000)
        contents.fields["column_names"] = names;  // a header is 100 MB at most
    if (!options.fill_values.empty())
        contents.arrays.push_back({"fill_values", {model.columns()}, {options.fill_values.data(), 1, model.columns()}});
    return contents;
}

}  // namespace

void save(const Model& model, const std::filesystem::path& path, const SaveOptions& options) {
    OutputFile file(path);
    io::write_safetensors([&](std::string_view bytes) { file.write(bytes); }, with_file_fields(model, options));
    file.commit();
}

std::string to_bytes(const Model& model, const SaveOptions& options) {
    std::string all;
    io::write_safetensors([&](std::string_view bytes) { all += bytes; }, with_file_fields(model, options));
    return all;
}

bool is_model_file(const std::filesystem::path& path) try {
    io::InputFile file(path);
    return is_ours(io::read_safetensors([&](std::span<char> buffer) { return file.read(buffer); },
                                        [](const auto&) { return false; }));
} catch (const Error&) {
    return false;
}

SavedModel SavedModel::read(const std::string& name, const io::ByteSource& source) try {
    Index format_version = 0;
    ModelContents contents = io::read_safetensors(source, [&](ModelContents header) {
        if (!is_ours(header)) throw DataError("it is a safetensors file, but not a lowdim model");
        Archive(header, true).number("format_version", format_version, 1);
        if (format_version <= kFormatVersion) return true;
        fail<DataError>(
            "the model has format version {}, which is newer than the {} that lowdim {} reads; upgrade lowdim",
            format_version, kFormatVersion, version());
    });
    SavedModel saved(name, static_cast<int>(format_version), Model::from(contents));
    Archive archive(contents, true);
    if (archive.has("fill_values", false)) archive.vector("fill_values", saved.fill_values_, saved.model_.columns());
    if (archive.has("column_names", false)) {
        archive.field("column_names", saved.column_names_);
        archive.expect(std::ssize(saved.column_names_) == saved.model_.columns(), "column_names");
    }
    return saved;
} catch (const DataError& error) {
    if (std::string_view(error.what()).starts_with(name + ": ")) throw;  // as a damaged gzip stream's does
    fail<DataError>("{}: {}", name, error.what());
}

SavedModel::SavedModel(const std::filesystem::path& path)
    : SavedModel([&] {
          io::InputFile file(path);
          return read(file.name(), [&](std::span<char> buffer) { return file.read(buffer); });
      }()) {}

SavedModel SavedModel::from_bytes(std::string_view bytes) {
    return read("the model's bytes", [&](std::span<char> buffer) {
        const std::size_t count = bytes.copy(buffer.data(), buffer.size());
        bytes.remove_prefix(count);
        return count;
    });
}

}  // namespace lowdim
