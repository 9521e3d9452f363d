// From types that are known at run time to templates.
#pragma once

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

/// Samples that keep the matrix alive.
inline Samples owning(AnyMatrix matrix) {
    const auto owner = std::make_shared<const AnyMatrix>(std::move(matrix));
    return Samples(*owner).held_by(owner);
}

}  // namespace lowdim
