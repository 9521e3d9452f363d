// What the Parquet module's reader and writer share.
#pragma once

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>

#include "core/wording.hpp"
#include "io/bytes/parquet.hpp"

namespace lowdim::io {

using ArrowArray = std::shared_ptr<arrow::Array>;

/// Turns what Arrow returns into a value, or into a `Kind` of error that starts with the `context`.
template <class Kind>
struct ArrowCheck {
    void operator()(const arrow::Status& status) const {
        if (!status.ok()) fail<Kind>("{}: {:.300}", context, status.message().substr(0, status.message().find('\n')));
    }
    template <class Value>
    Value operator()(arrow::Result<Value> result) const {
        (*this)(result.status());
        return std::move(result).ValueUnsafe();
    }

    std::string context;
};

std::unique_ptr<ParquetFile> open_with_arrow(const std::filesystem::path& path);
std::unique_ptr<ParquetWriter> create_with_arrow(ByteSink sink, std::vector<ParquetColumn> columns);

}  // namespace lowdim::io
