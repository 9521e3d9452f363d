// Between Python's arrays and the library's views, and out of the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "lowdim/lowdim.hpp"

namespace lowdim::python {

namespace nb = nanobind;

/// A NumPy array or a DLPack capsule, of float32 or float64, whose rows are contiguous.
using In = nb::ndarray<nb::ro, nb::ndim<2>>;
using Out = nb::ndarray<nb::ndim<2>>;

template <class T>
MatrixView<T> view_of(const auto& array) {
    const auto rows = static_cast<Index>(array.shape(0));
    const auto columns = static_cast<Index>(array.shape(1));
    if (array.dtype() != nb::dtype<std::remove_const_t<T>>())
        throw nb::type_error("an array must hold float32 or float64");
    if (columns > 1 && rows > 0 && array.stride(1) != 1) throw nb::value_error("an array's rows must be contiguous");
    return {static_cast<T*>(array.data()), rows, columns, rows > 1 ? array.stride(0) : columns,
            array.device_type() == nb::device::cpu::value ? Memory::host : Memory::device};
}

/// Calls `function` with a view of the array's own precision.
auto with_view(const In& array, const auto& function) {
    return array.dtype() == nb::dtype<float>() ? function(view_of<const float>(array))
                                               : function(view_of<const double>(array));
}

inline Samples samples_of(const In& array) {
    return with_view(array, [](auto view) { return Samples(view); });
}

/// Lets Python handle its signals now and then. If a handler raises, it cancels the work and leaves that error set.
bool check_signals(const Progress& progress);

auto without_gil(const auto& work) {
    const nb::gil_scoped_release released;
    return work();
}

// Read-only arrays, which a property ties to its model.

inline auto borrowed(std::span<const double> values) {
    return nb::ndarray<nb::numpy, const double, nb::ndim<1>>(values.data(), {values.size()});
}

inline auto borrowed(MatrixView<const double> matrix) {
    return nb::ndarray<nb::numpy, const double, nb::ndim<2>>(
        matrix.data, {static_cast<std::size_t>(matrix.rows), static_cast<std::size_t>(matrix.columns)}, {},
        {matrix.stride, 1});
}

/// An array that takes over a vector or a matrix.
template <class Values>
auto owned(Values values) {
    auto* kept = new Values(std::move(values));
    const nb::capsule owner(kept, [](void* pointer) noexcept { delete static_cast<Values*>(pointer); });
    using Array = nb::ndarray<nb::numpy, std::remove_pointer_t<decltype(kept->data())>>;
    if constexpr (std::ranges::range<Values>) {
        return Array(kept->data(), {kept->size()}, owner);
    } else {
        return Array(kept->data(), {static_cast<std::size_t>(kept->rows()), static_cast<std::size_t>(kept->columns())},
                     owner);
    }
}

void bind_models(nb::module_& module);
void bind_fits(nb::module_& module);

}  // namespace lowdim::python
