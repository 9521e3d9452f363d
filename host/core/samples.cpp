#include "lowdim/samples.hpp"

#include <numeric>

#include "core/precision.hpp"
#include "core/sparse/rows.hpp"
#include "core/strided.hpp"
#include "core/vectorized.hpp"
#include "core/wording.hpp"

namespace lowdim {
namespace {

template <Storable From, Real To>
LOWDIM_VECTORIZED void convert_rows(const From* from, Index stride, MatrixView<To> to) {
    for (Index i = 0; i < to.rows; ++i) {
        const From* row = from + i * stride;
#pragma omp simd
        for (Index j = 0; j < to.columns; ++j) to(i, j) = static_cast<To>(row[j]);
    }
}

template <Real T>
void read_into(const Samples& from, MatrixView<T> to, int threads) {
    share_out(to.rows, workers_for(to.rows * to.columns / 4, threads), [&](int, Index begin, Index end) {
        with_element(from.element(), [&]<Storable Stored>(Stored) {
            const auto* first = static_cast<const Stored*>(from.data()) + begin * from.strides().row;
            if (from.strides().column == 1)
                return convert_rows(first, from.strides().row, to.slice_rows(begin, end - begin));
            convert_strided(first, from.strides(), to.slice_rows(begin, end - begin));
        });
    });
}

template <Real From, Real To>
void read_from(RowSource<From>& source, Index first, MatrixView<To> to, int threads) {
    if constexpr (std::same_as<From, To>) {
        source.read(first, to);
    } else {
        Matrix<From> stored(to.rows, to.columns);
        source.read(first, stored);
        read_into(stored, to, threads);
    }
}

template <Real T>
void expand(const Samples& sparse, MatrixView<T> to, int threads) {
    for_each_sparse_block(sparse, threads, [&](const SparseBlock& block, Index first) {
        share_out(block.rows(), workers_for(block.rows() * to.columns / 4, threads), [&](int, Index begin, Index end) {
            block.with_values([&](const auto* values) {
                for (Index i = begin; i < end; ++i) {
                    const std::span row = to.row(first + i);
                    std::ranges::fill(row, T{0});
                    for (Index at = block.starts[i]; at < block.starts[i + 1]; ++at)
                        row[block.columns[at]] = static_cast<T>(values[at]);
                }
            });
        });
    });
}

}  // namespace

Samples::Samples(std::shared_ptr<const detail::SparseRows> rows)
    : element_(element_of(rows->dtype)),
      dtype_(rows->dtype),
      rows_(rows->rows),
      columns_(rows->columns),
      memory_(rows->on_device() != nullptr ? Memory::device : Memory::host),
      state_{std::move(rows)} {}

Index Samples::nonzeros() const {
    if (!is_sparse()) return rows_ * columns_;
    if (rows_ == state_.rows->rows) return state_.rows->nonzeros;
    return static_cast<Index>(static_cast<double>(state_.rows->nonzeros) / static_cast<double>(state_.rows->rows) *
                              static_cast<double>(rows_));
}

Samples::Samples(const void* data, Element element, Index rows, Index columns, Strides strides, Memory memory)
    : data_(data),
      element_(element),
      dtype_(element == Element::f64 ? Dtype::f64 : Dtype::f32),
      rows_(rows),
      columns_(columns),
      strides_(rows > 1 ? strides.row : std::max(strides.row, columns), columns > 1 ? strides.column : 1),
      memory_(memory) {
    if (rows < 0 || columns < 0)
        fail<InvalidArgument>("a matrix is {} × {}, but no extent may be negative", rows, columns);
    if (data == nullptr && rows > 0 && columns > 0)
        fail<InvalidArgument>("a matrix of {} × {} is a null pointer", rows, columns);
}

void Samples::refuse_stride(Index stride) const {
    fail<InvalidArgument>("a view is {} × {} with a stride of {}, but that must be at least the column count", rows_,
                          columns_, stride);
}

bool Samples::may_be_held() const {
    if (is_sparse()) return state_.rows->keeping != Keeping::streamed;
    if (const auto* source = std::get_if<1>(&source_)) return (*source)->may_be_held();
    return !is_source() || std::get<2>(source_)->may_be_held();
}

Samples Samples::in_float64() const {
    Samples raised = *this;
    raised.dtype_ = Dtype::f64;
    return raised;
}

Samples Samples::held_by(std::shared_ptr<const void> owner) const {
    Samples held = *this;
    held.owner_ = std::move(owner);
    return held;
}

Samples Samples::slice(Index row, Index rows, Index column, Index columns) const {
    if (std::min({row, rows, column, columns}) < 0 || rows > rows_ - row || columns > columns_ - column)
        fail<InvalidArgument>("a slice of {} × {} at ({}, {}) lies outside samples of {} × {}", rows, columns, row,
                              column, rows_, columns_);
    if (is_sparse() && columns < columns_) {
        std::vector<SparseColumn> places(columns_, -1);
        std::iota(places.begin() + column, places.begin() + column + columns, 0);
        return with_columns(slice_rows(row, rows), std::move(places), columns);
    }
    if (is_source() && columns < columns_) throw InvalidArgument("a RowSource gives only whole rows");
    Samples part(nullptr, element_, 0, 0, 0, memory_);
    if (data_ != nullptr)
        part.data_ =
            static_cast<const char*>(data_) + (row * strides_.row + column * strides_.column) * size_of(element_);
    std::tie(part.dtype_, part.rows_, part.columns_, part.strides_, part.source_) =
        std::tie(dtype_, rows, columns, strides_, source_);
    part.first_row_ = first_row_ + row;
    part.state_ = {state_.rows, state_.first + row};
    return part;
}

void Samples::read(const AnyView& to, int threads) const {
    const auto fill = [&](auto view) {
        if (memory_ != Memory::host || view.memory != Memory::host)
            throw InvalidArgument("a matrix is in device memory, and must first be copied to the host");
        if (view.rows != rows_ || view.columns != columns_)
            fail<InvalidArgument>("samples of {} × {} cannot be read into {} × {}", rows_, columns_, view.rows,
                                  view.columns);
        if (is_sparse()) return expand(*this, view, threads);
        if (const auto* source = std::get_if<1>(&source_)) return read_from(**source, first_row_, view, threads);
        if (const auto* source = std::get_if<2>(&source_)) return read_from(**source, first_row_, view, threads);
        read_into(*this, view, threads);
    };
    std::visit(fill, to);
}

}  // namespace lowdim
