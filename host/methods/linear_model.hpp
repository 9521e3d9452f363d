#pragma once

#include "methods/model.hpp"

namespace lowdim::methods {

/// z = (x − mean) / scale. With no columns, z = x.
struct Standardization {
    /// Centres as these rows dictate, and z-scales too if it is to `standardize`.
    static Standardization of(const backend::PartMoments& moments, bool standardize, Screening& screening);

    /// The means and deviations, from one sweep.
    static Standardization fit(Backend& backend, const Samples& samples, const ProgressCallback& progress,
                               Screening& screening);

    backend::Scaling scaling(Direction direction, Index columns) const;
    void exchange(Archive& archive, Index columns = Archive::kAny);

    /// `exchange`, for a model that need not standardize.
    void exchange_if_any(Archive& archive, Index columns);

    std::vector<double> mean;
    std::vector<double> mean_remainder;  ///< what rounding to float64 took from the mean
    std::vector<double> scale;
    std::vector<double> deviation;  ///< only to be reported
};

class SparseMap;

/// The state of a `LinearModel`: scores = z · encoderᵀ, and z = scores · decoder.
struct LinearState : ModelState {
    /// The encoder or the decoder. With none, the scores are z itself.
    virtual std::optional<backend::Weights> weights(Backend& backend, Direction direction) const = 0;

    /// The model in the form that the device applies.
    virtual std::shared_ptr<const backend::RowMap> prepare(Backend& backend, Direction direction, Dtype dtype,
                                                           backend::Until until) const;

    /// The forward one, for sparse rows.
    virtual std::shared_ptr<const SparseMap> prepare_for_sparse(Backend& backend, Dtype dtype) const;

    /// `RowMap::apply` of the forward map, for sparse rows.
    virtual bool apply_to_sparse(Backend& backend, const backend::MapTask& task) const;

    Index columns() const override { return std::ssize(standardization.mean); }
    bool has_inverse() const override { return true; }
    double operations(Index rows, Direction direction) const override;
    void map(Backend& backend, Direction direction, const Samples& in, const AnyView& out,
             const ProgressCallback& progress) const override;
    void map_sparse(Backend& backend, const Samples& in, const AnyView& out,
                    const ProgressCallback& progress) const override {
        map(backend, Direction::forward, in, out, progress);
    }
    void queue(Backend& backend, const Samples& in, const AnyView& out) const override;

    /// The products and sums that each value of the input takes part in.
    virtual double operations_per_value(Direction direction) const;

    /// Exchanges a matrix with a row for each component, of which there are at least `fewest`.
    void exchange_weights(Archive& archive, const char* name, Matrix<double>& weights, Index fewest) const;

    Standardization standardization;
};

}  // namespace lowdim::methods
