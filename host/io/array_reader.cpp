#include "io/array_reader.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/limits.hpp"

namespace lowdim::io {
namespace {

/// The first axis counts the rows. Any others are flattened into the columns, the last running fastest.
Index count_columns(const InputFile& file, const std::vector<Index>& shape) {
    if (shape.empty()) throw file.error("the array is a single number, and has no rows");
    Index room = std::numeric_limits<Index>::max() / 32;
    Index values = 1;
    for (const Index extent : shape) {
        if (extent < 0 || extent > room) throw file.error("the header has an impossible shape");
        room /= std::max<Index>(extent, 1);
        values *= extent;
    }
    if (shape.front() == 0) throw file.error("the data is empty: the array has an axis of length 0");
    const Index columns = values / shape.front();
    if (columns == 0 && shape.front() > kMostEmptyRows)
        throw file.error("{} rows of no columns are over the limit of {}", shape.front(), kMostEmptyRows);
    if (columns > kMostArrayColumns)
        throw file.error("{} columns are over the limit of {}", columns, kMostArrayColumns);
    return columns;
}

class ArrayReader final : public Reader {
public:
    ArrayReader(InputFile& file, ArrayHeader header, std::size_t memory)
        : file_(file),
          header_(std::move(header)),
          type_(*header_.type),
          columns_(count_columns(file, header_.shape)),
          rows_(header_.shape.front()),
          start_(file.offset()),
          memory_(memory) {
        if (start_ + bytes_of(rows_) > file.most_bytes()) throw truncated();
    }

    Schema schema() const override {
        return {.columns = columns_,
                .dtype = type_.dtype(),
                .row_shape = {header_.shape.size() > 2 ? header_.shape.begin() + 1 : header_.shape.end(),
                              header_.shape.end()},
                .rows_in_place = file_.seekable() ? std::optional(rows_) : std::nullopt};
    }

    void read(const ReadRequest& request) override {
        features_ = request.selection.features;
        if (header_.fortran_order && !file_.seekable()) copy_values(request);
        const bool may_round = type_.is_integer() && type_.size == 8 && !request.dtype_is_given;
        const auto is_rounded = [](double value) { return std::abs(value) >= 0x1p53; };
        std::vector<std::string> carried(request.selection.carried.size());
        Index row = request.first_row;
        const auto add = [&](std::span<const double> features, const char* stored) {
            ++row;
            for (std::size_t k = 0; k < carried.size(); ++k)
                carried[k] = type_.spell(stored + request.selection.carried[k] * type_.size, header_.swapped);
            if (const auto large = may_round ? std::ranges::find_if(features, is_rounded) : features.end();
                large != features.end()) {
                throw file_.error(
                    "row {}, column {}: an integer of 2^53 or more loses digits in float64; subtract an offset, leave "
                    "the column out with `carry` or `drop`, or set `dtype` to f64 to round it",
                    row, features_[large - features.begin()] + 1);
            }
            if (const auto place = request.rows.add(features, carried)) {
                throw file_.error("row {}, column {}: {}", row, features_[*place] + 1,
                                  RowStore::why_refused(features[*place]));
            }
        };
        for_each_row(request.first_row, request.row_count.value_or(rows_), add,
                     [&] { request.report(file_.seekable() ? bytes_of(row) : file_.position()); });
        copy_.reset();

        if (file_.seekable() ? start_ + bytes_of(rows_) < file_.size() : !file_.peek(1).empty())
            throw file_.error(
                "more bytes follow the array; if they are further arrays, save each in a file of its own");
    }

    void read_again(Index first, Index count, const RowVisitor& visit) override {
        for_each_row(
            first, count, [&](std::span<const double> features, auto /*stored*/) { visit(features); }, [] {});
    }

private:
    static constexpr Index kChunkBytes = 1 << 18;

    Index bytes_of(Index rows) const { return rows * columns_ * type_.size; }

    DataError truncated() const {
        return file_.error("the file is truncated: it ends before the {} × {} values that its header promises", rows_,
                           columns_);
    }

    /// No row of Fortran order is whole before the file's end, so a stream must be copied first.
    void copy_values(const ReadRequest& request) {
        copy_ = std::make_unique<Spool>(memory_);
        for (Index left = bytes_of(rows_); left > 0; left -= kChunkBytes) {
            const auto size = static_cast<std::size_t>(std::min(left, kChunkBytes));
            if (file_.read({copy_->extend(size), size}) < size) throw truncated();
            request.report(file_.position());
        }
    }

    /// A stream is asked for its bytes in their order.
    void fetch(Index offset, std::span<char> bytes) {
        if (copy_) return copy_->read(offset, bytes);
        if (file_.seekable() ? !file_.read_at(start_ + offset, bytes) : file_.read(bytes) < bytes.size())
            throw truncated();
    }

    /// Where Fortran order stores a column, among the others.
    Index stored_place(Index column) const {
        Index place = 0;
        for (std::size_t axis = header_.shape.size() - 1; axis >= 1; --axis) {
            place = place * header_.shape[axis] + column % header_.shape[axis];
            column /= header_.shape[axis];
        }
        return place;
    }

    /// Fills `bytes` with these rows, in C order.
    void fetch_rows(Index first, Index count, std::vector<char>& bytes) {
        bytes.resize(bytes_of(count));
        if (!header_.fortran_order) return fetch(bytes_of(first), bytes);
        const Index size = type_.size;
        std::vector<char> column(count * size);
        for (Index j = 0; j < columns_; ++j) {
            fetch((stored_place(j) * rows_ + first) * size, column);
            for (Index i = 0; i < count; ++i) std::copy_n(&column[i * size], size, &bytes[(i * columns_ + j) * size]);
        }
    }

    /// Calls `visit(features, stored_bytes)` on each row, and `between()` after each block of them.
    void for_each_row(Index first, Index count, const auto& visit, const auto& between) {
        // Fortran order costs a read for each column of a block, so those should be long enough to repay it.
        constexpr Index kFortranRows = 1024;
        const Index row_bytes = std::max<Index>(bytes_of(1), 1);
        const Index block_rows = std::max<Index>(
            1 + kChunkBytes / row_bytes,
            header_.fortran_order ? static_cast<Index>(std::min<std::size_t>(kFortranRows, memory_ / row_bytes)) : 0);
        const bool takes_all = std::ssize(features_) == columns_ && std::ranges::is_sorted(features_);
        std::vector<char> bytes;
        std::vector<double> all(columns_);
        std::vector<double> features(takes_all ? 0 : features_.size());
        for (Index done = 0; done < count; done += block_rows) {
            const Index length = std::min(block_rows, count - done);
            fetch_rows(first + done, length, bytes);
            for (Index i = 0; i < length; ++i) {
                type_.load(bytes.data() + bytes_of(i), header_.swapped, all);
                for (std::size_t j = 0; j < features.size(); ++j) features[j] = all[features_[j]];
                visit(std::span<const double>(takes_all ? all : features), bytes.data() + bytes_of(i));
            }
            between();
        }
    }

    InputFile& file_;
    ArrayHeader header_;
    const StoredType& type_;
    Index columns_;
    Index rows_;
    Index start_;  ///< of the values in the file
    std::size_t memory_;
    std::vector<Index> features_;
    std::unique_ptr<Spool> copy_;
};

}  // namespace

std::unique_ptr<Reader> open_array(InputFile& file, ArrayHeader header, std::size_t memory) {
    return std::make_unique<ArrayReader>(file, std::move(header), memory);
}

}  // namespace lowdim::io
