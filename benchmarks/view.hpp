#pragma once

#include <algorithm>
#include <memory>
#include <variant>

#include "lowdim/lowdim.hpp"

namespace bench {

using namespace lowdim;

using AnyView = std::variant<MatrixView<const float>, MatrixView<const double>>;

inline AnyView view_of(const AnyMatrix& matrix) {
    return std::visit([](const auto& typed) -> AnyView { return typed.view(); }, matrix);
}

inline Samples samples_of(const AnyView& view) {
    return std::visit([](const auto& typed) { return Samples(typed); }, view);
}

inline AnyView slice_rows(const AnyView& view, Index first, Index count) {
    return std::visit([&](const auto& typed) -> AnyView { return typed.slice_rows(first, count); }, view);
}

/// A copy on the host, in the precision of `T`.
template <Real T>
Matrix<T> converted(const AnyView& view) {
    const auto convert = [](const auto& from) {
        Matrix<T> to(from.rows, from.columns);
        for (Index i = 0; i < from.rows; ++i) std::copy_n(&from(i, 0), from.columns, &to(i, 0));
        return to;
    };
    return std::visit(convert, view);
}

template <class Value>
auto share(Value value) {
    return std::make_shared<const Value>(std::move(value));
}

}  // namespace bench
