// A random projection of sparse rows, which needs its matrix a column at a time.
#include <numeric>

#include "methods/projection/state.hpp"
#include "methods/sparse_map.hpp"

namespace lowdim::methods {
namespace {

/// The transpose of the sparse matrix, with the scaling folded in.
std::unique_ptr<backend::RowMap> prepare_signs(Backend& backend, const backend::RandomMatrix& matrix,
                                               const backend::Scaling& scaling) {
    const backend::Signs signs = backend.signs(matrix);
    std::vector<Index> next(matrix.columns + 1);
    for (const backend::SparseEntry entry : signs.columns) ++next[entry / 2 + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());

    const NewBlock weights(next, Dtype::f64);
    std::vector<double> offsets(matrix.rows);
    for (SparseColumn k = 0; k < matrix.rows; ++k) {
        for (Index at = signs.row_starts[k]; at < signs.row_starts[k + 1]; ++at) {
            const Index j = signs.columns[at] / 2;
            const double value = value_of(signs.columns[at], matrix.factor);
            weights.columns[next[j]] = k;
            static_cast<double*>(weights.values)[next[j]++] = value * scaling[j].factor();
            offsets[k] += value * scaling[j].shift();
        }
    }
    return backend.prepare_sparse_pair(weights.block, offsets);
}

}  // namespace

std::shared_ptr<const SparseMap> ProjectionState::prepare_for_sparse(Backend& backend, Dtype dtype) const {
    if (!density) return LinearState::prepare_for_sparse(backend, dtype);
    const auto made = std::make_shared<SparseMap>(standardization, inputs);
    made->map = prepare_signs(backend, matrix(), made->scaling());
    return made;
}

// A Hadamard transform needs each row dense anyway.
void ProjectionState::map_sparse(Backend& backend, const Samples& in, const AnyView& out,
                                 const ProgressCallback& progress) const {
    if (own_kind != ProjectionKind::hadamard) return LinearState::map_sparse(backend, in, out, progress);
    ModelState::map_sparse(backend, in, out, progress);  // NOLINT(bugprone-parent-virtual-call)
}

// A large Gaussian matrix is drawn in bands, each of which gives some columns of the scores.
bool ProjectionState::apply_to_sparse(Backend& backend, const backend::MapTask& task) const {
    const Index band = round_up(1 + (Index{1} << 22) / inputs, backend::kSparseLanes);
    if (density || band >= outputs) return LinearState::apply_to_sparse(backend, task);

    const Dtype dtype = samples_in(task.out).dtype();
    const SparseMap scaled(standardization, inputs);
    const Samples held = backend.hold(scaled.rows(backend, task.in, dtype));
    for (Index first = 0; first < outputs; first += band) {
        const Index count = std::min(band, outputs - first);
        const auto map = backend.prepare_for_sparse(scaled.scaling(),
                                                    dense_entries(backend, matrix().slice_rows(first, count)), dtype);
        const AnyView out = std::visit([&](auto view) { return AnyView(view.slice_columns(first, count)); }, task.out);
        const auto tell = [&](double share) {
            task.report((static_cast<double>(first) + share * static_cast<double>(count)) /
                        static_cast<double>(outputs));
        };
        if (!map->apply({held, out, task.threads, tell})) return false;
    }
    return true;
}

}  // namespace lowdim::methods
