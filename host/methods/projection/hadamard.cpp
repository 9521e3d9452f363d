#include "methods/projection/hadamard.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace lowdim::methods {

Index hadamard_order(Index inputs, Index outputs) {
    return static_cast<Index>(std::bit_ceil<std::uint64_t>(std::max({inputs, outputs, backend::kLeastHadamardOrder})));
}

void check_hadamard_fits(Index inputs, Index outputs) {
    check_host_memory(64 * static_cast<double>(hadamard_order(inputs, outputs)),
                      "the signs and buffers of a Hadamard projection", "`keep` fewer");
}

backend::HadamardMatrix draw_hadamard(Backend& backend, std::uint64_t seed, Index inputs, Index outputs) {
    const Index order = hadamard_order(inputs, outputs);
    check_hadamard_fits(inputs, outputs);
    const std::vector signs = backend.on_host().random_words(seed, stream(Purpose::hadamard_rounds, 0), order);
    const std::vector keys = backend.on_host().random_words(seed, stream(Purpose::hadamard_rounds, 1), order);

    backend::HadamardMatrix matrix{.columns = inputs, .picks = std::vector<std::uint32_t>(order)};
    const double factor = 1 / std::sqrt(static_cast<double>(order) * static_cast<double>(outputs));
    for (const std::uint32_t word : signs) matrix.diagonals.push_back((word & 1) == 0 ? 1 : -1);
    for (const std::uint32_t word : signs) matrix.diagonals.push_back((word & 2) == 0 ? factor : -factor);
    std::iota(matrix.picks.begin(), matrix.picks.end(), 0);
    std::ranges::sort(matrix.picks, {}, [&](std::uint32_t j) { return std::pair(keys[j], j); });
    matrix.picks.resize(outputs);
    return matrix;
}

// Column j is the transform of the unit vector j.
Matrix<double> hadamard_entries(Backend& backend, const backend::HadamardMatrix& matrix) {
    Backend& cpu = backend.on_host();
    const std::unique_ptr<backend::RowMap> map = cpu.hadamard(matrix, {}, Dtype::f64);
    Matrix<double> entries(std::ssize(matrix.picks), matrix.columns);
    const Index most = std::clamp<Index>((Index{1} << 22) / matrix.order(), 1, 256);
    Matrix<double> units = zeros<double>(most, matrix.columns);
    Matrix<double> images(most, entries.rows());
    for_each_piece(0, matrix.columns, most, [&](Index first, Index count) {
        for (Index i = 0; i < count; ++i) units(i, first + i) = 1;
        map->apply(
            {units.view().slice_rows(0, count), images.view().slice_rows(0, count), cpu.info.cores, [](double) {}});
        for (Index i = 0; i < count; ++i) units(i, first + i) = 0;
        for (Index k = 0; k < entries.rows(); ++k) {
            for (Index i = 0; i < count; ++i) entries(k, first + i) = images(i, k);
        }
    });
    return entries;
}

}  // namespace lowdim::methods
