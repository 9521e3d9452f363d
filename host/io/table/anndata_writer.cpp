// AnnData's layout, as its version 0.8 and later write it. HDF5 lays the file out in a scratch file, with a hole for
// the matrix. So the rows stream into the result as they do for .npy, and it too appears whole or not at all.
#include "io/table/anndata_writer.hpp"

#include <charconv>
#include <cmath>
#include <map>

#include "core/arithmetic.hpp"
#include "core/host_matrix.hpp"
#include "core/json.hpp"
#include "core/precision.hpp"
#include "core/sparse/rows.hpp"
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

    /// The first column is the index, and the others are those of the tags.
    void add_frame(const std::string& path, const std::vector<Texts>& columns, const RowTags& tags = {}) {
        file_.add_group(path);
        mark(path, "dataframe", "0.2.0");
        file_.set_text(path, "_index", "_index");
        add_text(path + "/_index", columns.front());
        Texts keys;
        for (std::size_t k = tags.first_names_rows ? 1 : 0; k < tags.names.size(); ++k) {
            const std::string& name = tags.names[k];
            std::string key = name.empty() || name == "." ? fmt::format("column{}", k + 1) : as_utf8(name);
            std::ranges::replace(key, '/', '_');
            while (key == "_index" || std::ranges::count(keys, key) > 0) key += '_';
            keys.push_back(key);
            const CellType type = tags.types.empty() ? CellType::unknown : tags.types[k];
            add_column(fmt::format("{}/{}", path, key), columns[keys.size()],
                       type == CellType::unknown && tags.label == k ? CellType::category : type);
        }
        file_.set_list(path, "column-order", keys);
    }

    /// X as CSR. Returns where its indices and its values are to lie.
    std::array<Index, 2> add_sparse(const std::vector<Index>& starts, Index columns, Dtype dtype) {
        file_.add_group("X");
        mark("X", "csr_matrix", "0.1.0");
        file_.set_shape("X", std::ssize(starts) - 1, columns);
        file_.add_numbers("X/indptr", Type::i64, {std::ssize(starts)}, starts.data());
        return {file_.add_numbers("X/indices", Type::i32, {starts.back()}, nullptr),
                file_.add_numbers("X/data", type_of(dtype), {starts.back()}, nullptr)};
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

    /// Numbers stay numbers, unless one would not read back as the same text.
    void add_column(const std::string& path, const Texts& cells, CellType type) {
        const auto as_boolean = [](const std::string& cell) {
            return cell == "True" || cell == "False" ? std::optional<std::int8_t>(cell == "True") : std::nullopt;
        };
        const auto as_integer = [](const std::string& cell) {
            Index value = 0;
            std::from_chars(cell.data(), cell.data() + cell.size(), value);
            return std::to_string(value) == cell ? std::optional(value) : std::nullopt;
        };
        const auto as_real = [&](const std::string& cell) {
            const double value = cell.empty() ? NAN : Notation().number(cell).value_or(NAN);
            const bool is_same = cell.empty() || type == CellType::real || fmt::to_string(value) == cell ||
                                 fmt::to_string(value) + ".0" == cell;
            return is_same ? std::optional(value) : std::nullopt;
        };
        if (type == CellType::boolean && add_parsed(path, cells, Type::boolean, as_boolean)) return;
        if (type != CellType::category && type != CellType::real && add_parsed(path, cells, Type::i64, as_integer))
            return;
        if (type == CellType::category || !add_parsed(path, cells, Type::f64, as_real)) add_categories(path, cells);
    }

    /// Returns false, having done nothing, unless `parse` gives a value for each cell.
    bool add_parsed(const std::string& path, const Texts& cells, Type type, const auto& parse) {
        std::vector<typename decltype(parse(path))::value_type> values;
        for (const std::string& cell : cells) {
            const auto value = parse(cell);
            if (!value) return false;
            values.push_back(*value);
        }
        add_array(path, type, {std::ssize(values)}, values.data());
        return true;
    }

    void add_categories(const std::string& path, const Texts& cells) {
        // Clusters are numbered, and 10 comes after 9.
        const auto key_of = [](std::string_view text) {
            return std::pair(text.find_first_not_of(kDigits) == std::string_view::npos ? text.size() : SIZE_MAX, text);
        };
        std::map<std::pair<std::size_t, std::string_view>, std::int32_t> code_of;
        for (const std::string& cell : cells) code_of.emplace(key_of(cell), -1);
        Texts categories;
        for (auto& [key, code] : code_of) {
            if (key.second.empty()) continue;
            code = static_cast<std::int32_t>(categories.size());
            categories.emplace_back(key.second);
        }
        std::vector<std::int32_t> codes;
        for (const std::string& cell : cells) codes.push_back(code_of.at(key_of(cell)));
        file_.add_group(path);
        mark(path, "categorical", "0.2.0");
        file_.set_false(path, "ordered");
        add_text(path + "/categories", categories);
        add_array(path + "/codes", Type::i32, {std::ssize(codes)}, codes.data());
    }

    Hdf5Writer& file_;
};

/// All of the file but its matrix.
class Layout {
public:
    Layout(const std::string& name, const std::vector<Texts>& tags, Index columns, Dtype dtype,
           const WriteOptions& options)
        : name_(name),
          scratch_(temporary_file([&](const std::string& path) { writer_ = containers().create_hdf5(path, name); })),
          data_(*writer_) {
        data_.add_frame("obs", tags, options.tags);
        const std::optional<Model>& model = options.scores_of;
        Texts variables = model ? options.model_columns : options.column_names;
        for (std::string& variable : variables) variable = as_utf8(variable);
        for (Index j = std::ssize(variables); j < (model ? model->columns_after_steps() : columns); ++j)
            variables.push_back(std::to_string(model && !model->steps().kept.empty() ? model->steps().kept[j] : j));
        data_.add_frame("var", {variables});
        if (model) data_.add_model(*model, dtype);
    }

    AnnData& data() { return data_; }

    /// Passes on the bytes up to a hole, which it then skips. One of no size is the end.
    void copy_to_hole(const ByteSink& sink, Index offset = 0, Index size = 0) {
        if (done_ == 0) writer_->close();
        const Index end = size > 0 ? offset : lseek(scratch_.number(), 0, SEEK_END);
        for_each_piece(done_, end, 1 << 20, [&](Index first, Index count) {
            std::string bytes(count, '\0');
            if (!scratch_.read_at(first, bytes))
                fail<IoError>("cannot write {}: its scratch file in TMPDIR cannot be read", name_);
            sink(bytes);
        });
        done_ = end + size;
    }

private:
    std::string name_;
    std::unique_ptr<Hdf5Writer> writer_;
    Descriptor scratch_;
    AnnData data_;
    Index done_ = 0;
};

}  // namespace

std::string start_anndata(OutputFile& file, const std::string& name, Index own_rows, Index columns, Dtype dtype,
                          const WriteOptions& options) {
    Group& group = options.group != nullptr ? *options.group : Group::alone();
    const std::vector<Texts> tags = gather_tags(options.tags, own_rows, group);
    if (group.rank() > 0) return group.broadcast("");

    Layout layout(name, tags, columns, dtype, options);
    const Index rows = std::ssize(tags.front());
    const Index offset =
        layout.data().add_array(options.scores_of ? "obsm/X_" + std::string(options.scores_of->kind()) : "X",
                                type_of(dtype), {rows, columns}, nullptr);
    layout.copy_to_hole([&](std::string_view bytes) { file.write(bytes); }, offset,
                        rows * columns * size_of(element_of(dtype)));
    std::string ending;
    layout.copy_to_hole([&](std::string_view bytes) { ending += bytes; });
    return group.broadcast(ending);
}

void write_sparse_anndata(OutputFile& file, const std::string& name, const Samples& rows, const WriteOptions& options) {
    const auto for_each = [&](const auto& visit) {
        for_each_sparse_block(rows, thread_count(), [&](const SparseBlock& block, Index) { visit(block); });
    };
    std::vector<Index> starts{0};
    for_each([&](const SparseBlock& block) {
        for (Index i = 0; i < block.rows(); ++i)
            starts.push_back(starts.back() + block.starts[i + 1] - block.starts[i]);
    });

    const Dtype dtype = facts_of(rows).dtype;
    Layout layout(name, gather_tags(options.tags, rows.rows(), Group::alone()), rows.columns(), dtype, options);
    const std::array<Index, 2> holes = layout.data().add_sparse(starts, rows.columns(), dtype);
    const ByteSink sink = [&](std::string_view bytes) { file.write(bytes); };
    for (const bool are_values : {holes[1] < holes[0], holes[1] >= holes[0]}) {
        const Index size = are_values ? size_of(element_of(dtype)) : Index{sizeof(SparseColumn)};
        layout.copy_to_hole(sink, holes[are_values ? 1 : 0], starts.back() * size);
        for_each([&](const SparseBlock& block) {
            const auto* all = static_cast<const char*>(are_values ? block.values : block.columns);
            sink({all + block.starts.front() * size, all + block.starts.back() * size});
        });
    }
    layout.copy_to_hole(sink);
}

}  // namespace lowdim::io
