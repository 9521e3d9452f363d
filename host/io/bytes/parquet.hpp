// Parquet files. Arrow's libraries are large, so they are behind a module of their own, liblowdim-parquet.so, whose
// source is in io/parquet.
#pragma once

#include "io/bytes/byte_source.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

struct ParquetColumn {
    enum class Kind {
        number,
        vector,  ///< a list of numbers, of one length
        text,    ///< or anything else that can be written as text
        other,
    };

    std::string name;
    Kind kind;
    CellType type = CellType::unknown;
    Dtype dtype = Dtype::f32;  ///< that has all the digits of its numbers, or the most of them
    Index width = 1;
    bool float16 = false;  ///< whether it is to be written so
};

/// Gives a file a batch of rows at a time. Each failure is a `DataError` that names it.
class ParquetFile {
public:
    virtual ~ParquetFile() = default;

    /// Moves to the next batch, at first to the first, and returns its rows: 0 at the end.
    virtual Index next() = 0;

    /// A column of the batch. A null is NaN, or empty.
    virtual void read_numbers(std::size_t column, MatrixView<double> out) = 0;
    virtual std::vector<std::string> read_text(std::size_t column) = 0;

    std::vector<ParquetColumn> columns;
    Index rows = 0;
    std::string pandas_metadata;  ///< JSON, or empty
};

/// Each failure is an `IoError`.
class ParquetWriter {
public:
    virtual ~ParquetWriter() = default;

    /// Writes a group of rows: the cells of each column of text, and then row-major numbers.
    virtual void append(const std::vector<std::vector<std::string>>& text, const Samples& numbers) = 0;
    virtual void close() = 0;
};

struct ParquetModule {
    const char* version;
    std::unique_ptr<ParquetFile> (*open)(const std::filesystem::path& path);
    std::unique_ptr<ParquetWriter> (*create)(ByteSink sink, std::vector<ParquetColumn> columns);
};

/// Loads the module on first use. Throws `IoError` if that fails.
const ParquetModule& parquet();

}  // namespace lowdim::io

extern "C" LOWDIM_API const lowdim::io::ParquetModule* lowdim_parquet_module();
