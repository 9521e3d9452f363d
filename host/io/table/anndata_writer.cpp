// AnnData's layout, as its version 0.8 and later write it. HDF5 lays the file out in a scratch file, with a hole for
// the matrix. So the rows stream into the result as they do for .npy, and it too appears whole or not at all.
#include "io/table/anndata_writer.hpp"

#include <cmath>
#include <map>

#include "core/arithmetic.hpp"
#include "core/host_matrix.hpp"
#include "core/json.hpp"
#include "core/precision.hpp"
#include "io/bytes/containers.hpp"
#include "io/bytes/spool.hpp"
#include "io/text/number.hpp"

namespace lowdim::io {
namespace {

using Texts = std::vector<std::string>;
using Type = Hdf5Writer::Type;

Type type_of(Dtype dtype) { return dtype == Dtype::f32 ? Type::f32 : Type::f64; }

/// h5py refuses text that is not UTF-8, and HDF5 ends it at a zero.
std::string as_utf8(std::string text) {
    std::ranges::replace(text, '\0', ' ');
    const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
    return is_ascii ? text : nlohmann::json::parse(json_text(text)).get<std::string>();
}

/// The rows' names, and then each other column of their tags, over all the ranks and on the first.
std::vector<Texts> gather_tags(const RowTags& tags, Index rows, Group& group) {
    const Index before = group.place(rows).before;
    const std::size_t shift = tags.first_names_rows ? 0 : 1;
    std::vector<Texts> columns(tags.names.size() + shift);
    const RowTags::Reader next = tags.open ? tags.open() : nullptr;
    for (Index i = 0; i < rows; ++i) {
        const RowTag own = next ? next() : RowTag{before + i + 1};
        if (shift > 0) columns.front().push_back(std::to_string(own.input_row - 1));
        for (std::size_t k = 0; k < own.cells.size(); ++k) columns[k + shift].push_back(as_utf8(own.cells[k]));
    }
    for (Texts& column : std::span(columns).first(group.size() > 1 ? columns.size() : 0)) {
        std::string joined;
        for (const std::string& cell : std::exchange(column, {})) joined += cell + '\0';
        joined = group.reduce(joined, [](std::string& lower, std::string_view higher) { lower += higher; });
        for (std::size_t at = 0; at < joined.size(); at += column.back().size() + 1) column.emplace_back(&joined[at]);
    }
    return columns;
}

class AnnData {
public:
    explicit AnnData(Hdf5Writer& file) : file_(file) {
        mark("/", "anndata", "0.1.0");
        for (const char* name : {"layers", "obsm", "obsp", "uns", "varm", "varp"}) add_dictionary(name);
    }

    /// The first column is the index. One of measurements stays numbers, unless it is the `label`.
    void add_frame(const std::string& path, const Texts& names, const std::vector<Texts>& columns,
                   const std::string& label = "") {
        file_.add_group(path);
        mark(path, "dataframe", "0.2.0");
        file_.set_text(path, "_index", "_index");
        add_text(path + "/_index", columns.front());
        Texts keys;
        for (std::size_t k = 0; k < names.size(); ++k) {
            std::string key = names[k].empty() || names[k] == "." ? fmt::format("column{}", k + 1) : as_utf8(names[k]);
            std::ranges::replace(key, '/', '_');
            while (key == "_index" || std::ranges::count(keys, key) > 0) key += '_';
            keys.push_back(key);
            if (names[k] == label || !add_numbers(path + "/" + key, columns[k + 1]))
                add_categories(path + "/" + key, columns[k + 1]);
        }
        file_.set_list(path, "column-order", keys);
    }

    /// The loadings and the variances, under scanpy's names.
    void add_model(const Model& model, Dtype dtype) {
        const std::string own = "uns/" + std::string(model.kind());
        add_dictionary(own);
        for (const auto& [name, shape, values] : model.contents().arrays) {
            if (name == "components" || name == "encoder") {
                const Samples turned(values.data(), values.element(), shape[1], shape[0], {1, shape[1]});
                with_dtype(dtype, [&]<Real T>(T) {
                    add_array(model.kind() == "pca" ? "varm/PCs" : "varm/loadings", type_of(dtype),
                              {shape[1], shape[0]}, copy_as<T>(turned).data());
                });
            }
            if (name.starts_with("explained_"))
                add_array(own + "/" + name.substr(name.find('_') + 1), Type::f64, shape, values.data());
        }
    }

    /// With no values, it returns where they are to lie.
    Index add_array(const std::string& path, Type type, const std::vector<Index>& shape, const void* values) {
        const Index offset = file_.add_numbers(path, type, shape, values);
        mark(path, "array", "0.2.0");
        return offset;
    }

private:
    void mark(const std::string& path, const char* encoding, const char* version) {
        file_.set_text(path, "encoding-type", encoding);
        file_.set_text(path, "encoding-version", version);
    }

    void add_dictionary(const std::string& path) {
        file_.add_group(path);
        mark(path, "dict", "0.1.0");
    }

    void add_text(const std::string& path, const Texts& values) {
        file_.add_text(path, values);
        mark(path, "string-array", "0.2.0");
    }

    /// Returns false unless each cell is empty, or a number that is written back as the same text.
    bool add_numbers(const std::string& path, const Texts& cells) {
        std::vector<double> values;
        for (const std::string& cell : cells) {
            values.push_back(cell.empty() ? NAN : Notation().number(cell).value_or(NAN));
            if (!cell.empty() && fmt::to_string(values.back()) != cell && fmt::to_string(values.back()) + ".0" != cell)
                return false;
        }
        add_array(path, Type::f64, {std::ssize(values)}, values.data());
        return true;
    }

    void add_categories(const std::string& path, const Texts& cells) {
        std::map<std::string_view, std::int32_t> code_of;
        for (const std::string& cell : cells) code_of.emplace(cell, -1);
        Texts categories;
        for (auto& [text, code] : code_of) {
            if (!text.empty()) code = static_cast<std::int32_t>(categories.size());
            if (!text.empty()) categories.emplace_back(text);
        }
        std::vector<std::int32_t> codes;
        for (const std::string& cell : cells) codes.push_back(code_of.at(cell));
        file_.add_group(path);
        mark(path, "categorical", "0.2.0");
        file_.set_false(path, "ordered");
        add_text(path + "/categories", categories);
        add_array(path + "/codes", Type::i32, {std::ssize(codes)}, codes.data());
    }

    Hdf5Writer& file_;
};

/// Returns where the matrix lies.
Index lay_out(Hdf5Writer& file, const std::vector<Texts>& tags, Index columns, Dtype dtype,
              const WriteOptions& options) {
    AnnData data(file);
    const RowTags& own = options.tags;
    data.add_frame("obs", {own.names.begin() + (own.first_names_rows ? 1 : 0), own.names.end()}, tags,
                   own.label ? own.names[*own.label] : "");

    const std::optional<Model>& model = options.scores_of;
    Texts variables = model ? options.model_columns : options.column_names;
    for (std::string& name : variables) name = as_utf8(name);
    for (Index j = std::ssize(variables); j < (model ? model->columns_after_steps() : columns); ++j)
        variables.push_back(std::to_string(model && !model->steps().kept.empty() ? model->steps().kept[j] : j));
    data.add_frame("var", {}, {variables});
    if (model) data.add_model(*model, dtype);
    return data.add_array(model ? "obsm/X_" + std::string(model->kind()) : "X", type_of(dtype),
                          {std::ssize(tags.front()), columns}, nullptr);
}

}  // namespace

std::string start_anndata(OutputFile& file, const std::string& name, Index own_rows, Index columns, Dtype dtype,
                          const WriteOptions& options) {
    Group& group = options.group != nullptr ? *options.group : Group::alone();
    const std::vector<Texts> tags = gather_tags(options.tags, own_rows, group);
    if (group.rank() > 0) return group.broadcast("");

    std::unique_ptr<Hdf5Writer> writer;
    const Descriptor scratch =
        temporary_file([&](const std::string& path) { writer = containers().create_hdf5(path, name); });
    const Index matrix_bytes = std::ssize(tags.front()) * columns * size_of(element_of(dtype));
    const Index offset = lay_out(*writer, tags, columns, dtype, options);
    writer->close();

    const auto bytes_at = [&](Index first, Index count) {
        std::string bytes(count, '\0');
        if (!scratch.read_at(first, bytes))
            fail<IoError>("cannot write {}: its scratch file in TMPDIR cannot be read", name);
        return bytes;
    };
    const Index end = lseek(scratch.number(), 0, SEEK_END);
    const Index start = matrix_bytes > 0 ? offset : end;
    for_each_piece(0, start, 1 << 20, [&](Index first, Index count) { file.write(bytes_at(first, count)); });
    return group.broadcast(bytes_at(start + matrix_bytes, end - start - matrix_bytes));
}

}  // namespace lowdim::io
