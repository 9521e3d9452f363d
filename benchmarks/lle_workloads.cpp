#include "lle_workloads.hpp"

#include "lle_reference.hpp"
#include "runs.hpp"

namespace bench {
namespace {

template <Real T>
Workload lle(const Matrix<T>& x, const std::string& name) {
    return {fmt::format("{}, {}", describe(x), name), 1e-8,
            resident(
                x, [](const Device& device, auto data) { return fit_lle(device, data); },
                [reference = share(LleReference(x.view()))](const Device&, const Lle& model) {
                    return reference->error(model);
                })};
}

}  // namespace

Workload neighbors_of_images(Inputs& inputs) {
    const Matrix<float>& x = inputs.images();
    return {fmt::format("{}, {}", describe(x), inputs.images_name()), 0,
            resident(
                x, [](const Device& device, auto data) { return find_neighbors(device, data); },
                [&x](const Device&, const Neighbors& found) { return share_of_wrong_lists(x.view(), found); })};
}

Workload lle_of_roll(Inputs& inputs) { return lle(inputs.roll(), "swiss roll"); }
Workload lle_of_images(Inputs& inputs) { return lle(inputs.few_images(), inputs.images_name()); }

}  // namespace bench
