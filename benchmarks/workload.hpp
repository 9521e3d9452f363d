// What is timed, and how it is checked. Each method's file makes these for any data.
#pragma once

#include <functional>

#include "data.hpp"

namespace bench {

/// Gives the error of the result that it holds.
using Check = std::function<double()>;

/// Does the timed work once, on an input that is on the host or the device.
using Run = std::function<Check(const Device&, const HostView&)>;

struct Workload {
    double tolerance;
    Run run;

    /// The bare BLAS and LAPACK calls that the CPU's time is held against, if there are any.
    std::function<void()> bare{};

    /// What `run` takes, if that is not the data itself.
    std::shared_ptr<const AnyMatrix> input{};
    bool only_from_host = false;

    /// How often `run` does the work, where once is too short to time.
    Index calls = 1;
};

/// What lowdim promises. A user's file may have columns of few distinct values, or a large offset.
inline double promised_tolerance(const Data& data) {
    if (data.dtype() == Dtype::f32) return data.from_user ? 1e-5 : 2e-6;
    return data.from_user ? 1e-8 : 1e-10;
}

/// The run that times `compute(device, x)`, and is checked by `error_of(device, result)`.
Run checked_run(const auto& compute, const auto& error_of) {
    return [=](const Device& device, const HostView& x) -> Check {
        return [=, result = share(compute(device, x))] { return error_of(device, *result); };
    };
}

inline AnyMatrix transform(const LinearModel& model, const Device& device, const HostView& x) {
    return std::visit([&](const auto& typed) -> AnyMatrix { return model.transform(device, typed); }, x);
}

inline AnyMatrix download(const Device& device, const HostView& x) {
    return std::visit([&](const auto& typed) -> AnyMatrix { return device.download(typed); }, x);
}

/// `count` is of components, nodes or neighbours. The data must outlive the result.
using MakeWorkload = Workload(const Data& data, Index count);

MakeWorkload zscale, covariance, covariance_of_bytes, eigensolver;
MakeWorkload scaled_pca, pca_for_variance, pca_of_bytes, pca_beside_bare_calls, pca_for_count, pca_by_covariance,
    pca_by_svd, pca_randomized, pca_incremental, serving;
MakeWorkload conjugate, sgd, pipeline;
MakeWorkload gaussian, gaussian_stored, sparse, hadamard;
MakeWorkload neighbors, lle, umap;

}  // namespace bench
