#include "io/arrays/array_reader.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/arithmetic.hpp"
#include "io/bytes/limits.hpp"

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
        if (header_.rows_have_lengths) count_rows();
        if (start_ + stored_bytes(rows_) > file.most_bytes() && !copy_) throw truncated();
    }

    Schema schema() const override {
        return {.columns = columns_,
                .dtype = type_.dtype(),
                .element = element(),
                .row_shape = {header_.shape.size() > 2 ? header_.shape.begin() + 1 : header_.shape.end(),
                              header_.shape.end()},
                .rows_in_place = file_.seekable() ? std::optional(rows_) : std::nullopt};
    }

    void read(const ReadRequest& request) override {
        features_ = request.selection.features;
        if (header_.fortran_order && !file_.seekable()) copy_values(request);
        const bool may_round = type_.is_integer() && type_.size == 8 && !request.dtype_is_given;
        std::vector<std::string> carried(request.selection.carried.size());
        std::vector<std::string_view> views;
        Index row = request.first_row;
        for_each_block(
            request.first_row, request.row_count.value_or(rows_), [&](const Samples& features, const char* stored) {
                const auto carried_in = [&](Index i) -> std::span<const std::string_view> {
                    for (std::size_t k = 0; k < carried.size(); ++k)
                        carried[k] = type_.spell(stored + bytes_of(i) + request.selection.carried[k] * type_.size,
                                                 header_.swapped);
                    views.assign(carried.begin(), carried.end());
                    return views;
                };
                if (may_round) refuse_rounded(features.view<double>(), row);
                if (const auto refused = request.rows.add(features, carried_in))
                    throw file_.error_in(row + refused->row + 1, features_[refused->column] + 1, ": {}",
                                         RowStore::why_refused(refused->value));
                row += features.rows();
                request.report(file_.seekable() ? bytes_of(row) : file_.position());
            });
        copy_.reset();

        if (file_.seekable() ? start_ + stored_bytes(rows_) < file_.size() : !file_.peek(1).empty())
            throw file_.error(
                "more bytes follow the array; if they are further arrays, save each in a file of its own");
    }

    void read_again(Index first, Index count, const BlockVisitor& visit) override {
        for_each_block(first, count, [&](const Samples& features, const char* /*stored*/) { visit(features); });
    }

private:
    static constexpr Index kChunkBytes = 1 << 18;
    static constexpr Index kLengthBytes = 4;

    Index bytes_of(Index rows) const { return rows * columns_ * type_.size; }

    Index stored_bytes(Index rows) const {
        return bytes_of(rows) + (header_.rows_have_lengths ? kLengthBytes * rows : 0);
    }

    void count_rows() {
        Index size = file_.size();
        if (!file_.seekable()) {
            copy_ = std::make_unique<Spool>(memory_);
            std::vector<char> chunk(kChunkBytes);
            while (const std::size_t count = file_.read(chunk)) std::copy_n(chunk.begin(), count, copy_->extend(count));
            size = static_cast<Index>(copy_->size());
        }
        rows_ = divide_up(size, stored_bytes(1));
        if (size < stored_bytes(rows_))
            throw file_.error("the file is truncated, or its vectors differ in length: it ends inside row {}", rows_);
    }

    /// Closes up rows that each start with their length.
    void remove_lengths(Index first, Index count, std::vector<char>& bytes) const {
        for (Index i = 0; i < count; ++i) {
            std::int32_t length = 0;
            std::memcpy(&length, &bytes[stored_bytes(i)], kLengthBytes);
            if (length != columns_)
                throw file_.error("row {} has a length of {}, but the first has {}", first + i + 1, length, columns_);
            std::memmove(&bytes[bytes_of(i)], &bytes[stored_bytes(i) + kLengthBytes], bytes_of(1));
        }
    }

    std::optional<Element> element() const { return header_.swapped && type_.size > 1 ? std::nullopt : type_.element; }

    void refuse_rounded(MatrixView<const double> block, Index first_row) const {
        const std::span values(block.data, block.rows * block.columns);
        const Index at =
            std::ranges::find_if(values, [](double value) { return std::abs(value) >= 0x1p53; }) - values.begin();
        if (at == std::ssize(values)) return;
        throw file_.error_in(first_row + at / block.columns + 1, features_[at % block.columns] + 1,
                             ": an integer of 2^53 or more loses digits in float64; subtract an offset, leave the "
                             "column out with `carry` or `drop`, or set `dtype` to f64 to round it");
    }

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
        bytes.resize(stored_bytes(count));
        if (!header_.fortran_order) {
            fetch(stored_bytes(first), bytes);
            if (header_.rows_have_lengths) remove_lengths(first, count, bytes);
            return;
        }
        const Index size = type_.size;
        std::vector<char> column(count * size);
        for (Index j = 0; j < columns_; ++j) {
            fetch((stored_place(j) * rows_ + first) * size, column);
            for (Index i = 0; i < count; ++i) std::copy_n(&column[i * size], size, &bytes[(i * columns_ + j) * size]);
        }
    }

    /// Calls `visit` on the features of each block of rows, and on the bytes of all its columns. The features are in
    /// their stored type, or else `double`.
    void for_each_block(Index first, Index count, const std::function<void(const Samples&, const char*)>& visit) {
        // Fortran order costs a read for each column of a block, so those should be long enough to repay it.
        constexpr Index kFortranRows = 1024;
        const Index row_bytes = std::max<Index>(bytes_of(1), 1);
        const Index block_rows = std::max<Index>(
            1 + kChunkBytes / row_bytes,
            header_.fortran_order ? static_cast<Index>(std::min<std::size_t>(kFortranRows, memory_ / row_bytes)) : 0);
        const bool takes_all = std::ssize(features_) == columns_ && std::ranges::is_sorted(features_);
        std::vector<char> bytes;
        std::vector<char> picked;
        std::vector<double> converted;
        for (Index done = 0; done < count; done += block_rows) {
            const Index length = std::min(block_rows, count - done);
            fetch_rows(first + done, length, bytes);
            picked.resize(takes_all ? 0 : length * features_.size() * type_.size);
            char* next = picked.data();
            for (Index i = 0; i < length && !takes_all; ++i) {
                for (const Index j : features_)
                    next = std::copy_n(&bytes[bytes_of(i) + j * type_.size], type_.size, next);
            }
            const char* features = (takes_all ? bytes : picked).data();
            const Index width = std::ssize(features_);
            if (const std::optional<Element> stored_as = element()) {
                visit({features, *stored_as, length, width, width}, bytes.data());
            } else {
                converted.resize(length * width);
                type_.load(features, header_.swapped, converted);
                visit({converted.data(), length, width}, bytes.data());
            }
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
