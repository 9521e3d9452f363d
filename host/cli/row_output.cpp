#include "cli/row_output.hpp"

#include "cli/methods/method.hpp"
#include "cli/outputs.hpp"

namespace lowdim::cli {

AnyMatrix copy_of(const Samples& samples, Dtype dtype) {
    AnyMatrix copy = dtype == Dtype::f32 ? AnyMatrix(Matrix<float>(samples.rows(), samples.columns()))
                                         : Matrix<double>(samples.rows(), samples.columns());
    samples.read(copy);
    return copy;
}

void RowOutputs::write(const std::filesystem::path& path, Index columns, Dtype dtype, std::vector<std::string> names,
                       const Map& map, WriteOptions options) {
    // Rows that came as a vector go as one.
    const std::vector<std::string>& own = job_.table.column_names;
    if (options.scores_of && path.extension() == ".parquet" &&
        std::ranges::any_of(own, [](auto& name) { return name.ends_with("[0]"); })) {
        for (std::size_t k = 0; k < names.size(); ++k) names[k] = fmt::format("scores[{}]", k);
    }
    options.column_names = std::move(names);
    write_blocks(path, columns, dtype, announce(path, columns, std::move(options)), map);
}

void RowOutputs::write_with_remarks(const std::filesystem::path& path, std::vector<std::string> names, const Map& map,
                                    Remarks& remarks) {
    WriteOptions options = announce(path, std::ssize(names), {});
    options.column_names = std::move(names);
    if (RowTags& tags = options.tags; path.extension() != ".h5ad") {
        tags.names.insert(tags.names.end(), remarks.names.begin(), remarks.names.end());
        if (!tags.types.empty()) tags.types.resize(tags.names.size());
        tags.open = [open = tags.open, &remarks] {
            return RowTags::Reader(
                [next = open ? open() : nullptr, &remarks, tag = RowTag()]() mutable -> const RowTag& {
                    tag = next ? next() : RowTag();
                    std::ranges::move(remarks.cells.front(), std::back_inserter(tag.cells));
                    remarks.cells.pop_front();
                    return tag;
                });
        };
    }
    write_blocks(path, std::ssize(options.column_names), Dtype::f64, options, map);
}

void RowOutputs::write_blocks(const std::filesystem::path& path, Index columns, Dtype dtype,
                              const WriteOptions& options, const Map& map) {
    const Index rows = job_.samples().rows();
    MatrixWriter& writer = writers_.emplace_back(path, rows, columns, dtype, options);
    ProgressBar bar(settings_);
    const ProgressCallback show = bar.callback();
    for (Index first = 0, count = 0; first < rows; first += count) try {
            count = std::min(block_rows(columns), rows - first);
            const auto show_overall = [&](const Progress& progress) {
                return show({"scores", first + count * progress.done / std::max<Index>(progress.total, 1), rows});
            };
            const AnyMatrix result = timed(job_.seconds.transform, [&] {
                return map(job_.samples().slice_rows(first, count), first, show_overall);
            });
            timed(job_.seconds.write, [&] { writer.append(result); });
        } catch (const RowError& error) {
            throw error.at(job_.input_number(first + error.row.value_or(0)) - 1);
        }
    timed(job_.seconds.write, [&] { writer.finish().flush(); });
}

void RowOutputs::write_scores(const Model& model, const std::vector<std::string>& column_names,
                              const std::filesystem::path& path, const ScoreStyle& style) {
    const std::optional<ZScale> scaling = model.as<ZScale>();
    if (scaling && !scaling->centred() && !style.unit_length) {
        const bool is_sparse_anndata = path.extension() == ".h5ad" && job_.samples().is_sparse();
        if (path.extension() == ".mtx" || (is_sparse_anndata && job_.group->size() == 1))
            return write_sparse(*scaling, column_names, path);
        if (is_sparse_anndata) job_.warn({"several ranks write an .h5ad file densely, but a .mtx file sparsely"});
    }
    write(path, model.n_components(), job_.samples().dtype(), score_names(model, column_names),
          [&](const Samples& block, Index, const ProgressCallback& progress) {
              AnyMatrix scores = model.transform(job_.device, block, progress);
              if (style.unit_length) scale_to_unit_length(scores);
              return scores;
          },
          {.scores_of = scaling ? std::nullopt : std::optional(model),
           .model_columns = column_names,
           .float16 = style.float16});
}

void RowOutputs::write_sparse(const ZScale& model, std::vector<std::string> names, const std::filesystem::path& path) {
    const WriteOptions options = announce(path, model.n_components(), {std::move(names)});
    timed(job_.seconds.write, [&] {
        job_.numbering_rows([&] {
            writers_.emplace_back(path, model.transform_sparse(job_.device, job_.samples()), options).finish().flush();
        });
    });
}

WriteOptions RowOutputs::announce(const std::filesystem::path& path, Index columns, WriteOptions options) {
    const Table& table = job_.table;
    if (table.column_names.empty() && !table.tags.open) options.column_names.clear();
    options.group = job_.group;
    RowTags& tags = options.tags = table.tags;
    if (columns == 0) {  // as a network with no nodes gives; empty lines would not read back as rows
        tags.rows_dropped = true;
        const auto count = [tag = RowTag{job_.rows_before}]() mutable -> const RowTag& {
            ++tag.input_row;
            return tag;
        };
        if (!tags.open) tags.open = [count] { return RowTags::Reader(count); };
    }
    notes_.push_back(
        fmt::format("wrote {} × {} to {}", job_.rows, columns, path == "-" ? "standard output" : path.string()));
    if (const auto beside = row_numbers_beside(path); beside && table.tags.rows_dropped) {
        write_row_numbers(*beside);
    } else if (beside && std::filesystem::exists(*beside)) {
        job_.warn({fmt::format("no row was left out, so {} is an earlier run's", beside->string())});
    }
    return options;
}

void RowOutputs::write_row_numbers(const std::filesystem::path& path) {
    const Index rows = job_.samples().rows();
    MatrixWriter& writer =
        writers_.emplace_back(path, rows, 0, Dtype::f64, WriteOptions{.tags = job_.table.tags, .group = job_.group});
    writer.append(MatrixView<const double>{nullptr, rows, 0});
    writer.finish().flush();
    job_.warn({fmt::format("a .npy or .mtx file cannot say which rows were kept, so {} does", path.string())});
}

// A projection draws its matrix again for each block, so blocks are as long as the memory allows.
Index RowOutputs::block_rows(Index output_columns) const {
    const Samples samples = job_.samples();
    const std::size_t most_bytes = std::size_t{samples.is_sparse() ? 64U : 512U} << 20;
    const Index row_bytes = (output_columns + (job_.table.streamed() && !samples.is_sparse() ? samples.columns() : 0)) *
                            (samples.dtype() == Dtype::f32 ? 4 : 8);
    return 1 + static_cast<Index>(std::min(job_.memory / 4, most_bytes)) / std::max<Index>(row_bytes, 8);
}

void RowOutputs::commit() {
    for (MatrixWriter& writer : writers_) timed(job_.seconds.write, [&] { writer.finish().commit(); });
    for (const std::string& note : notes_) print_note(settings_, note);
}

}  // namespace lowdim::cli
