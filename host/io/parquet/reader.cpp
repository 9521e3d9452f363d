#include <arrow/io/file.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>

#include <cmath>
#include <map>

#include "io/parquet/arrow.hpp"

namespace lowdim::io {
namespace {

bool holds_numbers(const arrow::DataType& type) { return arrow::is_numeric(type.id()) || arrow::is_decimal(type.id()); }

/// Calls `visit` with the array as the kind of list that it is. Returns false if it is none.
bool with_list(const arrow::Array& array, const auto& visit) {
    const arrow::Type::type id = array.type_id();
    if (id == arrow::Type::LIST) visit(static_cast<const arrow::ListArray&>(array));
    if (id == arrow::Type::LARGE_LIST) visit(static_cast<const arrow::LargeListArray&>(array));
    if (id == arrow::Type::FIXED_SIZE_LIST) visit(static_cast<const arrow::FixedSizeListArray&>(array));
    return id == arrow::Type::LIST || id == arrow::Type::LARGE_LIST || id == arrow::Type::FIXED_SIZE_LIST;
}

/// The length that most of the lists have, or 0.
Index usual_length(const auto& lists) {
    std::map<Index, Index> counts;
    for (Index i = 0; i < lists.length(); ++i) {
        if (lists.IsValid(i)) ++counts[lists.value_length(i)];
    }
    for (const auto& [length, count] : counts) {
        if (counts.size() == 1 || 2 * count > lists.length()) return length;
    }
    return 0;
}

ParquetColumn describe(const std::string& name, const arrow::Array& first_rows) {
    using enum ParquetColumn::Kind;
    ParquetColumn column{name, other};
    const auto take_numbers_of = [&](const arrow::DataType& type, ParquetColumn::Kind kind) {
        const bool is_whole = arrow::is_integer(type.id());
        column.kind = holds_numbers(type) && column.width > 0 ? kind : other;
        column.dtype =
            !arrow::is_decimal(type.id()) && type.bit_width() <= (is_whole ? 16 : 32) ? Dtype::f32 : Dtype::f64;
        if (!arrow::is_decimal(type.id()) && type.id() != arrow::Type::UINT64)
            column.type = is_whole ? CellType::integer : CellType::real;
    };
    const bool is_list = with_list(first_rows, [&](const auto& lists) {
        column.width = usual_length(lists);
        take_numbers_of(*lists.value_type(), vector);
    });
    if (holds_numbers(*first_rows.type())) {
        take_numbers_of(*first_rows.type(), number);
    } else if (!is_list && !arrow::is_nested(first_rows.type_id()) &&
               arrow::compute::Cast(first_rows, arrow::large_utf8()).ok()) {
        column.kind = text;
        if (first_rows.type_id() == arrow::Type::BOOL) column.type = CellType::boolean;
    }
    return column;
}

class ArrowFile final : public ParquetFile {
public:
    explicit ArrowFile(const std::filesystem::path& path)
        : name_(path), check_{name_ + ": the Parquet file is truncated or damaged"} {
        ::parquet::ReaderProperties streamed;
        streamed.enable_buffered_stream();
        streamed.set_page_checksum_verification(true);
        ::parquet::ArrowReaderProperties batches;
        batches.set_pre_buffer(false);
        ::parquet::arrow::FileReaderBuilder builder;
        check_(builder.Open(check_(arrow::io::ReadableFile::Open(name_)), streamed));
        const auto metadata = builder.raw_reader()->metadata();
        rows = metadata->num_rows();
        if (const auto& notes = metadata->key_value_metadata()) pandas_metadata = notes->Get("pandas").ValueOr("");
        batches.set_batch_size(batch_rows(*metadata));
        file_ = check_(builder.properties(batches)->Build());
        batches_ = check_(file_->GetRecordBatchReader());
        load();
        if (!batch_) fail<DataError>("{}: the data is empty: the Parquet file has no rows", name_);
        for (int j = 0; j < batch_->num_columns(); ++j)
            columns.push_back(describe(batch_->column_name(j), *batch_->column(j)));
        ranges_.resize(columns.size());
    }

    Index next() override {
        if (std::exchange(has_started_, true)) {
            rows_before_ += batch_->num_rows();
            load();
        }
        if (!batch_) finish();
        return batch_ ? batch_->num_rows() : 0;
    }

    void read_numbers(std::size_t column, MatrixView<double> out) override {
        const ArrowArray& array = batch_->columns()[column];
        const auto copy = [&](const ArrowArray& values, const auto& start_of) {
            note_range(column, *values);
            const auto numbers =
                cast<arrow::DoubleArray>(*values, column, arrow::compute::CastOptions::Unsafe(arrow::float64()));
            const bool has_nulls = numbers->null_count() > 0;
            for (Index i = 0; i < out.rows; ++i) {
                if (has_nulls || array->IsNull(i)) std::ranges::fill(out.row(i), NAN);
                const Index start = array->IsNull(i) ? -1 : start_of(i);
                for (Index j = 0; j < out.columns && start >= 0; ++j) {
                    if (!has_nulls || numbers->IsValid(start + j)) out(i, j) = numbers->Value(start + j);
                }
            }
        };
        const bool is_list = with_list(*array, [&](const auto& lists) {
            copy(lists.values(), [&](Index i) -> Index {
                if (lists.value_length(i) == out.columns) return lists.value_offset(i);
                fail<DataError>(
                    "{}: row {} has {} in the list {}, but the others have {}; if it is no vector, give it to `drop`",
                    name_, rows_before_ + i + 1, counted(lists.value_length(i), "value"),
                    in_quotes(columns[column].name), out.columns);
            });
        });
        if (!is_list) copy(array, [](Index i) { return i; });
    }

    std::vector<std::string> read_text(std::size_t column) override {
        const auto text = cast<arrow::LargeStringArray>(*batch_->columns()[column], column,
                                                        arrow::compute::CastOptions::Safe(arrow::large_utf8()));
        std::vector<std::string> cells;
        for (Index i = 0; i < text->length(); ++i) cells.emplace_back(text->IsNull(i) ? "" : text->GetView(i));
        return cells;
    }

private:
    struct Range {
        long double low = HUGE_VALL;
        long double high = -HUGE_VALL;
    };

    /// Enough for about half a million values, by those of the first group of rows.
    static Index batch_rows(const ::parquet::FileMetaData& metadata) {
        double values = 1;
        const auto group = metadata.num_row_groups() > 0 ? metadata.RowGroup(0) : nullptr;
        for (int j = 0; group && group->num_rows() > 0 && j < group->num_columns(); ++j)
            values += static_cast<double>(group->ColumnChunk(j)->num_values()) / static_cast<double>(group->num_rows());
        return std::llround(std::clamp((1 << 19) / values, 16.0, 65536.0));
    }

    void load() {
        check_(batches_->ReadNext(&batch_));
        if (batch_) check_(batch_->ValidateFull());
    }

    template <class Typed>
    std::shared_ptr<Typed> cast(const arrow::Array& array, std::size_t column,
                                const arrow::compute::CastOptions& options) const {
        const ArrowCheck<DataError> check{
            fmt::format("{}: cannot read the column {}", name_, in_quotes(columns[column].name))};
        return std::static_pointer_cast<Typed>(check(arrow::compute::Cast(array, options.to_type, options)));
    }

    void note_range(std::size_t column, const arrow::Array& values) {
        const auto note = [&own = ranges_[column]](const auto& typed) {
            for (const auto& value : typed) {
                if (value) own = {std::min<long double>(own.low, *value), std::max<long double>(own.high, *value)};
            }
        };
        if (values.type_id() == arrow::Type::INT64) note(static_cast<const arrow::Int64Array&>(values));
        if (values.type_id() == arrow::Type::UINT64) note(static_cast<const arrow::UInt64Array&>(values));
    }

    /// Integers from 2⁵³ on are rounded, which does harm only where they lie close together.
    void finish() const {
        if (rows_before_ != rows)
            fail<DataError>("{}: it has {}, but says that it has {}", check_.context, counted(rows_before_, "row"),
                            rows);
        for (std::size_t j = 0; j < columns.size(); ++j) {
            const auto [low, high] = ranges_[j];
            const long double size = std::max(-low, high);
            if (size < 0x1p53L || high == low || high - low > 0x1p-32L * size) continue;
            fail<DataError>(
                "{}: the integers of the column {} are too large and too close for float64; subtract an offset, or "
                "leave it out with `carry` or `drop`",
                name_, in_quotes(columns[j].name));
        }
    }

    std::string name_;
    ArrowCheck<DataError> check_;
    std::unique_ptr<::parquet::arrow::FileReader> file_;
    std::unique_ptr<arrow::RecordBatchReader> batches_;
    std::shared_ptr<arrow::RecordBatch> batch_;
    std::vector<Range> ranges_;
    Index rows_before_ = 0;
    bool has_started_ = false;
};

}  // namespace

std::unique_ptr<ParquetFile> open_with_arrow(const std::filesystem::path& path) try {
    return std::make_unique<ArrowFile>(path);
} catch (const ::parquet::ParquetException& error) {
    fail<DataError>("{}: the Parquet file is damaged: {:.300}", path.string(), error.what());
}

}  // namespace lowdim::io
