#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lowdim/lle.hpp"
#include "lowdim/network.hpp"
#include "lowdim/pca.hpp"
#include "lowdim/projection.hpp"
#include "lowdim/zscale.hpp"

namespace lowdim {

/// Later releases may add kinds, so a visitor should have a case for the rest.
using AnyModel = std::variant<ZScale, Pca, Network, RandomProjection, Lle>;

struct SaveOptions {
    std::vector<std::string> column_names{};  ///< none, or one for each column; over 32 MB of them are left out
    std::vector<double> fill_values{};        ///< none, or for each column what stood in for its missing values
    std::vector<Index>
        outlier_numbers{};  ///< what the saved warnings call the far rows; by default their places from 1
};

/// Writes a model in the safetensors format, to exactly this path. The file appears whole or not at all.
LOWDIM_API void save(const AnyModel& model, const std::filesystem::path& path, const SaveOptions& options = {});

/// What that file would hold.
LOWDIM_API std::string to_bytes(const AnyModel& model, const SaveOptions& options = {});

/// Whether the file's header is that of a lowdim model, of any release.
LOWDIM_API bool is_model_file(const std::filesystem::path& path);

/// A model that was read from a file, of whatever kind.
class LOWDIM_API SavedModel {
public:
    /// Throws `DataError` if the file is truncated, inconsistent, or of a newer format.
    explicit SavedModel(const std::filesystem::path& path);
    static SavedModel from_bytes(std::string_view bytes);

    std::string_view kind() const;  ///< "zscale", "pca", "network", "gaussian", "sparse" or "lle"
    int format_version() const;
    const std::vector<std::string>& column_names() const;  ///< empty if none were saved
    const std::vector<double>& fill_values() const;        ///< likewise

    const AnyModel& model() const;

    /// `Model` is one of those kinds, or `LinearModel` for any but `Lle`. Throws `DataError` for another kind.
    template <class Model>
    Model as() const;

private:
    struct Contents;
    explicit SavedModel(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}
    std::shared_ptr<const Contents> contents_;
};

template <class Model>
Model load(const std::filesystem::path& path) {
    return SavedModel(path).as<Model>();
}

}  // namespace lowdim
