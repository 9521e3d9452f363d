#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <type_traits>

#include "lowdim/error.hpp"
#include "lowdim/matrix.hpp"

namespace lowdim {

/// IEEE's binary16, laid out as `_Float16`, CUDA's `__half` and `Eigen::half` are.
struct Half {
    std::uint16_t bits;

    /// Converts with no branch, so that loops over it are vectorised.
    constexpr operator float() const {
        const int size = bits & 0x7FFF;
        const int normal = (size << 13) + ((size >= 0x7C00 ? 224 : 112) << 23);
        const int subnormal = std::bit_cast<int>(static_cast<float>(size) * 0x1p-24F);
        const int is_subnormal = (size - 0x400) >> 31;  // as a mask
        return std::bit_cast<float>((subnormal & is_subnormal) | (normal & ~is_subnormal) | ((bits & 0x8000) << 16));
    }
};

/// The types that samples can be stored in.
enum class Element { u8, i8, f16, f32, f64 };
template <class T>
concept Storable = Real<T> || std::same_as<T, std::uint8_t> || std::same_as<T, std::int8_t> || std::same_as<T, Half> ||
    (sizeof(T) == 2 && std::numeric_limits<T>::digits == 11);  // such as Eigen::half
template <Storable T>
inline constexpr Element kElementOf = sizeof(T) == 8        ? Element::f64
                                      : sizeof(T) == 4      ? Element::f32
                                      : sizeof(T) == 2      ? Element::f16
                                      : std::is_signed_v<T> ? Element::i8
                                                            : Element::u8;

constexpr Element element_of(Dtype dtype) { return dtype == Dtype::f32 ? Element::f32 : Element::f64; }
constexpr Index size_of(Element element) {
    return element == Element::u8 ? 1 : Index{1} << (static_cast<int>(element) - 1);
}

/// The steps, in elements, to the next row and to the next column. Column-major data has {1, rows}.
struct Strides {
    constexpr Strides(Index to_row, Index to_column = 1) : row(to_row), column(to_column) {}

    Index row;
    Index column;
};

/// Rows that need not be in memory all at once.
template <Real T>
class RowSource {
public:
    virtual ~RowSource() = default;

    virtual Index rows() const = 0;
    virtual Index columns() const = 0;

    /// Fills `block`, in host memory, with the rows from `first` on. A sweep asks for consecutive blocks, on the
    /// caller's thread, from row 0 or the start of your own slice. A fit may sweep several times, and needs the same
    /// rows each time.
    virtual void read(Index first, MatrixView<T> block) = 0;

    /// Whether a fit that needs all the rows at once may load them into host memory. If not, it throws `OutOfMemory`.
    virtual bool may_be_held() const { return true; }  // NOLINT(portability-template-virtual-member-function)
};

struct SparseView;
class SparseSource;

namespace detail {
class SparseRows;
}

/// What every fit and every transform reads, a sample per row. It says how they are stored: in which type, layout and
/// memory. Whatever is not rows of `dtype()` is converted a block at a time. It owns nothing, unless it is `held_by`.
class LOWDIM_API Samples {
public:
    Samples() = default;

    /// The constructors throw `InvalidArgument` for a shape that makes no sense.
    Samples(const void* data, Element element, Index rows, Index columns, Strides strides,
            Memory memory = Memory::host);
    template <Storable T>
    Samples(const T* data, Index rows, Index columns, Strides strides, Memory memory = Memory::host)
        : Samples(data, kElementOf<T>, rows, columns, strides, memory) {}
    template <Storable T>
    Samples(const T* data, Index rows, Index columns) : Samples(data, rows, columns, columns) {}

    template <class T>
    requires Storable<std::remove_const_t<T>> Samples(MatrixView<T> view)
        : Samples(view.data, view.rows, view.columns, view.stride, view.memory) {
        if (view.stride < view.columns) refuse_stride(view.stride);
    }
    template <Real T>
    Samples(const Matrix<T>& matrix) : Samples(matrix.view()) {}
    Samples(const AnyMatrix& matrix) : Samples(std::visit([](const auto& typed) { return Samples(typed); }, matrix)) {}
    template <Real T>
    Samples(RowSource<T>& source)
        : element_(kElementOf<T>),
          dtype_(kDtypeOf<T>),
          rows_(source.rows()),
          columns_(source.columns()),
          source_(&source) {}

    /// See <lowdim/sparse/view.hpp>. Arrays on the host are checked here, and a fault in them is a `DataError`.
    Samples(const SparseView& view);
    Samples(SparseSource& source);

    /// A matrix, map or block of Eigen, and a matrix of Armadillo.
    template <class M>
    requires Storable<typename M::Scalar> && requires(const M& m) { m.data() + m.colStride(); }
    Samples(const M& matrix)
        : Samples(matrix.data(), matrix.rows(), matrix.cols(), {matrix.rowStride(), matrix.colStride()}) {}
    template <class M>
    requires requires(const M& m) { m.memptr(); }
    Samples(const M& matrix) : Samples(matrix.memptr(), matrix.n_rows, matrix.n_cols, Strides(1, matrix.n_rows)) {}

    Index rows() const { return rows_; }
    Index columns() const { return columns_; }
    Element element() const { return element_; }
    Memory memory() const { return memory_; }
    const void* data() const { return data_; }  ///< null for a source
    Strides strides() const { return strides_; }
    bool is_sparse() const { return state_.rows != nullptr; }
    /// Whether the values are no dense array, so that they must be `read`.
    bool is_source() const { return source_.index() > 0 || is_sparse(); }
    /// The values that are stored. For a slice or a source of sparse rows it is an estimate.
    Index nonzeros() const;
    bool may_be_held() const;  ///< as for a `RowSource`

    /// The precision of scores, and the least that a fit multiplies in: f32 for all but `double`, unless `in_float64`.
    Dtype dtype() const { return dtype_; }
    Samples in_float64() const;

    /// The same samples, which keep `owner` alive.
    Samples held_by(std::shared_ptr<const void> owner) const;

    /// Slices own nothing. Those of a `RowSource` are of rows, and are to be read in their order.
    Samples slice_rows(Index first, Index count) const { return slice(first, count, 0, columns_); }
    Samples slice_columns(Index first, Index count) const { return slice(0, rows_, first, count); }

    /// Whether each row is contiguous in memory, and whether the samples are thus a `view<T>`.
    bool is_row_major() const { return !is_source() && strides_.column == 1 && strides_.row >= columns_; }
    template <Storable T>
    bool is() const {
        return element_ == kElementOf<T> && is_row_major();
    }
    template <Storable T>
    MatrixView<const T> view() const {
        if (!is<T>()) throw InvalidArgument("the samples are not stored as rows of this type: `read` converts them");
        return {static_cast<const T*>(data_), rows_, columns_, strides_.row, memory_};
    }

    /// Converts them into `to`, which has their shape. Both are on the host; `Device::copy` serves any memory.
    void read(const AnyView& to, int threads = 1) const;

private:
    friend struct detail::Access;
    explicit Samples(std::shared_ptr<const detail::SparseRows> rows);

    Samples slice(Index row, Index rows, Index column, Index columns) const;
    [[noreturn]] void refuse_stride(Index stride) const;

    const void* data_ = nullptr;
    Element element_ = Element::f32;
    Dtype dtype_ = Dtype::f32;
    Index rows_ = 0;
    Index columns_ = 0;
    Strides strides_ = 0;
    Memory memory_ = Memory::host;
    std::variant<std::monostate, RowSource<float>*, RowSource<double>*> source_;
    Index first_row_ = 0;  ///< in the source
    struct {
        std::shared_ptr<const detail::SparseRows> rows;
        Index first = 0;
    } state_;  ///< of sparse samples
    std::shared_ptr<const void> owner_;
};

/// Calls `visit(block, first_row)` with a `MatrixView<const T>` of each `length` rows, in order. Rows that are not
/// stored so are read into host memory, on so many `threads`.
template <Real T, class Visit>
void for_each_block(const Samples& samples, Index length, const Visit& visit, int threads = 1) {
    if (length < 1) throw InvalidArgument("`length` is " + std::to_string(length) + ", but must be at least 1");
    Matrix<T> buffer(samples.is<T>() ? 0 : std::min(length, samples.rows()), samples.columns());
    for (Index first = 0; first < samples.rows(); first += length) {
        const Samples block = samples.slice_rows(first, std::min(length, samples.rows() - first));
        if (!samples.is<T>()) block.read(buffer.view().slice_rows(0, block.rows()), threads);
        visit(samples.is<T>() ? block.view<T>() : std::as_const(buffer).view().slice_rows(0, block.rows()), first);
    }
}

/// Visits the blocks in the samples' own `dtype()`.
template <class Visit>
void for_each_block(const Samples& samples, Index length, const Visit& visit) {
    samples.dtype() == Dtype::f32 ? for_each_block<float>(samples, length, visit)
                                  : for_each_block<double>(samples, length, visit);
}

}  // namespace lowdim
