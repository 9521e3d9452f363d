#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <bit>

#include "core/sparse/rows.hpp"
#include "io/bytes/parquet.hpp"
#include "io/table/anndata_writer.hpp"
#include "io/table/reader.hpp"
#include "io/text/number.hpp"
#include "lowdim/output.hpp"

namespace lowdim {
namespace {

Index format_of(const std::filesystem::path& path) {
    constexpr std::array kExtensions{".npy", ".csv", ".tsv", ".parquet", ".h5ad", ".mtx"};
    const auto* found = std::ranges::find(kExtensions, path == "-" ? ".csv" : path.extension());
    if (found == kExtensions.end())
        fail<InvalidArgument>("the output is '{}', but must end in .npy, .csv, .tsv, .parquet, .h5ad or .mtx",
                              path.string());
    return found - kExtensions.begin();
}

/// Version 1.0, padded so that the values start at a multiple of 64 bytes.
std::string npy_header(Index rows, Index columns, Element element) {
    constexpr int kDictionaryBytes = 128 - 10;
    const std::string dictionary =
        fmt::format("{{'descr': '{}f{}', 'fortran_order': False, 'shape': ({}, {}), }}",
                    std::endian::native == std::endian::little ? '<' : '>', size_of(element), rows, columns);
    return fmt::format("{}{:c}{:c}{:c}{:c}{:<{}}\n", io::kNpyMagic, 1, 0, kDictionaryBytes, 0, dictionary,
                       kDictionaryBytes - 1);
}

/// The count has the same width whatever it is.
std::string market_header(Index rows, Index columns, Index entries) {
    return fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {:>19}\n", rows, columns, entries);
}

/// Appends a cell and the delimiter. An apostrophe keeps a spreadsheet from running what would be a formula.
void add_text(std::string& line, std::string_view text, char delimiter) {
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    const std::optional<double> number =
        io::Notation{text.find(',') == std::string_view::npos ? '.' : ',', false}.number(text);
    const bool is_formula = start != std::string_view::npos &&
                            std::string_view("=+-@").find(text[start]) != std::string_view::npos &&
                            !(number && std::isfinite(*number));
    const bool quoted =
        text.find_first_of(",;\"\t\r\n#") != std::string_view::npos || text.starts_with(' ') || text.ends_with(' ');
    if (quoted) line += '"';
    if (is_formula) line += '\'';
    for (const char character : text) line.append(character == '"' ? 2 : 1, character);
    if (quoted) line += '"';
    line += delimiter;
}

void end_line(std::string& line) {
    if (!line.empty()) line.pop_back();
    line += '\n';
}

std::string name_of_column(const WriteOptions& options, Index column) {
    return options.column_names.empty() ? fmt::format("x{}", column + 1) : options.column_names[column];
}

std::string text_header(Index columns, const WriteOptions& options, char delimiter) {
    if (options.column_names.empty() && !options.tags.open) return "";
    std::string line;
    if (options.tags.rows_dropped) add_text(line, "input_row", delimiter);
    for (const std::string& name : options.tags.names) add_text(line, name, delimiter);
    for (Index j = 0; j < columns; ++j) add_text(line, name_of_column(options, j), delimiter);
    end_line(line);
    return line;
}

std::vector<io::ParquetColumn> parquet_columns(Index columns, Dtype dtype, const WriteOptions& options) {
    using enum io::ParquetColumn::Kind;
    const RowTags& tags = options.tags;
    std::vector<io::ParquetColumn> all;
    if (tags.rows_dropped) all.push_back({"input_row", text, CellType::integer});
    for (std::size_t k = 0; k < tags.names.size(); ++k)
        all.push_back({tags.names[k], text, tags.types.empty() ? CellType::unknown : tags.types[k]});
    for (Index j = 0; j < columns; ++j) {
        const std::string name = name_of_column(options, j);
        if (j > 0 && all.back().kind == vector && name == fmt::format("{}[{}]", all.back().name, all.back().width)) {
            ++all.back().width;
        } else if (name.ends_with("[0]")) {
            all.push_back({name.substr(0, name.size() - 3), vector, CellType::real, dtype, 1, options.float16});
        } else {
            all.push_back({name, number, CellType::real, dtype, 1, options.float16});
        }
    }
    return all;
}

/// Returns the largest magnitude.
double check_fits_float16(const Samples& rows) {
    double largest = 0;
    constexpr double kRoundsToInfinity = 65520;
    for_each_block(rows, 1 + (1 << 18) / (1 + rows.columns()), [&](const auto& block, Index first) {
        for (Index i = 0; i < block.rows; ++i) {
            for (const double value : block.row(i)) {
                largest = std::max(largest, std::abs(value));
                if (largest >= kRoundsToInfinity)
                    throw RowError(first + i,
                                   fmt::format("has a result of {:.6g}, but `float16` holds none beyond 65504", value));
            }
        }
    });
    return largest;
}

template <class T>
void write_values(OutputFile& file, std::span<const T> values) {
    file.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

}  // namespace

void check_matrix_path(const std::filesystem::path& path, const WriteOptions& options) {
    format_of(path);
    if (options.float16 && path.extension() != ".npy" && path.extension() != ".parquet")
        refuse("float16", "needs a .npy or .parquet file, but the output is '{}'", path.string());
    if (path.extension() == ".parquet") io::parquet();
}

MatrixWriter::MatrixWriter(const std::filesystem::path& path, Index rows, Index columns, Dtype dtype,
                           const WriteOptions& options)
    : MatrixWriter(path, rows, columns, dtype, options, nullptr) {}

MatrixWriter::MatrixWriter(const std::filesystem::path& path, const Samples& matrix, const WriteOptions& options)
    : MatrixWriter(path, matrix.rows(), matrix.columns(), matrix.dtype(), options, &matrix) {
    if (rows_left_ > 0) append(matrix);
}

MatrixWriter::MatrixWriter(const std::filesystem::path& path, Index rows, Index columns, Dtype dtype,
                           const WriteOptions& options, const Samples* whole)
    : file_(path),
      format_(static_cast<Format>(format_of(path))),
      rows_left_(rows),
      columns_(columns),
      dtype_(dtype),
      float16_(options.float16),
      numbers_rows_(options.tags.rows_dropped),
      next_tag_(options.tags.open ? options.tags.open() : nullptr),
      group_(options.group != nullptr && options.group->size() > 1 ? options.group : nullptr) {
    check_matrix_path(path, options);
    if (!options.column_names.empty() && std::ssize(options.column_names) != columns)
        fail<InvalidArgument>("there are {} `column_names` for {} columns", options.column_names.size(), columns);
    if (group_ != nullptr && (format_ == Format::parquet || path == "-"))
        fail<InvalidArgument>("several ranks cannot write '{}' together: give a .npy, .csv or .h5ad file",
                              path.string());
    if (format_ == Format::parquet) {
        parquet_ = io::parquet().create([this](std::string_view bytes) { file_.write(bytes); },
                                        parquet_columns(columns, dtype, options));
    }
    const Index all_rows = group_ != nullptr ? group_->place(rows).total : rows;
    if (group_ != nullptr) next_row_ = group_->place(rows).before;
    if (format_ == Format::h5ad && whole != nullptr && whole->is_sparse() && group_ == nullptr && !options.scores_of) {
        io::write_sparse_anndata(file_, path.string(), *whole, options);
        rows_left_ = 0;
        return;
    }
    if (format_ == Format::h5ad) ending_ = io::start_anndata(file_, path.string(), rows, columns, dtype, options);
    if (group_ != nullptr && group_->rank() > 0) return;
    if (format_ == Format::npy) file_.write(npy_header(all_rows, columns, float16_ ? Element::f16 : element_of(dtype)));
    if (format_ == Format::csv || format_ == Format::tsv) file_.write(text_header(columns, options, delimiter()));
    if (format_ == Format::mtx) file_.write(market_header(all_rows, columns, 0));
}

void MatrixWriter::append_entries(const Samples& block) {
    SparseRow row;
    std::string lines;
    for_each_sparse_block(as_sparse(block), thread_count(), [&](const SparseBlock& rows, Index) {
        for (Index i = 0; i < rows.rows(); ++i, lines.clear()) {
            rows.copy_row(i, row);
            for (Index at = 0; at < row.size(); ++at) {
                fmt::format_to(std::back_inserter(lines), FMT_COMPILE("{} {} "), next_row_ + 1, row.columns[at] + 1);
                lines += dtype_ == Dtype::f32 ? fmt::to_string(static_cast<float>(row.values[at]))
                                              : fmt::to_string(row.values[at]);
                lines += '\n';
            }
            file_.write(lines);
            entries_ += row.size();
            ++next_row_;
        }
    });
}

template <Real T>
void MatrixWriter::append_rows(MatrixView<const T> block) {
    std::string line;
    for (Index row = 0; row < block.rows; ++row, line.clear()) {
        if (format_ != Format::csv && format_ != Format::tsv) {
            const std::span values = block.row(row);
            float16_ ? write_values<_Float16>(file_, std::vector<_Float16>(values.begin(), values.end()))
                     : write_values(file_, values);
            continue;
        }
        if (next_tag_) {
            const RowTag& tag = next_tag_();
            if (numbers_rows_) line = fmt::format("{}{}", tag.input_row, delimiter());
            for (const std::string& cell : tag.cells) add_text(line, cell, delimiter());
        }
        // Each value in the fewest digits that read back as itself.
        for (const T value : block.row(row))
            fmt::format_to(std::back_inserter(line), FMT_COMPILE("{}{}"), value, delimiter());
        end_line(line);
        file_.write(line);
    }
}

void MatrixWriter::append_row_group(const Samples& block) {
    std::vector<std::vector<std::string>> text;
    for (Index i = 0; i < block.rows() && next_tag_; ++i) {
        const RowTag& tag = next_tag_();
        text.resize(tag.cells.size() + (numbers_rows_ ? 1 : 0));
        auto column = text.begin();
        if (numbers_rows_) (column++)->push_back(std::to_string(tag.input_row));
        for (const std::string& cell : tag.cells) (column++)->push_back(cell);
    }
    parquet_->append(text, block);
}

void MatrixWriter::append(const Samples& block) {
    if (block.memory() != Memory::host) throw InvalidArgument("the matrix is in device memory: download it first");
    if (block.dtype() != dtype_ || block.columns() != columns_ || block.rows() > rows_left_)
        fail<InvalidArgument>("a block must have the writer's precision, {} columns and at most {} rows", columns_,
                              rows_left_);
    if (float16_) largest_ = std::max(largest_, check_fits_float16(block));
    rows_left_ -= block.rows();
    if (format_ == Format::mtx) return append_entries(block);
    if (parquet_) {
        return for_each_block(block, 1 + (1 << 23) / (8 + columns_),
                              [&](const auto& rows, Index) { append_row_group(rows); });
    }
    for_each_block(block, 1 + (1 << 18) / (1 + columns_), [&](const auto& rows, Index) { append_rows(rows); });
}

OutputFile& MatrixWriter::finish() {
    if (rows_left_ > 0) fail<InvalidArgument>("{} rows are still to be appended", rows_left_);
    if (largest_ > 0 && largest_ < 0x1p-14)
        refuse<DataError>("float16", "loses the digits of values under 6.1e-05, and the largest of these is {:.2g}",
                          largest_);
    if (std::exchange(is_finished_, true)) return file_;
    if (parquet_) parquet_->close();
    Group& group = group_ != nullptr ? *group_ : Group::alone();
    if (group.rank() + 1 == group.size()) file_.write(ending_);
    if (format_ == Format::mtx) {
        const std::string header =
            market_header(std::ranges::max(group.gather(next_row_)), columns_, group.place(entries_).total);
        if (group.rank() == 0) file_.overwrite(0, header);
    }
    if (group_ != nullptr) file_.join(group);
    return file_;
}

void write_matrix(const std::filesystem::path& path, const Samples& matrix, const WriteOptions& options) {
    (options.group != nullptr ? *options.group : Group::alone()).together([&] {
        MatrixWriter(path, matrix, options).finish().commit();
    });
}

}  // namespace lowdim
