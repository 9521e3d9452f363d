#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lowdim/device.hpp"
#include "lowdim/progress.hpp"
#include "lowdim/screening.hpp"
#include "lowdim/sparse/steps.hpp"
#include "lowdim/sparse/view.hpp"

namespace lowdim {

namespace detail {

struct ModelState;

template <class Data>
concept HoldsDoubles = std::derived_from<Data, RowSource<double>> ||
    std::convertible_to<Data, MatrixView<const double>> || requires(const Data& data) {
    std::span<const double>(data.data(), 0);
} || requires(const Data& data) {
    std::span<const double>(data.memptr(), 0);
};

/// A result as a `Matrix` of the data's precision, unless only the running program knows that.
template <class Data>
auto typed_as(AnyMatrix result) {
    if constexpr (std::same_as<Data, Samples> || std::same_as<Data, AnyMatrix> || std::same_as<Data, SparseView> ||
                  std::derived_from<Data, SparseSource> || requires { &Data::operator Samples; }) {
        return result;
    } else {
        return std::get<Matrix<std::conditional_t<HoldsDoubles<Data>, double, float>>>(std::move(result));
    }
}

}  // namespace detail

/// All that a model consists of. docs/model-files.md lists the names for each kind.
struct ModelContents {
    struct Array {
        std::string name;
        std::vector<Index> shape;
        Samples values;  ///< rows of `float` or `double` with no padding; one row for a vector
    };

    std::map<std::string, std::string> fields;  ///< each a word, or JSON
    std::vector<Array> arrays;
};

/// A fitted model of any kind. It is immutable, cheap to copy, safe to share between threads, and runs on any device in
/// either precision. It keeps a prepared copy of itself for each device and precision that uses it.
class LOWDIM_API Model {
public:
    /// A copy of the model that has these contents. Throws `DataError` if they are inconsistent.
    static Model from(const ModelContents& contents);
    const ModelContents& contents() const;  ///< whose arrays last as long as the model

    std::string_view kind() const;  ///< "zscale", "pca", "svd", "network", "lle", "umap", or a projection's kind
    Index columns() const;          ///< of the data
    Index n_components() const;     ///< of the scores
    const std::vector<std::string>& warnings() const;

    /// A copy that puts rows through these steps first. It must have been fitted on rows that went through them.
    Model after(const Steps& steps) const;
    const Steps& steps() const;

    /// A copy of a PCA that is not rotated, an SVD, a network or a standard LLE, with only its first components. Throws
    /// `InvalidArgument` for any other, of which the first components are no model. A PCA may keep none, and is then
    /// all noise.
    Model truncated(Index keep) const;

    /// The columns of its own arrays, and of what `inverse_transform` gives, which undoes no step.
    Index columns_after_steps() const;

    /// What its fit set aside. A loaded model, or a group's above rank 0, has only the warnings that name it.
    const Screening& screening() const;

    /// The same model as a `Pca`, a `LinearModel` or the like, if it is one.
    template <class Kind>
    std::optional<Kind> as() const;

    /// Data to scores. They are a `Matrix` of the data's precision, or for `Samples` and sparse data an `AnyMatrix`, in
    /// host memory if the data is and else in the device's.
    template <std::convertible_to<Samples> Data>
    auto transform(const Device& device, Data&& data, const ProgressCallback& progress = {}) const {
        return detail::typed_as<std::remove_cvref_t<Data>>(mapped(device, data, false, progress));
    }
    Matrix<float> transform(const Device& device, MatrixView<const float> data,
                            const ProgressCallback& progress = {}) const;
    Matrix<double> transform(const Device& device, MatrixView<const double> data,
                             const ProgressCallback& progress = {}) const;

    /// Scores to data, in its own units. Throws `InvalidArgument` unless the model `has_inverse`.
    template <std::convertible_to<Samples> Data>
    auto inverse_transform(const Device& device, Data&& scores) const {
        return detail::typed_as<std::remove_cvref_t<Data>>(mapped(device, scores, true, {}));
    }
    Matrix<float> inverse_transform(const Device& device, MatrixView<const float> scores) const;
    Matrix<double> inverse_transform(const Device& device, MatrixView<const double> scores) const;
    bool has_inverse() const;

    /// The transforms into the caller's memory, on the host or the device. That is of the input's precision or a higher
    /// one, and may not overlap it.
    void transform(const Device& device, const Samples& data, const AnyView& scores,
                   const ProgressCallback& progress = {}) const;
    void inverse_transform(const Device& device, const Samples& scores, const AnyView& data) const;

    /// `transform` of whole rows that lie one after another on the host. After a first call, a linear model's transform
    /// of a few rows on the CPU allocates nothing and wakes no thread, in this form and the one above.
    void transform(const Device& device, std::span<const float> rows, std::span<float> scores) const;
    void transform(const Device& device, std::span<const double> rows, std::span<double> scores) const;

    /// Queues a transform within a GPU's memory on the device's stream, and returns without waiting. After a first call
    /// it can be captured in a CUDA graph, which serves for as long as the model and the device last. `Device::wait`
    /// reports values that were not finite. On the CPU it is `transform`.
    void transform_async(const Device& device, const Samples& data, const AnyView& scores) const;

    /// The size of a transform, or its `inverse`, for `choose_device`.
    double operations(Index rows, bool inverse = false) const;

private:
    friend struct detail::Access;
    explicit Model(std::shared_ptr<const detail::ModelState> state) : state_(std::move(state)) {}

    AnyMatrix mapped(const Device& device, const Samples& in, bool inverse, const ProgressCallback& progress) const;

    std::shared_ptr<const detail::ModelState> state_;
};

/// A model that scales a row, z = (x − mean) / scale, and then multiplies it by its weights, if it has any.
class LOWDIM_API LinearModel : public Model {
public:
    /// A model of any weights, which it copies: scores = z · encoderᵀ, and z = scores · decoder. Its kind is "linear",
    /// which has no file, so `contents`, and all that needs them, throws `InvalidArgument`.
    static LinearModel of(std::span<const double> mean, std::span<const double> scale, MatrixView<const double> encoder,
                          MatrixView<const double> decoder, const Steps& steps = {});

    std::span<const double> mean() const;

    /// Each column's standard deviation (divisor N), or 1 for a column that is constant or only centred.
    std::span<const double> scale() const;

    /// The deviations themselves, whether or not it scales by them. Empty if its file has none.
    std::span<const double> deviation() const;

    /// For each row, ‖z − ẑ‖², where ẑ is the scaled row as its scores give it back.
    std::vector<double> reconstruction_error(const Device& device, const Samples& data) const;

private:
    friend struct detail::Access;
    using Model::Model;
};

}  // namespace lowdim
