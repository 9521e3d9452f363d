#include "cli/outputs.hpp"

#include <strings.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "cli/console.hpp"
#include "core/wording.hpp"
#include "lowdim/model_file.hpp"

namespace lowdim::cli {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(link_target(path), ignored), ignored);
}

}  // namespace

void Outputs::add(const std::optional<fs::path>& path) {
    if (!path) return;
    const auto cannot_write = [&](int reason) {
        return IoError(fmt::format("cannot write {}: {}", path->string(), std::strerror(reason)));
    };
    if (access((link_target(*path).parent_path() / ".").c_str(), W_OK) != 0) throw cannot_write(errno);
    if (fs::is_directory(*path)) throw cannot_write(EISDIR);
    if (fs::is_other(*path)) fail<IoError>("cannot write {}: it is not a regular file", path->string());
    for (const fs::path& other : taken_) {
        const bool is_its_matrix =
            path->string().ends_with("matrix.mtx") && resolved(other / path->filename()) == resolved(*path);
        if (resolved(other == "-" ? "/dev/stdin" : other) != resolved(*path) && !is_its_matrix) continue;
        fail<InvalidArgument>("the output {} is also an input or another output, and would replace it", path->string());
    }
    taken_.push_back(*path);
}

void Outputs::add_model(const std::optional<fs::path>& path) {
    if (path == "-") refuse("model", "is '-', but must be a file");
    add(path);
    if (path && fs::exists(*path) && !fs::is_empty(*path) && !is_model_file(*path))
        refuse("model", "is {}, which is no lowdim model, and would be replaced; give another name, or remove the file",
               path->string());
}

void Outputs::add_page(const std::optional<fs::path>& path) {
    const auto ends_in = [&](const char* extension) {
        return strcasecmp(link_target(*path).extension().c_str(), extension) == 0;
    };
    if (path && !ends_in(".html") && !ends_in(".htm"))
        refuse("report", "is {}, but must be the name of the page to write, and end in .html", path->string());
    add(path);
}

void Outputs::add_matrix(const std::optional<fs::path>& path) {
    if (path) check_matrix_path(*path);
    if (path != "-") return add(path);
    if (std::exchange(takes_stdout_, true)) throw InvalidArgument("only one output can be '-', standard output");
    leave_stdout_to_a_file();
}

void Outputs::add_rows(const std::optional<fs::path>& path) {
    add_matrix(path);
    if (path) add(row_numbers_beside(*path));
}

void Outputs::add_scores(const std::optional<fs::path>& path, const ScoreStyle& style) {
    add_rows(path);
    if (path && style.float16) check_matrix_path(*path, {.float16 = true});
}

std::optional<fs::path> row_numbers_beside(fs::path output) {
    if (output.extension() != ".npy" && output.extension() != ".mtx") return std::nullopt;
    return output.replace_extension(".rows.csv");
}

}  // namespace lowdim::cli
