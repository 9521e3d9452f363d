// NumPy's .npy format: the magic, two version bytes, the header's length (2 bytes in version 1, else 4), a Python
// dictionary with `descr`, `fortran_order` and `shape`, and then the values.
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "io/reader.hpp"

namespace lowdim::io {
namespace {

struct Header {
    std::string type;  ///< the kind and size, such as "f4"
    bool swapped = false;
    bool fortran_order = false;
    std::vector<Index> shape;
};

/// Calls `function` with a value of the type that `descr` names, and returns false for any other.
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

std::string read_dictionary(InputFile& file) {
    constexpr std::size_t kLongestHeader = 1 << 20;
    const auto take = [&](std::size_t size) {
        std::string bytes(size, '\0');
        if (file.read(bytes) < size) throw file.error("the file is truncated: it ends inside its .npy header");
        return bytes;
    };
    const int version = static_cast<unsigned char>(take(kNpyMagic.size() + 2)[kNpyMagic.size()]);
    if (version < 1 || version > 3) throw file.error("version {} of the .npy format is unknown", version);
    std::size_t length = 0;
    int shift = 0;
    for (const char byte : take(version == 1 ? 2 : 4)) {
        length |= std::size_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
    }
    if (length > kLongestHeader) throw file.error("the .npy header claims to be {} bytes long", length);
    return take(length);
}

Header read_header(InputFile& file) {
    std::string text = read_dictionary(file);
    std::ranges::replace(text, '"', '\'');
    std::erase(text, ' ');
    // What stands between `key` and the first of `ends`.
    const auto value_after = [&](std::string_view key, std::string_view ends) {
        const std::size_t at = text.find(key);
        const std::size_t end = at == std::string::npos ? at : text.find_first_of(ends, at + key.size());
        if (end == std::string::npos) throw file.error("the .npy header is malformed: {} is missing", key);
        return std::string_view(text).substr(at + key.size(), end - at - key.size());
    };

    if (text.find("'descr':[") != std::string::npos) {
        throw file.error("the array has named fields; save a plain array of numbers");
    }
    const std::string_view descr = value_after("'descr':'", "'");
    Header header{.type = std::string(descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0)),
                  .swapped = descr.starts_with(std::endian::native == std::endian::little ? '>' : '<'),
                  .fortran_order = value_after("'fortran_order':", ",}") == "True",
                  .shape = {}};
    if (!with_stored_type(header.type, [](auto) {})) {
        throw file.error("the array's type is '{}'; save it as float32, float64 or an integer type", descr);
    }

    std::string_view shape = value_after("'shape':(", ")");
    for (Index room = std::numeric_limits<Index>::max() / 8; !shape.empty();) {
        Index extent = -1;
        const char* end = std::from_chars(shape.begin(), shape.end(), extent).ptr;
        if (extent < 0 || extent > room) throw file.error("the .npy header has an impossible shape");
        if (extent == 0) throw file.error("the data is empty: the array has an axis of length 0");
        header.shape.push_back(extent);
        room /= extent;
        shape.remove_prefix(
            std::min(shape.find_first_not_of("L,", end - shape.begin()), shape.size()));  // Python 2's L
    }
    if (header.shape.empty()) throw file.error("the array is a single number, and has no rows");
    return header;
}

template <class Stored>
Stored load(const char* bytes, bool swapped) {
    std::array<char, sizeof(Stored)> raw{};
    std::memcpy(raw.data(), bytes, raw.size());
    if (swapped) std::ranges::reverse(raw);
    return std::bit_cast<Stored>(raw);
}

/// The first axis counts the rows. Any others are flattened into the columns, the last running fastest.
class NpyReader final : public Reader {
public:
    explicit NpyReader(InputFile& file) : file_(file), header_(read_header(file)), rows_(header_.shape.front()) {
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
                        throw file_.error("row {}, column {}: {} is {}", first + i + 1, request.keep[j] + 1,
                                          std::isnan(value) ? "NaN" : fmt::to_string(value),
                                          std::isfinite(value) ? "too large for float32" : "not a finite number");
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
    Header header_;
    Index rows_;
    Index columns_ = 1;
};

}  // namespace

std::unique_ptr<Reader> open_npy(InputFile& file) { return std::make_unique<NpyReader>(file); }

}  // namespace lowdim::io
