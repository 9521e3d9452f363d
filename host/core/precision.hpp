// From types that are known at run time to templates.
#pragma once

#include <optional>

#include "core/access.hpp"
#include "lowdim/samples.hpp"

namespace lowdim {

/// Calls `function(T{})` with the type that the first argument names.
auto with_dtype(Dtype dtype, const auto& function) {
    return dtype == Dtype::f32 ? function(float{}) : function(double{});
}

auto with_element(Element element, const auto& function) {
    if (element == Element::u8) return function(std::uint8_t{});
    if (element == Element::i8) return function(std::int8_t{});
    if (element == Element::f16) return function(Half{});
    return element == Element::f32 ? function(float{}) : function(double{});
}

/// Calls `function(T{}, P{})`, where T is the type in which a sweep reads the samples, and P the one in which it
/// multiplies: the wider of their `dtype` and `precision`.
auto with_precision(const Samples& samples, Dtype precision, const auto& function) {
    if (samples.element() == Element::f64) return function(double{}, double{});
    return std::max(samples.dtype(), precision) == Dtype::f64 ? function(float{}, double{})
                                                              : function(float{}, float{});
}

/// What is in a view, to be read.
inline Samples samples_in(const AnyView& view) {
    return std::visit([](auto typed) { return Samples(typed); }, view);
}

/// Where `part` starts, if it is a slice of the rows of `whole`, in memory.
inline std::optional<Index> first_row_in(const Samples& whole, const Samples& part) {
    if (whole.is_sparse() || part.is_sparse()) {
        const Index first = detail::Access::state(part).first - detail::Access::state(whole).first;
        const bool is_alike = detail::Access::state(part).rows == detail::Access::state(whole).rows;
        return is_alike && first >= 0 && first + part.rows() <= whole.rows() ? std::optional(first) : std::nullopt;
    }
    const Index step = whole.strides().row * size_of(whole.element());
    const bool is_alike = !part.is_source() && part.memory() == whole.memory() && part.element() == whole.element() &&
                          part.columns() == whole.columns() && part.strides().column == whole.strides().column &&
                          (part.rows() == 1 || part.strides().row == whole.strides().row);
    const Index offset = reinterpret_cast<std::intptr_t>(part.data()) - reinterpret_cast<std::intptr_t>(whole.data());
    if (!is_alike || step == 0 || offset % step != 0) return std::nullopt;
    const Index first = offset / step;
    return first >= 0 && first + part.rows() <= whole.rows() ? std::optional(first) : std::nullopt;
}

/// Samples that keep the matrix alive.
inline Samples owning(AnyMatrix matrix) {
    const auto owner = std::make_shared<const AnyMatrix>(std::move(matrix));
    return Samples(*owner).held_by(owner);
}

}  // namespace lowdim
