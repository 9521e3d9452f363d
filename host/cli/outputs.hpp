#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cli/commands.hpp"

namespace lowdim::cli {

/// Checks a command's outputs before its work starts, so that none is lost to a mistyped path.
class Outputs {
public:
    explicit Outputs(std::vector<std::filesystem::path> inputs) : taken_(std::move(inputs)) {}

    /// Checks that an output, if there is one, can be written, and is no input and no other output.
    void add(const std::optional<std::filesystem::path>& path);

    /// And it replaces no file but a model.
    void add_model(const std::optional<std::filesystem::path>& path);

    /// And it is named as a web page.
    void add_page(const std::optional<std::filesystem::path>& path);

    /// And its extension names a format, or it is "-".
    void add_matrix(const std::optional<std::filesystem::path>& path);

    /// And so can the list of kept rows that it may need.
    void add_rows(const std::optional<std::filesystem::path>& path);

    /// And its format suits the style.
    void add_scores(const std::optional<std::filesystem::path>& path, const ScoreStyle& style);

private:
    std::vector<std::filesystem::path> taken_;
    bool takes_stdout_ = false;
};

/// Where the numbers of the kept rows go, for a format that has no room for them.
std::optional<std::filesystem::path> row_numbers_beside(std::filesystem::path output);

}  // namespace lowdim::cli
