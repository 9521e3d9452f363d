#include "methods/embedding/shifted_factor.hpp"

#include <bit>

namespace lowdim::methods {
namespace {

/// The non-zeros of AᵀA, estimated from 64 of its rows. Each of those has a bit.
double normal_entries(const SparseMatrix& a) {
    const Index sampled = std::min<Index>(a.rows(), 64);
    std::vector<std::uint64_t> own(a.rows());
    std::vector<std::uint64_t> met(a.rows());
    for (Index i = 0; i < sampled; ++i) own[i * a.rows() / sampled] = std::uint64_t{1} << i;
    for (Index row = 0; row < a.rows(); ++row) {
        const std::span columns(&a.columns[a.row_starts[row]], a.row_starts[row + 1] - a.row_starts[row]);
        std::uint64_t present = 0;
        for (const Index column : columns) present |= own[column];
        if (present == 0) continue;
        for (const Index column : columns) met[column] |= present;
    }
    double found = 0;
    for (const std::uint64_t bits : met) found += std::popcount(bits);
    return found * static_cast<double>(a.rows()) / static_cast<double>(sampled);
}

}  // namespace

ShiftedFactor factor_shifted(backend::HostBackend& cpu, const SparseMatrix& a, double other_bytes,
                             const ProgressCallback& progress) {
    const auto check_room = [&](double bytes, std::string_view what, double entries) {
        check_host_memory(
            bytes,
            fmt::format("the embedding of {} rows, with a sparse {} of {:.3g} entries,", a.rows(), what, entries),
            "fit on fewer rows and transform the rest, or lower `n_neighbors`");
    };
    report(progress, {"ordering", 0, 0});
    const Stage ordering(cpu, "ordering");
    const double entries = normal_entries(a);
    check_room(2 * sizeof(Index) * entries, "matrix", entries);
    std::unique_ptr<backend::NormalFactor> factor = cpu.analyze(a);
    check_room(factor->cost().bytes + other_bytes, "factor", factor->cost().entries);

    const double mean_diagonal = dot(a.values, a.values) / static_cast<double>(a.rows());
    for (const double share : {1e-14, 1e-12, 1e-10, 1e-8}) {
        report(progress, {"factor", 0, 0});
        const Stage stage(cpu, "factor", {factor->cost().operations});
        if (factor->factor(share * mean_diagonal)) return {std::move(factor), share * mean_diagonal};
    }
    throw NumericalError("the weights are too uneven for the embedding's matrix to be factored: raise `reg`");
}

}  // namespace lowdim::methods
