// Python's arrays and sources of rows, as the library's samples and views.
#include <array>

#include "python/bridge.hpp"

namespace lowdim::python {
namespace {

Memory memory_of(const auto& array) {
    return array.device_type() == nb::device::cpu::value ? Memory::host : Memory::device;
}

Element element_in(const auto& array) {
    const nb::dlpack::dtype half{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16, 1};
    const std::array types{nb::dtype<std::uint8_t>(), nb::dtype<std::int8_t>(), half, nb::dtype<float>(),
                           nb::dtype<double>()};
    if (std::ranges::count(types, array.dtype()) == 0)
        throw nb::type_error("an array must hold uint8, int8, float16, float32 or float64");
    return static_cast<Element>(std::ranges::find(types, array.dtype()) - types.begin());
}

using Line = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig>;

Indices indices_in(const Line& array) {
    const auto size = static_cast<Index>(array.size());
    if (array.dtype() == nb::dtype<std::int32_t>()) return {static_cast<const std::int32_t*>(array.data()), size};
    if (array.dtype() == nb::dtype<std::int64_t>()) return {static_cast<const std::int64_t*>(array.data()), size};
    throw nb::type_error("the indices of a sparse matrix must be int32 or int64");
}

/// Samples that keep the arrays alive.
Samples sparse_samples(Index rows, Index columns, bool is_csr, const Line& starts, const Line& indices,
                       const Line& values) {
    const Element element = element_in(values);
    const SparseView view{rows,
                          columns,
                          indices_in(starts),
                          indices_in(indices),
                          {values.data(), static_cast<Index>(values.size()), element},
                          is_csr ? SparseFormat::csr : SparseFormat::csc,
                          memory_of(starts)};
    const Samples samples = without_gil([&] {
                                return Samples(view);
                            }).held_by(std::make_shared<std::array<Line, 3>>(std::array{starts, indices, values}));
    return element == Element::f32 ? samples : samples.in_float64();
}

/// Rows that a Python function writes into each block, as `read(first, block)`.
template <Real T>
class PythonSource final : public RowSource<T> {
public:
    PythonSource(Index rows, Index columns, nb::callable read)
        : rows_(rows), columns_(columns), read_(std::move(read)) {}
    ~PythonSource() override {
        const nb::gil_scoped_acquire held;
        read_.reset();
    }
    PythonSource(const PythonSource&) = delete;
    PythonSource& operator=(const PythonSource&) = delete;

    Index rows() const override { return rows_; }
    Index columns() const override { return columns_; }

    void read(Index first, MatrixView<T> block) override {
        const nb::gil_scoped_acquire held;
        const std::array shape{static_cast<std::size_t>(block.rows), static_cast<std::size_t>(block.columns)};
        const std::array<std::int64_t, 2> strides{block.stride, 1};
        read_(
            first,
            nb::ndarray<nb::numpy, T>(block.data, 2, shape.data(), {}, strides.data()).cast(nb::rv_policy::reference));
    }

private:
    Index rows_;
    Index columns_;
    nb::callable read_;
};

template <Real T>
Samples source_of(Index rows, Index columns, const nb::callable& read) {
    const auto source = std::make_shared<PythonSource<T>>(rows, columns, read);
    return Samples(*source).held_by(source);
}

}  // namespace

Samples samples_of(const In& data, Dtype scores) {
    if (const auto* const* sparse = std::get_if<const Samples*>(&data)) return **sparse;
    const auto& array = std::get<Dense>(data);
    const Samples samples(array.data(), element_in(array), array.shape_ptr()[0], array.shape_ptr()[1],
                          {array.stride(0), array.stride(1)}, memory_of(array));
    return samples.element() == Element::f32 || scores == Dtype::f32 ? samples : samples.in_float64();
}

AnyView view_of(const Out& array) {
    const Index rows = array.shape_ptr()[0];
    const Index columns = array.shape_ptr()[1];
    const Index stride = rows > 1 && columns > 0 ? array.stride(0) : columns;
    if (stride < columns || (rows > 0 && columns > 1 && array.stride(1) != 1))
        throw InvalidArgument("each row of `out` must be contiguous, and follow the one before, as in C's order");
    if (array.dtype() == nb::dtype<float>())
        return {static_cast<float*>(array.data()), rows, columns, stride, memory_of(array)};
    if (array.dtype() != nb::dtype<double>()) throw InvalidArgument("`out` must hold float32 or float64");
    return {static_cast<double*>(array.data()), rows, columns, stride, memory_of(array)};
}

void bind_samples(nb::module_& module) {
    nb::class_<Samples>(module, "Samples").def("slice_rows", &Samples::slice_rows, nb::keep_alive<0, 1>());
    module.def("sparse_samples", sparse_samples);
    module.def("source_samples", [](Index rows, Index columns, bool is_float32, const nb::callable& read) {
        return (is_float32 ? source_of<float> : source_of<double>)(rows, columns, read);
    });
}

}  // namespace lowdim::python
