#include "methods/lle/shifted_factor.hpp"

#include <numeric>

namespace lowdim::methods {

ShiftedFactor factor_shifted(backend::HostBackend& cpu, const ResidualMatrix& a, double other_bytes,
                             const ProgressCallback& progress) {
    constexpr std::string_view kRemedy = "fit on fewer rows and transform the rest, or lower `n_neighbors`";
    const auto describe = [&](std::string_view what, double entries) {
        return fmt::format("the embedding of {} rows, with a sparse {} {:.3g} entries,", a.points(), what, entries);
    };
    const auto check_entries = [&](Index count) {
        constexpr double kMostEntries = 1.5e9;  // the orderings count in 32 bits, and need some room
        const auto entries = static_cast<double>(count);
        check_host_memory(20 * entries, describe("matrix of", entries), kRemedy);
        if (entries > kMostEntries) fail<DataError>("{} is too large: {}", describe("matrix of", entries), kRemedy);
    };

    const Stage ordering(cpu, "ordering");
    const backend::SymmetricMatrix m = a.normal_matrix(check_entries, progress);
    const double room = std::max(free_host_bytes() - other_bytes, 0.0) / sizeof(double);
    std::unique_ptr<backend::SparseFactor> factor = cpu.analyze(m, room);
    const double entries = factor->cost().entries;
    if (entries > room)
        fail<OutOfMemory>("{} needs more memory than is free: {}", describe("factor of over", entries), kRemedy);

    const double mean_diagonal = std::reduce(m.diagonal.begin(), m.diagonal.end()) / m.size();
    const auto tell = [&](double share) { report(progress, {"factor", static_cast<Index>(100 * share), 100}); };
    for (const double share : {1e-14, 1e-12, 1e-10, 1e-8}) {
        const Stage stage(cpu, "factor", {factor->cost().operations});
        if (factor->factor(m, share * mean_diagonal, tell)) return {std::move(factor), share * mean_diagonal};
    }
    throw NumericalError("the weights are too uneven for the embedding's matrix to be factored: raise `reg`");
}

}  // namespace lowdim::methods
