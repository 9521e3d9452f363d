// Between Python's arrays and the library's views, and out of the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "lowdim/lowdim.hpp"

namespace lowdim::python {

namespace nb = nanobind;

/// A NumPy array or a DLPack capsule.
using Dense = nb::ndarray<nb::ro, nb::ndim<2>>;
using Out = nb::ndarray<nb::ndim<2>>;

/// The rows' weights, if they have any.
using Weights = std::optional<nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>>;
inline std::span<const double> span_of(const Weights& weights) {
    return weights ? std::span(weights->data(), weights->size()) : std::span<const double>();
}

/// A `SizeChoice` in types that pickle.
using PlainSize = std::tuple<Index, double, double>;
using PlainChoice = std::tuple<PlainSize, std::vector<PlainSize>, double, Index, Index, Metric>;

/// Samples of either kind. Those that are no dense array come from `sparse_samples` or `source_samples`.
using In = std::variant<const Samples*, Dense>;

/// The array where it lies. Bytes and float16 are computed in float64, as in scikit-learn, unless they are
/// to give scores in float32.
Samples samples_of(const In& data, Dtype scores = Dtype::f64);
AnyView view_of(const Out& array);

/// Lets Python handle its signals now and then. If a handler raises, it cancels the work and leaves that error set.
bool check_signals(const Progress& progress);

auto without_gil(const auto& work) {
    const nb::gil_scoped_release released;
    return work();
}

/// Calls `work(samples)` outside the GIL.
auto on_samples(const In& data, const auto& work) {
    return without_gil([&, samples = samples_of(data)] { return work(samples); });
}

/// A message with the options under scikit-learn's names.
std::string in_python_terms(std::string_view message);

/// For work on a slice, whose errors are to number its rows among all.
void counting_from(Index first_row, const auto& work) try { work(); } catch (const RowError& error) {
    throw error.after(first_row);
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

/// As SciPy's constructor takes it.
inline nb::tuple owned_arrays(SparseMatrix matrix) {
    return nb::make_tuple(owned(std::move(matrix.values)), owned(std::move(matrix.columns)),
                          owned(std::move(matrix.row_starts)));
}

/// The scores of a few rows of float32 or float64, from the calling thread, in `out` unless that is None. It gives None
/// for any other job, and for any fault, which `Model.map` then names.
nb::object serve(const Model& model, nb::handle rows, nb::handle out);

void bind_models(nb::module_& module);
void bind_neighbors(nb::module_& module);
void bind_fits(nb::module_& module);
void bind_samples(nb::module_& module);
void bind_steps(nb::module_& module);
void bind_reports(nb::module_& module);

}  // namespace lowdim::python
