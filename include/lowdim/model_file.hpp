#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lowdim/network.hpp"
#include "lowdim/pca.hpp"
#include "lowdim/projection.hpp"
#include "lowdim/zscale.hpp"

namespace lowdim {

struct SaveOptions {
    std::vector<std::string> column_names{};  ///< none, or one for each column; over 32 MB of them are left out
};

/// Writes a model in the safetensors format, to exactly this path. The file appears whole or not at all.
LOWDIM_API void save(const ZScale& model, const std::filesystem::path& path, const SaveOptions& options = {});
LOWDIM_API void save(const Pca& model, const std::filesystem::path& path, const SaveOptions& options = {});
LOWDIM_API void save(const Network& model, const std::filesystem::path& path, const SaveOptions& options = {});
LOWDIM_API void save(const RandomProjection& model, const std::filesystem::path& path, const SaveOptions& options = {});

/// A model that was read from a file, of whatever kind.
class LOWDIM_API SavedModel {
public:
    /// Throws `DataError` if the file is truncated, inconsistent, or of a newer format.
    explicit SavedModel(const std::filesystem::path& path);

    std::string_view kind() const;  ///< "zscale", "pca", "network", "gaussian" or "sparse"
    int format_version() const;
    const std::vector<std::string>& column_names() const;  ///< empty if none were saved

    /// `Model` is `ZScale`, `Pca`, `Network` or `RandomProjection`, or `LinearModel` for any of them. Throws
    /// `DataError` for another kind.
    template <class Model>
    Model as() const;

private:
    struct Contents;
    std::shared_ptr<const Contents> contents_;
};

template <class Model>
Model load(const std::filesystem::path& path) {
    return SavedModel(path).as<Model>();
}

}  // namespace lowdim
