#include "graph/sphere.hpp"

#include "core/host_matrix.hpp"
#include "core/precision.hpp"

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

double longest_row(const Samples& rows) {
    double longest = 0;
    for_each_length(rows, [&](Index, std::span<const double>, double length) { longest = std::max(longest, length); });
    return longest;
}

}  // namespace lowdim::graph
