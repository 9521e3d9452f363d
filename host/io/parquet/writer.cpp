#include <arrow/array/builder_binary.h>
#include <arrow/io/interfaces.h>
#include <parquet/arrow/writer.h>

#include "io/parquet/arrow.hpp"

namespace lowdim::io {
namespace {

// NOLINTNEXTLINE(misc-multiple-inheritance): Arrow's own
class SinkStream final : public arrow::io::OutputStream {
public:
    explicit SinkStream(ByteSink sink) : sink_(std::move(sink)) {}

    arrow::Status Write(const void* bytes, std::int64_t count) override try {
        sink_({static_cast<const char*>(bytes), static_cast<std::size_t>(count)});
        position_ += count;
        return arrow::Status::OK();
    } catch (const Error& error) {
        return arrow::Status::IOError(error.what());
    }
    arrow::Status Close() override { return arrow::Status::OK(); }
    arrow::Result<std::int64_t> Tell() const override { return position_; }
    bool closed() const override { return false; }

private:
    ByteSink sink_;
    Index position_ = 0;
};

std::shared_ptr<arrow::DataType> number_type(Dtype dtype) {
    return dtype == Dtype::f32 ? arrow::float32() : arrow::float64();
}

std::shared_ptr<arrow::DataType> type_of(const ParquetColumn& column) {
    auto number = column.float16 ? arrow::float16() : number_type(column.dtype);
    if (column.kind == ParquetColumn::Kind::vector)
        return arrow::fixed_size_list(number, static_cast<int>(column.width));
    if (column.kind == ParquetColumn::Kind::number) return number;
    if (column.type == CellType::integer) return arrow::int64();
    if (column.type == CellType::real) return arrow::float64();
    return column.type == CellType::boolean ? arrow::boolean() : arrow::utf8();
}

class ArrowWriter final : public ParquetWriter {
public:
    ArrowWriter(ByteSink sink, std::vector<ParquetColumn> columns) : columns_(std::move(columns)) {
        arrow::FieldVector fields;
        ::parquet::WriterProperties::Builder properties;
        properties.compression(arrow::Compression::SNAPPY)->disable_dictionary();
        for (const ParquetColumn& column : columns_) {
            fields.push_back(arrow::field(column.name, type_of(column)));
            if (column.kind == ParquetColumn::Kind::text) properties.enable_dictionary(column.name);
        }
        schema_ = arrow::schema(std::move(fields));
        writer_ = check_(::parquet::arrow::FileWriter::Open(
            *schema_, arrow::default_memory_pool(), std::make_shared<SinkStream>(std::move(sink)), properties.build()));
    }

    void append(const std::vector<std::vector<std::string>>& text, const Samples& numbers) override {
        check_(writer_->NewRowGroup());
        Index first = 0;
        for (std::size_t k = 0; k < columns_.size(); ++k) {
            const ParquetColumn& column = columns_[k];
            const ArrowArray array = k < text.size() ? from_text(column, text[k])
                                                     : from_numbers(column, numbers.slice_columns(first, column.width));
            if (k >= text.size()) first += column.width;
            check_(writer_->WriteColumnChunk(*array));
        }
    }

    void close() override { check_(writer_->Close()); }

private:
    /// An empty cell is a null, unless it is of text.
    ArrowArray from_text(const ParquetColumn& column, const std::vector<std::string>& cells) const {
        const auto type = type_of(column);
        arrow::StringBuilder builder;
        for (const std::string& cell : cells)
            check_(cell.empty() && type != arrow::utf8() ? builder.AppendNull() : builder.Append(cell));
        return check_(arrow::compute::Cast(*check_(builder.Finish()), type));
    }

    ArrowArray from_numbers(const ParquetColumn& column, const Samples& numbers) const {
        const Index count = numbers.rows() * column.width;
        const std::shared_ptr<arrow::Buffer> buffer = check_(arrow::AllocateBuffer(count * size_of(numbers.element())));
        numbers.read(column.dtype == Dtype::f32
                         ? AnyView(buffer->mutable_data_as<float>(), numbers.rows(), column.width)
                         : AnyView(buffer->mutable_data_as<double>(), numbers.rows(), column.width));
        ArrowArray values =
            arrow::MakeArray(arrow::ArrayData::Make(number_type(column.dtype), count, {nullptr, buffer}, 0));
        if (column.float16) values = check_(arrow::compute::Cast(*values, arrow::float16()));
        if (column.kind == ParquetColumn::Kind::number) return values;
        return std::make_shared<arrow::FixedSizeListArray>(type_of(column), numbers.rows(), values);
    }

    ArrowCheck<IoError> check_{"cannot write the Parquet file"};
    std::vector<ParquetColumn> columns_;
    std::shared_ptr<arrow::Schema> schema_;
    std::unique_ptr<::parquet::arrow::FileWriter> writer_;
};

}  // namespace

std::unique_ptr<ParquetWriter> create_with_arrow(ByteSink sink, std::vector<ParquetColumn> columns) {
    return std::make_unique<ArrowWriter>(std::move(sink), std::move(columns));
}

}  // namespace lowdim::io
