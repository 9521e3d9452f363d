#pragma once

#include <algorithm>
#include <memory>
#include <variant>

#include "lowdim/lowdim.hpp"

namespace bench {

using namespace lowdim;

using HostView = std::variant<MatrixView<const float>, MatrixView<const double>>;

inline HostView view_of(const AnyMatrix& matrix) {
    return std::visit([](const auto& typed) -> HostView { return typed.view(); }, matrix);
}

inline Samples samples_of(const HostView& view) {
    return std::visit([](const auto& typed) { return Samples(typed); }, view);
}

inline HostView slice_rows(const HostView& view, Index first, Index count) {
    return std::visit([&](const auto& typed) -> HostView { return typed.slice_rows(first, count); }, view);
}

/// A copy on the host, in the precision of `T`.
template <Real T>
Matrix<T> converted(const Samples& from) {
    Matrix<T> to(from.rows(), from.columns());
    from.read(to);
    return to;
}
template <Real T>
Matrix<T> converted(const std::same_as<HostView> auto& view) {
    return converted<T>(samples_of(view));
}

template <class Value>
auto share(Value value) {
    return std::make_shared<const Value>(std::move(value));
}

}  // namespace bench
