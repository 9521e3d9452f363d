// The folders that 10x Genomics' Cell Ranger writes: matrix.mtx, of genes × cells, barcodes.tsv, and genes.tsv (version
// 2) or features.tsv (version 3). Each may be gzipped, and their names may share a prefix.
#include "io/labelled/entry_lines.hpp"
#include "io/labelled/matrix_file.hpp"

namespace lowdim::io {
namespace {

namespace fs = std::filesystem;

/// The prefix of a matrix file's name.
std::optional<std::string> prefix_of(const fs::path& path) {
    const std::string name = path.filename().string();
    for (const std::string_view end : {"matrix.mtx", "matrix.mtx.gz"}) {
        if (name.ends_with(end) && !name.starts_with("._")) return name.substr(0, name.size() - end.size());
    }
    return std::nullopt;
}

std::optional<fs::path> beside(const fs::path& matrix, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        for (const char* end : {".tsv", ".tsv.gz"}) {
            fs::path path = matrix.parent_path() / (prefix_of(matrix).value_or("") + name + end);
            if (std::error_code ignored; fs::exists(path, ignored)) return path;
        }
    }
    return std::nullopt;
}

/// The first three cells of each line, as far as there are any. It stops soon after the `expected` lines.
std::array<std::vector<std::string>, 3> read_list(const fs::path& path, Index expected) {
    std::array<std::vector<std::string>, 3> columns;
    InputFile file(path);
    const char line_end = line_end_in(file.peek(1 << 12));
    LineBlocks blocks(file, 1 << 18, line_end);
    Index lines = 0;
    for (std::string text; std::ssize(columns[0]) <= expected && blocks.read(text);) {
        for (std::string_view rest = without_byte_order_mark(text); !rest.empty(); ++lines) {
            std::string_view line = take_line(rest, line_end);
            line = line.substr(0, line.find_last_not_of("\r\t ") + 1);
            for (std::size_t k = 0; k < columns.size() && !line.empty(); ++k) {
                const std::string_view cell = line.substr(0, line.find('\t'));
                const bool is_quoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
                columns[k].emplace_back(is_quoted ? cell.substr(1, cell.size() - 2) : cell);
                line.remove_prefix(std::min(cell.size() + 1, line.size()));
            }
        }
        check_idle(file, lines, std::ssize(columns[0]));
    }
    return columns;
}

struct Lists {
    Lists(const fs::path& features, const fs::path& barcodes, Index gene_count, Index cell_count)
        : cells(std::move(read_list(barcodes, cell_count)[0])) {
        auto [ids, symbols, types] = read_list(features, gene_count);
        if (types.size() == ids.size()) kinds = std::move(types);
        genes = std::move(symbols.size() == ids.size() ? symbols : ids);
        fit = std::ssize(genes) == gene_count && std::ssize(cells) == cell_count;
    }

    bool fit;
    std::vector<std::string> genes;
    std::vector<std::string> kinds;
    std::vector<std::string> cells;
};

fs::path find_matrix(const fs::path& folder, const ReadOptions& options) {
    std::vector<fs::path> matrices;
    std::vector<std::string> inner;  // folders that hold one, as version 2 has for each genome
    std::error_code problem;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, problem)) {
        if (prefix_of(entry.path())) matrices.push_back(entry.path());
        std::error_code ignored;
        if (fs::exists(entry.path() / "matrix.mtx", ignored) || fs::exists(entry.path() / "matrix.mtx.gz", ignored))
            inner.push_back(entry.path().filename());
    }
    if (problem) fail<IoError>("cannot read {}: {}", folder.string(), problem.message());
    std::ranges::sort(matrices);
    std::ranges::sort(inner);
    if (matrices.empty() && options.genome && std::ranges::count(inner, *options.genome) > 0)
        return find_matrix(folder / *options.genome, {});
    if (matrices.empty() && !inner.empty())
        fail<DataError>("{}: the matrix is in a folder within it; give one of {}", folder.string(),
                        list_first("the folder", inner.size(), [&](std::size_t i) { return in_quotes(inner[i]); }));
    if (matrices.empty())
        fail<IoError>("cannot read {}: it is a directory, and has no matrix.mtx as one from Cell Ranger would",
                      folder.string());
    if (options.genome)
        refuse("genome", "is given, but {} has one matrix, and no folder for each genome", folder.string());
    if (prefix_of(matrices.front()) != prefix_of(matrices.back()))
        fail<DataError>("{}: it holds several matrices; give the files that you mean, and `transpose`",
                        folder.string());
    return matrices.front();
}

}  // namespace

void keep_features(MatrixFile& file, const std::vector<std::string>& kinds, std::string_view wanted) {
    std::vector<SparseColumn> places;
    std::vector<std::string> genes;
    for (std::size_t j = 0; j < kinds.size(); ++j) {
        places.push_back(kinds[j] == wanted ? static_cast<SparseColumn>(genes.size()) : -1);
        if (places.back() >= 0) genes.push_back(file.column_names[j]);
    }
    if (genes.empty() || genes.size() == places.size()) return;
    file.notes.push_back(fmt::format("left out as not {}: {}", in_quotes(wanted),
                                     counted(std::ssize(places) - std::ssize(genes), "feature")));
    file.rows = with_columns(file.rows, std::move(places), std::ssize(genes));
    file.column_names = std::move(genes);
}

bool add_10x_names(MatrixFile& file, const fs::path& matrix) {
    const auto features = beside(matrix, {"features", "genes"});
    const auto barcodes = beside(matrix, {"barcodes"});
    if (!prefix_of(matrix) || !features || !barcodes) return false;
    Lists lists(*features, *barcodes, file.rows.rows(), file.rows.columns());
    if (!lists.fit) return false;
    file.row_names = {"gene", std::move(lists.genes)};
    file.column_names = std::move(lists.cells);
    return true;
}

MatrixFile read_10x_folder(const fs::path& folder, const ReadOptions& options) {
    const fs::path matrix = find_matrix(folder, options);
    const auto features = beside(matrix, {"features", "genes"});
    const auto barcodes = beside(matrix, {"barcodes"});
    if (!features || !barcodes)
        fail<DataError>("{}: it has no {}; to read the counts alone, give {} and `transpose`", folder.string(),
                        features ? "barcodes.tsv" : "features.tsv or genes.tsv", matrix.string());
    InputFile input(matrix);
    if (!is_matrix_market(input)) throw input.error("it does not start with %%MatrixMarket");
    MatrixFile file = read_matrix_market(input, options, true);
    Lists lists(*features, *barcodes, file.rows.columns(), file.rows.rows());
    if (!lists.fit)
        throw input.error("it has {} genes and {} cells, but {} and {} do not list so many, one in each line",
                          file.rows.columns(), file.rows.rows(), features->filename().string(),
                          barcodes->filename().string());
    file.name = folder.string();
    file.row_names = {"cell", std::move(lists.cells)};
    file.column_names = std::move(lists.genes);
    keep_features(file, lists.kinds, kGeneExpression);
    return file;
}

}  // namespace lowdim::io
