#include "methods/pca/used_columns.hpp"

#include "methods/sparse_map.hpp"

namespace lowdim::methods::pca {
namespace {

/// Those that have entries, and enough others that the rows stay wide.
std::vector<Index> used_columns(const Samples& rows, int threads) {
    std::vector<bool> is_used(rows.columns());
    for_each_sparse_block(rows, threads, [&](const SparseBlock& block, Index) {
        for (Index at = block.starts.front(); at < block.starts.back(); ++at) is_used[block.columns[at]] = true;
    });
    Index lacking = rows.rows() + 1 - std::ranges::count(is_used, true);
    std::vector<Index> used;
    for (Index j = 0; j < rows.columns(); ++j) {
        if (is_used[j] || lacking-- > 0) used.push_back(j);
    }
    return used;
}

void widen(ComponentsState& model, std::span<const Index> used, Index columns) {
    const auto spread = [&](std::span<const double> values, std::span<double> to) {
        for (std::size_t k = 0; k < used.size(); ++k) to[used[k]] = values[k];
    };
    Standardization& own = model.standardization;
    for (std::vector<double>* values : {&own.mean, &own.mean_remainder, &own.scale, &own.deviation}) {
        const std::vector<double> few = std::exchange(*values, std::vector(columns, values == &own.scale ? 1.0 : 0.0));
        spread(few, *values);
    }
    const Matrix<double> narrow = std::exchange(model.components, zeros<double>(model.n_components(), columns));
    for (Index k = 0; k < narrow.rows(); ++k) spread(narrow.row(k), model.components.row(k));
    for (Index& j : model.screening.constant_columns) j = used[j];
}

}  // namespace

std::shared_ptr<ComponentsState> on_used_columns(
    const Group& group, Backend& backend, const Samples& share, Index count,
    const std::function<std::shared_ptr<ComponentsState>(const Samples&)>& fit) {
    const Index columns = share.columns();
    if (!share.is_sparse() || group.size() > 1) return fit(share);
    if (count > std::min(share.rows(), columns)) return fit(share);  // which refuses that count
    check_host_memory(static_cast<double>(count) * static_cast<double>(columns) * sizeof(double),
                      fmt::format("{} of {} columns", counted(count, "component"), columns),
                      "`keep` fewer, or choose a few thousand columns with `top_variable`");
    if (columns < kManyColumns || columns < 2 * share.rows() || share.nonzeros() > 16 * columns) return fit(share);

    check_reachable(backend, share);
    const Samples rows = on_host(backend, share);
    const std::vector<Index> used = used_columns(rows, backend.on_host().info.cores);
    if (2 * std::ssize(used) > columns) return fit(share);
    check_finite(backend.on_host(), rows);  // while the columns have their own numbers
    std::shared_ptr<ComponentsState> model = fit(with_columns(rows, places_of(used, columns), std::ssize(used)));
    widen(*model, used, columns);
    return model;
}

}  // namespace lowdim::methods::pca
