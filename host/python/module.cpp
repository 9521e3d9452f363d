// lowdim._core: devices, errors and signals. The estimators around it are Python.
#include <nanobind/stl/function.h>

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

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    const auto raise = [](PyObject* kind, const Error& error) {
        const std::string message = in_python_terms(error.what());
        const nb::object raised =
            nb::handle(kind)(nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace")));
        raised.attr("argument") = error.argument.empty() ? std::nullopt : std::optional(python_name(error.argument));
        raised.attr("row") = error.row;
        raised.attr("column") = error.column;
        if (const auto* thin = dynamic_cast<const TooFewCells*>(&error)) {
            raised.attr("_worded") =
                nb::cpp_function([cells = *thin](const TooFewCells::Naming& row, const TooFewCells::Naming& column) {
                    return in_python_terms(cells.worded(row, column));
                });
        }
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

}  // namespace

std::string in_python_terms(std::string_view message) { return reworded(message, spell); }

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

    bind_samples(module);
    nb::class_<Device>(module, "Device")
        .def("hold",
             [](const Device& device, const In& data) {
                 return on_samples(data, [&](const Samples& rows) { return device.hold(rows); });
             })
        .def("copy",
             [](const Device& device, const In& data, const Out& to) {
                 on_samples(data, [&, out = view_of(to)](const Samples& rows) { device.copy(rows, out); });
             })
        .def_prop_ro("id", [](const Device& device) { return device.info().id; })
        .def_prop_ro("warnings", [](const Device& device) { return device.info().warnings; });
    using namespace nb::literals;
    module.def("choose_device", device_for, "name"_a, "operations"_a = 0, "data_on"_a = nb::none(), "threads"_a = 0,
               "unshared"_a = false);

    bind_steps(module);
    bind_models(module);
    bind_fits(module);
    bind_neighbors(module);
    bind_reports(module);
}

}  // namespace lowdim::python
