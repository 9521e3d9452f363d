// The layouts of AnnData (.h5ad), from before its version 0.7 and after, and of Cell Ranger's .h5, versions 2 and 3.
#include "io/bytes/containers.hpp"
#include "io/labelled/entry_lines.hpp"
#include "io/labelled/matrix_file.hpp"
#include "io/sparse/compressed.hpp"
#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

using Kind = Hdf5File::Kind;
using Strings = std::vector<std::string>;

std::string listed(std::string_view noun, const Strings& names) {
    return list_first(noun, names.size(), [&](std::size_t i) { return in_quotes(names[i]); });
}

/// The arrays of a file, in the forms that both layouts need.
class Source {
public:
    Source(const std::string& path, const ReadOptions& given)
        : name(path), options(given), file(containers().open_hdf5(path)) {}

    bool has(const std::string& path) const { return file->kind(path) != Kind::absent; }

    std::shared_ptr<const Hdf5Array> array(const std::string& path, const std::string& field = "") const {
        if (file->kind(path) != Kind::array) fail<DataError>("{}: it has no array {}", name, in_quotes(path));
        return file->array(path, field);
    }

    /// A vector, or a matrix's values in C order, which are to be read in whole rows.
    StoredVector numbers(const std::string& path, const std::string& field = "", std::size_t axes = 1) const {
        const auto own = array(path, field);
        const StoredType* type = find_stored_type(own->type);
        if (type == nullptr || own->shape.size() != axes)
            fail<DataError>("{}: {} is not a {} of real numbers", name, in_quotes(path),
                            axes == 1 ? "vector" : "matrix");
        const Index width = axes == 1 ? 1 : own->shape[1];
        return {type, false, own->shape[0] * width, [own, width](Index first, std::span<char> bytes, int threads) {
                    own->read(first / width, bytes, threads);
                }};
    }

    /// A vector of anything, as text. NaN is empty.
    RowColumn column(const std::string& path, const std::string& field = "") const {
        if (const auto own = array(path, field); own->type == "S") return {path, own->text(), CellType::category};
        const StoredVector stored = numbers(path, field);
        const std::string_view type = stored.type->name;
        RowColumn found{path,
                        {},
                        type == "b1"                ? CellType::boolean
                        : stored.type->is_integer() ? CellType::integer
                                                    : CellType::real};
        const std::shared_ptr<const char> bytes = stored.fetch(0, stored.size, 1);
        for (Index i = 0; i < stored.size; ++i) {
            double value = 0;
            stored.load(bytes.get(), i, {&value, 1});
            found.cells.push_back(std::isnan(value) ? ""
                                  : type == "b1"    ? (value != 0 ? "True" : "False")
                                  : type == "f4"    ? fmt::to_string(static_cast<float>(value))
                                                    : stored.type->spell(bytes.get() + i * stored.type->size, false));
        }
        return found;
    }

    RowColumn with_count(RowColumn column, Index count) const {
        if (std::ssize(column.cells) != count)
            fail<DataError>("{}: {} has {} entries, but the matrix has {}", name, in_quotes(column.name),
                            column.cells.size(), count);
        return column;
    }

    Samples compressed(const std::string& group, SparseFormat format, Index rows, Index columns) const {
        return rows_of({name, format, rows, columns, numbers(group + "/indptr"), numbers(group + "/indices"),
                        numbers(group + "/data")},
                       options.dtype, Budget(options));
    }

    std::string name;
    const ReadOptions& options;
    std::unique_ptr<Hdf5File> file;
};

/// AnnData's `obs` or `var`: a group of columns, or in the old layout an array of records.
class Frame {
public:
    Frame(const Source& source, std::string path) : source_(source), path_(std::move(path)) {
        is_records_ = source.file->kind(path_) == Kind::array;
        columns = is_records_ ? source.array(path_)->fields : source.file->members(path_);
        const Strings named = source.file->attribute(path_, "_index");
        if (!columns.empty()) index = !named.empty() ? named.front() : is_records_ ? columns.front() : "_index";
        if (std::erase(columns, index) == 0) index.clear();
        std::erase(columns, "__categories");
    }

    RowColumn column(const std::string& name, Index count) const {
        RowColumn found = source_.with_count(read(name, path_ + "/" + name), count);
        found.name = name;
        return found;
    }

    /// The column that a user means, if any. Case matters only where it tells two apart.
    std::optional<std::string> find(const std::string& wanted) const {
        if (std::ranges::count(columns, wanted) > 0) return wanted;
        const auto matches = [&](const std::string& name) { return same_name(name, wanted); };
        return std::ranges::count_if(columns, matches) == 1 ? std::optional(*std::ranges::find_if(columns, matches))
                                                            : std::nullopt;
    }

    std::string index;  ///< empty if it has none
    Strings columns;

private:
    RowColumn read(const std::string& name, const std::string& path) const {
        if (is_records_) return decoded(path_, name, "uns/" + name + "_categories");
        if (source_.file->kind(path) != Kind::group) return decoded(path, "", path_ + "/__categories/" + name);
        if (source_.has(path + "/codes")) return decoded(path + "/codes", "", path + "/categories");
        return nullable(path);
    }

    RowColumn nullable(const std::string& path) const {
        if (source_.file->kind(path) != Kind::group) return source_.column(path);
        RowColumn values = source_.column(path + "/values");
        const Strings mask = source_.with_count(source_.column(path + "/mask"), std::ssize(values.cells)).cells;
        for (std::size_t i = 0; i < mask.size(); ++i) {
            if (mask[i] == "True") values.cells[i].clear();
        }
        return values;
    }

    /// The categories that a vector's codes stand for, if there are any, and else the vector. Code −1 is none.
    RowColumn decoded(const std::string& path, const std::string& field, const std::string& categories) const {
        if (!source_.has(categories)) return source_.column(path, field);
        const Strings names = nullable(categories).cells;
        RowColumn values{path, {}, CellType::category};
        for (const Index code : source_.numbers(path, field).whole(source_.name)) {
            if (code >= std::ssize(names))
                fail<DataError>("{}: {} has the code {}, but only {} categories", source_.name, in_quotes(path), code,
                                names.size());
            values.cells.push_back(code < 0 ? "" : names[code]);
        }
        return values;
    }

    const Source& source_;
    std::string path_;
    bool is_records_;
};

struct Layer {
    std::string name;  ///< as `layer` gives it
    std::string matrix;
    std::string columns;  ///< their frame
};

Layer choose_layer(const Source& source) {
    std::vector<Layer> layers{{"X", "X", "var"}};
    for (const std::string& name : source.file->members("layers")) layers.push_back({name, "layers/" + name, "var"});
    layers.insert(layers.end(), {{"raw", "raw/X", "raw/var"}, {"raw", "raw.X", "raw.var"}});
    for (const std::string& name : source.file->members("obsm")) layers.push_back({name, "obsm/" + name, ""});
    std::erase_if(layers, [&](const Layer& layer) { return !source.has(layer.matrix); });

    const std::string wanted = source.options.layer.value_or("X");
    Strings names;
    for (const Layer& layer : layers) {
        if (layer.name == wanted || layer.matrix == wanted) return layer;
        names.push_back(layer.name);
    }
    if (names.empty())
        fail<DataError>(
            "{}: it has no X, and no layer that `layer` could name, so it holds only annotations; save it again "
            "with its matrix",
            source.name);
    if (source.options.layer)
        refuse("layer", "is {}, but {} has only the {}", in_quotes(wanted), source.name, listed("layer", names));
    fail<DataError>("{}: it has no X; choose among its {} with `layer`", source.name, listed("layer", names));
}

Samples dense_rows(const Source& source, const std::string& path) {
    const StoredVector stored = source.numbers(path, "", 2);
    const std::vector<Index> shape = source.array(path)->shape;
    check_sparse_shape(source.name, shape[0], shape[1], stored.size);
    const SparseFacts facts{shape[0], shape[1], stored.size, source.options.dtype.value_or(stored.type->dtype()),
                            Keeping::streamed};
    const Index length = 1 + Budget(source.options).entries_for(0) / facts.columns;
    return sparse_samples(facts, [=](Index first, Index most, int threads) {
        const Index count = std::min(most, length);
        const std::shared_ptr<const char> bytes = stored.fetch(first * facts.columns, count * facts.columns, threads);
        return build_block(count, facts.dtype, count * facts.columns, threads, [&](Index i, SparseRow& row) {
            row.values.resize(facts.columns);
            stored.load(bytes.get(), i * facts.columns, row.values);
            row.drop_zeros();
        });
    });
}

void read_layer(const Source& source, const std::string& path, MatrixFile& matrix) {
    matrix.is_dense = matrix.in_place = source.file->kind(path) == Kind::array;
    if (matrix.is_dense) {
        matrix.rows = dense_rows(source, path);
        return;
    }
    const auto either = [&](const char* name, const char* old_name) {
        const Strings values = source.file->attribute(path, name);
        return values.empty() ? source.file->attribute(path, old_name) : values;
    };
    const Strings encoding = either("encoding-type", "h5sparse_format");
    const Strings shape = either("shape", "h5sparse_shape");
    const std::string format = encoding.empty() ? "" : encoding.front().substr(0, 3);
    if ((format != "csr" && format != "csc") || shape.size() != 2)
        fail<DataError>("{}: {} is neither an array nor a CSR or CSC matrix with a shape", source.name,
                        in_quotes(path));
    matrix.in_place = format == "csr";
    matrix.rows = source.compressed(path, format == "csr" ? SparseFormat::csr : SparseFormat::csc,
                                    whole_number(shape[0]).value_or(0), whole_number(shape[1]).value_or(0));
}

MatrixFile read_anndata(const Source& source) {
    const Layer layer = choose_layer(source);
    MatrixFile matrix{.name = source.name, .rows = {}};
    read_layer(source, layer.matrix, matrix);
    if (!layer.columns.empty()) {
        if (const Frame var(source, layer.columns); !var.index.empty())
            matrix.column_names = var.column(var.index, matrix.rows.columns()).cells;
    }

    const Frame obs(source, "obs");
    if (!obs.index.empty()) matrix.row_names = {"cell", obs.column(obs.index, matrix.rows.rows()).cells};
    matrix.all_row_columns = obs.columns;
    Strings wanted = source.options.carry;
    if (source.options.label) wanted.insert(wanted.begin(), *source.options.label);
    for (const std::string& given : wanted) {
        const std::optional<std::string> name = obs.find(given);
        if (name && std::ranges::count(matrix.row_columns, *name, &RowColumn::name) == 0)
            matrix.row_columns.push_back(obs.column(*name, matrix.rows.rows()));
    }
    return matrix;
}

/// Version 2 has a group for each genome, and version 3 one group, which lists each feature's.
std::string choose_group(const Source& source, const Strings& groups) {
    const std::optional<std::string>& genome = source.options.genome;
    if (source.has("matrix/features")) return "matrix";
    if (genome ? std::ranges::count(groups, *genome) > 0 : groups.size() == 1) return genome.value_or(groups.front());
    if (genome)
        refuse("genome", "is {}, but {} has only the {}", in_quotes(*genome), source.name, listed("genome", groups));
    fail<DataError>("{}: it holds the {}; choose one with `genome`", source.name, listed("genome", groups));
}

MatrixFile read_cell_ranger(const Source& source, const std::string& group) {
    const StoredVector extents = source.numbers(group + "/shape");
    if (extents.size != 2) fail<DataError>("{}: its shape has {} numbers, but must have 2", source.name, extents.size);
    const std::vector<Index> shape = extents.whole(source.name);
    // Its CSC of genes × cells is the CSR of cells × genes.
    MatrixFile matrix{
        .name = source.name, .rows = source.compressed(group, SparseFormat::csr, shape[1], shape[0]), .in_place = true};
    const auto list = [&](const std::string& name, Index count) {
        const std::string path = group + "/" + name;
        return source.has(path) ? source.with_count(source.column(path), count).cells : Strings();
    };
    matrix.row_names = {"cell", list("barcodes", shape[1])};
    matrix.column_names = list(source.has(group + "/features") ? "features/name" : "gene_names", shape[0]);
    if (matrix.column_names.empty()) return matrix;

    if (const Strings genomes = list("features/genome", shape[0]); source.options.genome && !genomes.empty()) {
        if (std::ranges::count(genomes, *source.options.genome) == 0)
            refuse("genome", "is {}, but no feature of {} has it; the first has {}", in_quotes(*source.options.genome),
                   source.name, in_quotes(genomes.front()));
        keep_features(matrix, genomes, *source.options.genome);
    } else {
        keep_features(matrix, list("features/feature_type", shape[0]), kGeneExpression);
    }
    return matrix;
}

}  // namespace

bool is_hdf5(InputFile& file) { return file.peek(4) == "\x89HDF"; }

MatrixFile read_hdf5(InputFile& file, const ReadOptions& options) {
    if (!file.seekable())
        throw file.error("an HDF5 file cannot be read from a pipe or a compressed file; give the file itself");
    const Source source(file.name(), options);
    Strings groups = source.file->members("/");
    std::erase_if(groups, [&](const std::string& group) {
        return !source.has(group + "/barcodes") || !source.has(group + "/indptr");
    });
    if (!groups.empty()) {
        if (options.layer) refuse("layer", "is given, but {} is Cell Ranger's, and has no layers", source.name);
        return read_cell_ranger(source, choose_group(source, groups));
    }
    if (options.genome) refuse("genome", "is given, but {} is not Cell Ranger's", source.name);
    if (source.has("X") || source.has("obs") || source.has("layers")) return read_anndata(source);
    throw file.error(
        "the file is HDF5, but neither AnnData nor Cell Ranger's; read its matrix with h5py, and write it with "
        "numpy.save");
}

}  // namespace lowdim::io
