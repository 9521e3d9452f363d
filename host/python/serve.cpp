// The short way from a NumPy array to its scores. DLPack's capsules, and the choice of a device, would each take longer
// than the product.
#include "python/bridge.hpp"

namespace lowdim::python {
namespace {

/// An array's memory, by Python's buffer protocol.
class Exported {
public:
    Exported(nb::handle array, int flags) {
        if (PyObject_GetBuffer(array.ptr(), &buffer_, flags | PyBUF_STRIDES | PyBUF_FORMAT) != 0) PyErr_Clear();
    }
    ~Exported() { PyBuffer_Release(&buffer_); }
    Exported(const Exported&) = delete;
    Exported& operator=(const Exported&) = delete;

    /// Nothing, unless it is rows of `T`. NumPy gives another format to those that are packed or byte-swapped.
    template <Real T>
    std::optional<MatrixView<T>> rows() const {
        constexpr Index kSize = sizeof(T);
        if (buffer_.obj == nullptr || buffer_.ndim != 2 || std::string_view(buffer_.format) != (kSize == 4 ? "f" : "d"))
            return std::nullopt;
        const MatrixView<T> view{static_cast<T*>(buffer_.buf), buffer_.shape[0], buffer_.shape[1],
                                 buffer_.strides[0] / kSize};
        return view.rows > 0 && buffer_.strides[1] == kSize && view.stride >= view.columns ? std::optional(view)
                                                                                           : std::nullopt;
    }

private:
    Py_buffer buffer_{};
};

/// The GIL guards what it looks up once. A static's own guard could wait for a thread that waits for the GIL.
template <Real T>
nb::object empty(Index rows, Index columns) {
    static nb::handle function;
    static nb::handle dtype;
    if (!function) {
        const nb::module_ numpy = nb::module_::import_("numpy");
        dtype = numpy.attr("dtype")(std::same_as<T, float> ? "f4" : "f8").release();
        function = nb::getattr(numpy, "empty").release();
    }
    return function(nb::make_tuple(rows, columns), dtype);
}

/// Returns the scores, in `out` unless that is None, or else None.
template <Real T>
nb::object serve_as(const Model& model, MatrixView<T> rows, nb::object out) try {
    constexpr double kForOneThread = 1 << 24;
    constexpr double kTooShortToYield = 1 << 20;
    static const Device kCpu = Device::cpu({.threads = 1});
    const double operations = model.operations(rows.rows);
    if (rows.columns != model.columns() || operations > kForOneThread) return nb::none();
    if (out.is_none()) out = empty<T>(rows.rows, model.n_components());
    const Exported to(out, PyBUF_WRITABLE);
    const std::optional scores = to.rows<T>();
    if (!scores) return nb::none();
    const auto work = [&] { model.transform(kCpu, rows, *scores); };
    operations > kTooShortToYield ? without_gil(work) : work();
    return out;
} catch (const Error&) {
    return nb::none();
}

}  // namespace

nb::object serve(const Model& model, nb::handle rows, nb::handle out) {
    const Exported from(rows, 0);
    if (const auto narrow = from.rows<float>()) return serve_as(model, *narrow, nb::borrow(out));
    if (const auto wide = from.rows<double>()) return serve_as(model, *wide, nb::borrow(out));
    return nb::none();
}

}  // namespace lowdim::python
