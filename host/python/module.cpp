// lowdim._core: devices, errors and signals. The estimators around it are Python.
#include <array>
#include <chrono>
#include <map>

#include "python/bridge.hpp"

namespace lowdim::python {
namespace {

std::string python_name(std::string_view name) {
    static const std::map<std::string_view, std::string_view> kNames{
        {"keep", "n_components"},     {"variance", "n_components"}, {"solver", "svd_solver"},
        {"tolerance", "tol"},         {"max_sweeps", "tol"},        {"covariance", "covariance_eigh"},
        {"weights", "sample_weight"}, {"variant", "method"}};
    return std::string(kNames.contains(name) ? kNames.at(name) : name);
}

std::string spell(std::string_view option, std::string_view value) {
    if (option == "drop") return "`DataFrame.drop`";
    const std::string quote = value.find_first_not_of("0123456789") == std::string_view::npos ? "" : "'";
    return "`" + python_name(option) + (value.empty() ? "`" : "=" + quote + python_name(value) + quote + "`");
}

/// A message with the options under scikit-learn's names.
std::string in_python_terms(std::string_view message) { return reworded(message, spell); }

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    const auto raise = [](PyObject* kind, const Error& error) {
        const std::string message = in_python_terms(error.what());
        const nb::object raised =
            nb::handle(kind)(nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace")));
        raised.attr("argument") = error.argument.empty() ? std::nullopt : std::optional(python_name(error.argument));
        raised.attr("row") = error.row;
        raised.attr("column") = error.column;
        PyErr_SetObject(kind, raised.ptr());
    };
    try {
        std::rethrow_exception(thrown);
    } catch (const Cancelled&) {
        return;  // with the signal handler's own error
    } catch (const InvalidArgument& error) {
        raise(PyExc_ValueError, error);
    } catch (const DataError& error) {
        raise(PyExc_ValueError, error);
    } catch (const NumericalError& error) {
        raise(PyExc_ValueError, error);
    } catch (const IoError& error) {
        raise(PyExc_OSError, error);
    } catch (const OutOfMemory& error) {
        raise(PyExc_MemoryError, error);
    } catch (const Error& error) {
        raise(PyExc_RuntimeError, error);
    }
}

Memory memory_of(const auto& array) {
    return array.device_type() == nb::device::cpu::value ? Memory::host : Memory::device;
}

/// A GPU's handles are slow to make, and serve one thread at a time. So each thread keeps its own, unless it is to be
/// `unshared`.
Device device_for(const std::string& name, double operations, std::optional<int> data_on, int threads, bool unshared) {
    thread_local std::map<std::pair<std::vector<int>, int>, Device> opened;
    const auto open_gpus = [&](const std::vector<int>& indices) {
        if (!unshared && opened.contains({indices, threads})) return opened.at({indices, threads});

        // One GPU runs on CUDA's legacy default stream, which is the one that DLPack's producers are told of.
        CudaOptions options{.host = {threads}};
        if (indices.size() == 1) options.stream = nullptr;
        const Device gpu = without_gil([&] { return Device::gpus(indices, options); });
        return unshared ? gpu : opened.emplace(std::pair(indices, threads), gpu).first->second;
    };
    return choose_device(
               {.name = name, .operations = operations, .data_on = data_on, .cpu = {threads}, .open_gpus = open_gpus})
        .device;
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

// Taking the GIL from a busy thread costs milliseconds, so it is not done at every call.
bool check_signals(const Progress& /*progress*/) {
    using Clock = std::chrono::steady_clock;
    thread_local Clock::time_point last;
    if (Clock::now() - last < std::chrono::milliseconds(100)) return true;
    const nb::gil_scoped_acquire held;
    last = Clock::now();
    return PyErr_CheckSignals() == 0;
}

NB_MODULE(_core, module) {
    nb::register_exception_translator(translate);
    nb::set_leak_warnings(false);  // of models that outlive the interpreter, as in a notebook's globals
    module.attr("version") = version();
    module.def("in_python_terms", in_python_terms);

    nb::class_<Samples>(module, "Samples").def("slice_rows", &Samples::slice_rows, nb::keep_alive<0, 1>());
    module.def("sparse_samples", sparse_samples);
    nb::class_<Device>(module, "Device")
        .def("hold",
             [](const Device& device, const In& data) {
                 return without_gil([&, samples = samples_of(data)] { return device.hold(samples); });
             })
        .def_prop_ro("id", [](const Device& device) { return device.info().id; })
        .def_prop_ro("warnings", [](const Device& device) { return device.info().warnings; });
    using namespace nb::literals;
    module.def("choose_device", device_for, "name"_a, "operations"_a = 0, "data_on"_a = nb::none(), "threads"_a = 0,
               "unshared"_a = false);

    bind_models(module);
    bind_fits(module);
    bind_neighbors(module);
}

}  // namespace lowdim::python
