#include "io/array_reader.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace lowdim::io {
namespace {

/// Calls `function` with a value of the type of this name, and returns false for any other.
template <class Function>
bool with_stored_type(std::string_view type, const Function& function) {
    const auto is = [&]<class Stored>(std::string_view name, Stored value) {
        if (type == name) function(value);
        return type == name;
    };
    return is("f4", float{}) || is("f8", double{}) || is("i1", std::int8_t{}) || is("i2", std::int16_t{}) ||
           is("i4", std::int32_t{}) || is("i8", std::int64_t{}) || is("u1", std::uint8_t{}) ||
           is("u2", std::uint16_t{}) || is("u4", std::uint32_t{}) || is("u8", std::uint64_t{}) ||
           is("b1", std::uint8_t{});
}

void check_shape(const InputFile& file, const std::vector<Index>& shape) {
    if (shape.empty()) throw file.error("the array is a single number, and has no rows");
    Index room = std::numeric_limits<Index>::max() / 8;
    for (const Index extent : shape) {
        if (extent < 0 || extent > room) throw file.error("the header has an impossible shape");
        if (extent == 0) throw file.error("the data is empty: the array has an axis of length 0");
        room /= extent;
    }
}

template <class Stored>
Stored load(const char* bytes, bool swapped) {
    std::array<char, sizeof(Stored)> raw{};
    std::memcpy(raw.data(), bytes, raw.size());
    if (swapped) std::ranges::reverse(raw);
    return std::bit_cast<Stored>(raw);
}

/// The first axis counts the rows. Any others are flattened into the columns, the last running fastest.
class ArrayReader final : public Reader {
public:
    ArrayReader(InputFile& file, ArrayHeader header)
        : file_(file), header_(std::move(header)), rows_(header_.shape.front()) {
        constexpr Index kMostColumns = Index{1} << 28;
        for (std::size_t axis = 1; axis < header_.shape.size(); ++axis) columns_ *= header_.shape[axis];
        if (columns_ > kMostColumns) throw file.error("{} columns are over the limit of {}", columns_, kMostColumns);
    }

    Schema schema() const override {
        return {.columns = columns_, .dtype = header_.type == "f8" ? Dtype::f64 : Dtype::f32};
    }

    void read(const ReadRequest& request) override {
        with_stored_type(header_.type, [&]<class Stored>(Stored) {
            if (request.rows.dtype() == Dtype::f32) return read_as<Stored, float>(request);
            read_as<Stored, double>(request);
        });
        if (!file_.peek(1).empty())
            request.warnings.push_back(file_.name() + ": what follows the first array is ignored");
    }

private:
    static constexpr Index kChunkBytes = 1 << 18;

    /// Where a column's values start, in elements.
    Index offset_of(Index column) const {
        if (!header_.fortran_order) return column;
        Index offset = 0;
        for (std::size_t axis = header_.shape.size() - 1; axis >= 1; --axis) {
            offset = offset * header_.shape[axis] + column % header_.shape[axis];
            column /= header_.shape[axis];
        }
        return offset * rows_;
    }

    /// Grows `bytes` only as data arrives.
    void fill(std::vector<char>& bytes, Index size, const ReadRequest& request) {
        for (Index done = 0; done < size; done += kChunkBytes) {
            const Index count = std::min(kChunkBytes, size - done);
            bytes.resize(std::max(std::ssize(bytes), done + count));
            if (file_.read(std::span(bytes).subspan(done, count)) < static_cast<std::size_t>(count)) {
                throw file_.error("the file is truncated: it ends before the {} × {} values that its header promises",
                                  rows_, columns_);
            }
            request.report();
        }
    }

    DataError bad_value(double value, Index row, Index column) const {
        return file_.error("row {}, column {}: {} is {}", row + 1, column + 1,
                           std::isnan(value) ? "NaN" : fmt::to_string(value),
                           std::isfinite(value) ? "too large for float32" : "not a finite number");
    }

    template <class Stored, Real T>
    void read_as(const ReadRequest& request) {
        constexpr Index kSize = sizeof(Stored);
        std::vector<Index> offsets;
        for (const Index column : request.keep) offsets.push_back(offset_of(column) * kSize);
        const Index row_step = (header_.fortran_order ? 1 : columns_) * kSize;
        const Index block_rows = header_.fortran_order ? rows_ : 1 + kChunkBytes / row_step;

        std::vector<char> bytes;
        bool rounded = false;
        bool underflowed = false;
        for (Index first = 0; first < rows_; first += block_rows) {
            const Index count = std::min(block_rows, rows_ - first);
            fill(bytes, count * columns_ * kSize, request);
            const MatrixView<T> block = request.rows.extend<T>(count);
            for (Index i = 0; i < count; ++i) {
                for (Index j = 0; j < block.columns; ++j) {
                    const auto value = load<Stored>(bytes.data() + i * row_step + offsets[j], header_.swapped);
                    block(i, j) = static_cast<T>(value);
                    if constexpr (std::same_as<Stored, double>) underflowed |= underflows<T>(value);
                    if constexpr (std::is_integral_v<Stored>) {
                        rounded |= static_cast<double>(value) != block(i, j);
                    } else if (!std::isfinite(block(i, j))) {
                        throw bad_value(value, first + i, request.keep[j]);
                    }
                }
            }
        }
        if (underflowed) request.warnings.push_back(file_.name() + std::string(kUnderflowWarning));
        if (rounded) {
            request.warnings.push_back(file_.name() + ": some integers lose digits in float32; `dtype` f64 keeps them");
        }
    }

    InputFile& file_;
    ArrayHeader header_;
    Index rows_;
    Index columns_ = 1;
};

}  // namespace

bool is_readable_type(std::string_view type) {
    return with_stored_type(type, [](auto) {});
}

std::unique_ptr<Reader> open_array(InputFile& file, ArrayHeader header) {
    check_shape(file, header.shape);
    return std::make_unique<ArrayReader>(file, std::move(header));
}

}  // namespace lowdim::io
