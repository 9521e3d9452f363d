#pragma once

#include <deque>

#include "cli/commands.hpp"

namespace lowdim::cli {

/// The files of a model's own matrices that `fit` and `info` write. None appears before `commit`.
class ModelOutputs {
public:
    /// `names` are those of the model's columns, after any steps.
    ModelOutputs(const MatrixFiles& wanted, const Model& model, const std::vector<std::string>& names,
                 const Settings& settings);

    void commit();

private:
    void write(const std::filesystem::path& path, std::string_view what, const Samples& matrix,
               const WriteOptions& options);

    const Settings& settings_;
    std::deque<MatrixWriter> writers_;
    std::vector<std::string> notes_;
};

}  // namespace lowdim::cli
