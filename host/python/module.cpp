// lowdim._core: devices, errors and signals. The estimators around it are Python.
#include <array>
#include <chrono>

#include "python/bridge.hpp"

namespace lowdim::python {
namespace {

/// With the options under scikit-learn's names.
std::string in_python_terms(std::string message) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kTerms{{
        {"`keep`", "`n_components`"},
        {"`variance`", "`n_components`"},
        {"`solver` svd", "`svd_solver` 'full'"},
        {"`solver` to covariance", "`svd_solver` to 'covariance_eigh'"},
        {"`solver`", "`svd_solver`"},
        {"`tolerance`", "`tol`"},
        {"raise `max_sweeps`", "raise `tol`"},
        {" with `drop`", ""},
    }};
    for (const auto& [own, theirs] : kTerms) {
        for (std::size_t at = 0; (at = message.find(own, at)) != std::string::npos; at += theirs.size())
            message.replace(at, own.size(), theirs);
    }
    return message;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    const auto raise = [](PyObject* kind, const Error& error) {
        PyErr_SetString(kind, in_python_terms(error.what()).c_str());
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

}  // namespace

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

    // CUDA's legacy default stream, which is the one that DLPack's producers are told of.
    nb::class_<Device>(module, "Device")
        .def_static("cpu", [](int threads) { return Device::cpu({threads}); })
        .def_static("cuda",
                    [](int index, int threads) {
                        return without_gil([&] { return Device::cuda(index, {.stream = nullptr, .host = {threads}}); });
                    })
        .def_prop_ro("id", [](const Device& device) { return device.info().id; })
        .def_prop_ro("warnings", [](const Device& device) { return device.info().warnings; });
    module.def("repays_gpu", repays_gpu);
    module.def("gpu_count", [] { return list_devices().devices.size() - 1; });

    bind_models(module);
    bind_fits(module);
}

}  // namespace lowdim::python
