#include "pca_workloads.hpp"

#include "bare.hpp"
#include "pca_reference.hpp"
#include "reference.hpp"
#include "runs.hpp"

namespace bench {
namespace {

Workload checked(const Matrix<float>& x, PcaReference reference, Index count, const auto& fit) {
    return {describe(x), kFloat32Tolerance,
            resident(x, fit, [count, reference = share(std::move(reference))](const Device&, const Pca& model) {
                return reference->error_of(model, count);
            })};
}

auto fit_with(const PcaOptions& options) {
    return [=](const Device& device, MatrixView<const float> x) { return fit_pca(device, x, options); };
}

Workload on_images(Inputs& inputs, PcaReference reference, Index count, const auto& fit) {
    Workload workload = checked(inputs.images(), std::move(reference), count, fit);
    workload.data += ", " + inputs.images_name();
    return workload;
}

Index image_components(const Inputs& inputs) { return inputs.small() ? 5 : 154; }

Workload by_solver(Inputs& inputs, PcaSolver solver) {
    const Index count = image_components(inputs);
    return on_images(inputs, PcaReference(inputs.images()), count, fit_with({.keep = count, .solver = solver}));
}

}  // namespace

Workload pca_for_variance(Inputs& inputs) {
    constexpr double kShare = 0.95;
    const Matrix<float>& x = inputs.images();
    const PcaReference reference(x);
    Workload workload = on_images(inputs, reference, reference.count_for(kShare), fit_with({.keep = Variance{kShare}}));
    workload.bare = [&x, r = share(correlation(x))] {
        bare::syrk(x);
        bare::syevd(*r);
    };
    return workload;
}

Workload pca_by_svd(Inputs& inputs) { return by_solver(inputs, PcaSolver::svd); }
Workload pca_randomized(Inputs& inputs) { return by_solver(inputs, PcaSolver::randomized); }

Workload pca_incremental(Inputs& inputs) {
    constexpr Index kBatches = 100;
    const Index count = image_components(inputs);
    return on_images(inputs, PcaReference(inputs.images()), count,
                     [=](const Device& device, MatrixView<const float> x) {
                         IncrementalPca accumulator(device, {.keep = count});
                         const Index length = x.rows / kBatches;
                         for (Index batch = 0; batch < kBatches; ++batch)
                             accumulator.partial_fit(x.slice_rows(batch * length, length));
                         return accumulator.fit();
                     });
}

Workload pca_wide(Inputs& inputs) {
    const Index count = inputs.wide_rank() / 2;
    return checked(inputs.wide(), PcaReference(inputs.wide(), inputs.wide_rank()), count, fit_with({.keep = count}));
}

}  // namespace bench
