#include "lowdim/samples.hpp"

#include "core/precision.hpp"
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

}  // namespace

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
    if (is_source() && columns < columns_) throw InvalidArgument("a RowSource gives only whole rows");
    Samples part(nullptr, element_, 0, 0, 0, memory_);
    if (data_ != nullptr)
        part.data_ =
            static_cast<const char*>(data_) + (row * strides_.row + column * strides_.column) * size_of(element_);
    std::tie(part.dtype_, part.rows_, part.columns_, part.strides_, part.source_) =
        std::tie(dtype_, rows, columns, strides_, source_);
    part.first_row_ = first_row_ + row;
    return part;
}

void Samples::read(const AnyView& to, int threads) const {
    const auto fill = [&](auto view) {
        if (memory_ != Memory::host || view.memory != Memory::host)
            throw InvalidArgument("a matrix is in device memory, and must first be copied to the host");
        if (view.rows != rows_ || view.columns != columns_)
            fail<InvalidArgument>("samples of {} × {} cannot be read into {} × {}", rows_, columns_, view.rows,
                                  view.columns);
        if (const auto* source = std::get_if<1>(&source_)) return read_from(**source, first_row_, view, threads);
        if (const auto* source = std::get_if<2>(&source_)) return read_from(**source, first_row_, view, threads);
        read_into(*this, view, threads);
    };
    std::visit(fill, to);
}

}  // namespace lowdim
