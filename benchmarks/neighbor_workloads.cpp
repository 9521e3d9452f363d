#include <set>

#include "checks/lle_reference.hpp"
#include "workload.hpp"

namespace bench {
namespace {

template <Real T>
AnyMatrix without_copies(MatrixView<const T> x) {
    std::set<std::vector<T>> seen;
    std::vector<Index> firsts;
    for (Index i = 0; i < x.rows; ++i) {
        if (seen.emplace(x.row(i).begin(), x.row(i).end()).second) firsts.push_back(i);
    }
    Matrix<T> distinct(std::ssize(firsts), x.columns);
    for (Index i = 0; i < distinct.rows(); ++i) std::ranges::copy(x.row(firsts[i]), &distinct(i, 0));
    return distinct;
}

}  // namespace

Workload neighbors(const Data& data, Index count) {
    return {0,
            checked_run(
                [=](const Device& device, const HostView& x) { return find_neighbors(device, samples_of(x), {count}); },
                [&data](const Device&, const Neighbors& found) { return share_of_wrong_lists(data.view(), found); })};
}

Workload lle(const Data& data, Index count) {
    const auto distinct = share(std::visit([](const auto& x) { return without_copies(x); }, data.view()));
    const LleOptions options{.keep = count, .allow_disconnected = true};
    return {.tolerance = 1e-6,
            .run = checked_run(
                [=](const Device& device, const HostView& x) { return fit_lle(device, samples_of(x), options); },
                [reference = share(LleReference(view_of(*distinct)))](const Device&, const Lle& model) {
                    return reference->error(model);
                }),
            .input = distinct};
}

// A picture has no one right answer, and how faithful it can be depends on the data. Chance has an error of 0.5.
Workload umap(const Data& data, Index count) {
    return {0.4, checked_run(
                     [=](const Device& device, const HostView& x) {
                         return fit_umap(device, samples_of(x), {.keep = count, .n_epochs = 200});
                     },
                     [&data](const Device& device, const Umap& model) {
                         const ScoreOptions options{.n_neighbors = std::min<Index>(10, (data.rows() - 1) / 2),
                                                    .sample = 500};
                         return 1 -
                                score_neighbors(device, model, samples_of(data.view()), options).trustworthiness.value;
                     })};
}

}  // namespace bench
