#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lowdim/model.hpp"

namespace lowdim {

struct SaveOptions {
    std::vector<std::string> column_names{};  ///< none, or one for each column; over 32 MB of them are left out
    std::vector<double> fill_values{};        ///< none, or for each column what stood in for its missing values
    std::vector<Index>
        outlier_numbers{};  ///< what the saved warnings call the far rows; by default their places from 1
};

/// Writes a model in the safetensors format, to exactly this path. The file appears whole or not at all.
LOWDIM_API void save(const Model& model, const std::filesystem::path& path, const SaveOptions& options = {});

/// What that file would hold.
LOWDIM_API std::string to_bytes(const Model& model, const SaveOptions& options = {});

/// Whether the file's header is that of a lowdim model, of any release.
LOWDIM_API bool is_model_file(const std::filesystem::path& path);

/// A model that was read from a file, of whatever kind.
class LOWDIM_API SavedModel {
public:
    /// Throws `DataError` if the file is truncated, inconsistent, or of a newer format.
    explicit SavedModel(const std::filesystem::path& path);
    static SavedModel from_bytes(std::string_view bytes);

    const Model& model() const { return model_; }
    std::string_view kind() const { return model_.kind(); }
    int format_version() const { return format_version_; }
    const std::vector<std::string>& column_names() const { return column_names_; }  ///< empty if none were saved
    const std::vector<double>& fill_values() const { return fill_values_; }         ///< likewise

    /// The model as that kind. Throws `DataError` if it is of another.
    template <class Kind>
    Kind as() const {
        if (const std::optional<Kind> typed = model_.as<Kind>()) return *typed;
        throw DataError(name_ + ": it holds a " + std::string(kind()) + " model, not the kind that was asked for");
    }

private:
    SavedModel(std::string name, int format_version, Model model)
        : name_(std::move(name)), format_version_(format_version), model_(std::move(model)) {}
    static SavedModel read(const std::string& name, const std::function<std::size_t(std::span<char>)>& source);

    std::string name_;
    int format_version_;
    Model model_;
    std::vector<std::string> column_names_;
    std::vector<double> fill_values_;
};

template <class Kind = Model>
Kind load(const std::filesystem::path& path) {
    return SavedModel(path).as<Kind>();
}

}  // namespace lowdim
