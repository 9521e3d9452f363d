#include "io/table/open_files.hpp"

#include "io/table/reader.hpp"

namespace lowdim::io {
namespace {

void check_paths(const std::vector<std::filesystem::path>& paths, const Group& group) {
    if (paths.empty()) throw InvalidArgument("there is no file to read");
    if (std::ranges::count(paths, "-") > 1) throw InvalidArgument("standard input, '-', can be read only once");
    for (const auto& path : paths) {
        if (group.size() > 1 && (path == "-" || std::filesystem::is_other(path)))
            fail<InvalidArgument>("every rank must be able to open the files, but '{}' is a stream", path.string());
    }
}

OpenFile open_file(const std::filesystem::path& path, const ReadOptions& options, std::vector<std::string>& notes) {
    const auto refuse_if = [&](bool is_given, std::string_view option, std::string_view formats) {
        if (is_given) refuse(option, "is given, but {} is not {}", path.string(), formats);
    };
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
        refuse_if(options.layer.has_value(), "layer", "an .h5ad or .npz file");
        return read_10x_folder(path, options);
    }
    InputFile file = as_sheet(InputFile(path), options, notes);
    refuse_if(options.sheet && !file.is_sheet(), "sheet", "an .xlsx file");
    if (is_hdf5(file)) return read_hdf5(file, options);
    refuse_if(options.genome.has_value(), "genome", "Cell Ranger's");
    if (is_npz(file)) return open_npz(file, options, notes);
    refuse_if(options.layer.has_value(), "layer", "an .h5ad or .npz file");
    if (!is_matrix_market(file)) return file;
    MatrixFile matrix = read_matrix_market(file, options, false);
    if (add_10x_names(matrix, path) && !options.transpose)
        matrix.warnings.push_back(
            fmt::format("the rows of {} are genes; for cells, give its folder, or `transpose`", matrix.name));
    return matrix;
}

}  // namespace

std::vector<OpenFile> open_files(const std::vector<std::filesystem::path>& paths, const ReadOptions& options,
                                 const Group& group, std::vector<std::string>& notes) {
    check_paths(paths, group);
    ReadOptions each = options;  // what one file holds until all are joined
    if (each.memory) *each.memory /= paths.size();
    std::vector<OpenFile> files;
    for (const auto& path : paths) files.push_back(open_file(path, each, notes));

    std::vector<InputFile*> indexed;
    for (OpenFile& file : files) {
        auto* input = std::get_if<InputFile>(&file);
        if (input != nullptr && !input->is_sheet() && !options.delimiter && !options.header && is_svmlight(*input))
            indexed.push_back(input);
    }
    if (indexed.empty()) return files;
    std::vector<MatrixFile> matrices = read_svmlight(indexed, each);
    for (std::size_t next = 0; OpenFile & file : files) {
        if (next < indexed.size() && std::get_if<InputFile>(&file) == indexed[next]) file = std::move(matrices[next++]);
    }
    return files;
}

}  // namespace lowdim::io
