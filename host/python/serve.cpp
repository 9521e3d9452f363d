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

template <Real T>
bool serve_as(const Model& model, const Exported& from, const Exported& to) try {
    constexpr double kForOneThread = 1 << 24;
    constexpr double kTooShortToYield = 1 << 20;
    static const Device kCpu = Device::cpu({.threads = 1});
    const std::optional rows = from.rows<T>();
    const std::optional scores = to.rows<T>();
    if (!rows || !scores) return false;
    const double operations = model.operations(rows->rows);
    if (operations > kForOneThread) return false;
    const auto work = [&] { model.transform(kCpu, *rows, *scores); };
    operations > kTooShortToYield ? without_gil(work) : work();
    return true;
} catch (const Error&) {
    return false;
}

}  // namespace

bool serve(const Model& model, nb::handle rows, nb::handle scores) {
    const Exported from(rows, 0);
    const Exported to(scores, PyBUF_WRITABLE);
    return serve_as<float>(model, from, to) || serve_as<double>(model, from, to);
}

}  // namespace lowdim::python
