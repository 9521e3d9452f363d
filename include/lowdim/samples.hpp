#pragma once

#include <algorithm>
#include <string>
#include <type_traits>
#include <variant>

#include "lowdim/error.hpp"
#include "lowdim/matrix.hpp"

namespace lowdim {

/// Rows that need not be in memory all at once.
template <Real T>
class RowSource {
public:
    virtual ~RowSource() = default;

    virtual Index rows() const = 0;
    virtual Index columns() const = 0;

    /// Fills `block`, in host memory, with the rows from `first` on. A sweep asks for consecutive blocks, from row 0
    /// and on the caller's thread. A fit may sweep several times, and must be given the same rows each time.
    virtual void read(Index first, MatrixView<T> block) = 0;

    /// Whether a fit that needs all the rows at once may load them into host memory. If not, it throws `OutOfMemory`.
    virtual bool may_be_held() const { return true; }  // NOLINT(portability-template-virtual-member-function)
};

namespace detail {

/// Samples of a known precision. With a source, the view gives the shape alone.
template <Real T>
struct Rows {
    MatrixView<const T> view;
    RowSource<T>* source = nullptr;

    template <class Visit>
    void for_each_block(Index length, const Visit& visit) const {
        Matrix<T> buffer(source ? std::min(length, view.rows) : 0, view.columns);
        for (Index first = 0; first < view.rows; first += length) {
            const Index count = std::min(length, view.rows - first);
            if (source) source->read(first, buffer.view().slice_rows(0, count));
            visit(source ? std::as_const(buffer).view().slice_rows(0, count) : view.slice_rows(first, count), first);
        }
    }
};

}  // namespace detail

/// What every fit reads, a sample per row: a view, a matrix or a source, of either precision. It owns nothing.
class Samples {
public:
    template <class T>
    Samples(MatrixView<T> view) : rows_(detail::Rows<std::remove_const_t<T>>{view}) {}

    template <Real T>
    Samples(const Matrix<T>& matrix) : Samples(matrix.view()) {}

    Samples(const AnyMatrix& matrix) : Samples(std::visit([](const auto& typed) { return Samples(typed); }, matrix)) {}

    template <Real T>
    Samples(RowSource<T>& source) : rows_(detail::Rows<T>{{nullptr, source.rows(), source.columns()}, &source}) {}

    /// Calls `function` with the `detail::Rows<T>` inside.
    template <class Function>
    auto visit(Function&& function) const {
        return std::visit(std::forward<Function>(function), rows_);
    }

    Index rows() const {
        return visit([](const auto& typed) { return typed.view.rows; });
    }
    Index columns() const {
        return visit([](const auto& typed) { return typed.view.columns; });
    }
    Dtype dtype() const { return std::holds_alternative<detail::Rows<float>>(rows_) ? Dtype::f32 : Dtype::f64; }

private:
    std::variant<detail::Rows<float>, detail::Rows<double>> rows_;
};

/// Calls `visit(block, first_row)` with a view of each `length` rows, in order. Those of a source are in host memory.
template <class Visit>
void for_each_block(const Samples& samples, Index length, const Visit& visit) {
    if (length < 1) throw InvalidArgument("`length` is " + std::to_string(length) + ", but must be at least 1");
    samples.visit([&](const auto& rows) { rows.for_each_block(length, visit); });
}

}  // namespace lowdim
