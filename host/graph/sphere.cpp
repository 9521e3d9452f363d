#include "graph/sphere.hpp"

#include "core/host_matrix.hpp"
#include "core/precision.hpp"
#include "core/wording.hpp"

namespace lowdim::graph {
namespace {

/// Calls `visit(row, values, length)`.
void for_each_length(const Samples& rows, const auto& visit) {
    for_each_block<double>(rows, 1 + (1 << 16) / rows.columns(), [&](MatrixView<const double> block, Index first) {
        for (Index i = 0; i < block.rows; ++i) visit(first + i, block.row(i), length_of(block.row(i)));
    });
}

}  // namespace

AnyMatrix onto_sphere(const Samples& rows, Dtype dtype, std::optional<double> radius) {
    return with_dtype(dtype, [&]<Real T>(T) {
        Matrix<T> out(rows.rows(), rows.columns() + 1);
        for_each_length(rows, [&](Index row, std::span<const double> values, double length) {
            const double divisor = length > 0 ? radius.value_or(length) : 1;
            std::ranges::transform(values, &out(row, 0), [&](double value) { return static_cast<T>(value / divisor); });
            out.row(row).back() = static_cast<T>(std::sqrt(1 - std::pow(length / divisor, 2)));
        });
        return AnyMatrix(std::move(out));
    });
}

double common_radius(const Samples& rows) {
    constexpr double kWidestRatio = 1e8;  // which leaves the usual products as many digits as float32 has
    std::vector<std::pair<double, Index>> lengths;
    for_each_length(rows, [&](Index row, std::span<const double>, double length) {
        if (length > 0) lengths.emplace_back(length, row);
    });
    if (lengths.empty()) return 1;
    const auto [longest, row] = std::ranges::max(lengths);
    const auto median = lengths.begin() + (std::ssize(lengths) - 1) / 2;
    std::ranges::nth_element(lengths, median);
    if (longest <= kWidestRatio * median->first) return longest;
    throw RowError(
        row, fmt::format(
                 "is {:.0e} times as long as most rows, which would hide the order of their dot products: leave it out",
                 longest / median->first));
}

}  // namespace lowdim::graph
