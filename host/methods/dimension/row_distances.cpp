#include "methods/dimension/row_distances.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lowdim::methods {
namespace {

struct Swept {
    Tail tail;
    double squares = 0;  ///< of all the squared distances
};

/// The rows that are farthest by ‖z − z · encoderᵀ · decoder‖² / unit. It holds the distances of only one block at a
/// time.
Swept sweep_distances(const SharedRows& rows, const backend::Scaling& scaling, MatrixView<const double> encoder,
                      MatrixView<const double> decoder, double unit, double least) {
    constexpr Index kBlock = 1 << 20;  // rows
    const Stage stage(rows.backend(), "screening",
                      sweep_of(rows.backend(), rows.share(), 4 * static_cast<double>(encoder.rows)));

    Swept swept{{least}};
    const auto farther = [](const RowDistance& a, const RowDistance& b) { return a.squared > b.squared; };
    std::vector<RowDistance> next(kTailRows, {-1, 0});  // a heap, with the nearest in front
    for (Index row = 0; row < rows.share().rows();) {
        const Samples block = rows.share().slice_rows(row, std::min(kBlock, rows.share().rows() - row));
        for (const double error : rows.backend().errors(block, scaling, {encoder}, {decoder})) {
            const RowDistance own{error / unit < kFarthest ? error / unit : kFarthest, row++};
            swept.squares += own.squared * own.squared;
            if (own.squared >= least) {
                swept.tail.rows.push_back(own);
            } else if (farther(own, next.front())) {
                std::ranges::pop_heap(next, farther);
                next.back() = own;
                std::ranges::push_heap(next, farther);
            }
        }
    }
    std::ranges::copy_if(next, std::back_inserter(swept.tail.rows),
                         [](const RowDistance& own) { return own.squared >= 0; });
    return swept;
}

/// The Mahalanobis distance, with every direction past the leading ones taken to have their mean variance. That costs
/// a few products for each cell, and not one for each column.
struct Whitening {
    static constexpr Index kMostDirections = 64;

    /// What the other ranks need, as one list: the distances' mean, that mean variance, the scaling, and then each
    /// leading direction after the share of it that must go.
    static std::vector<double> describe(const SplitData& data) {
        constexpr double kLeastVariance = 1e-6;
        const std::vector<double> values = data.training().spectrum(0).eigenvalues;
        const Index columns = data.active_columns();
        const auto left = [&](Index k) { return std::reduce(values.begin() + k, values.end()); };
        const auto rest = [&](Index k) {
            return std::max(left(k) / static_cast<double>(std::max<Index>(columns - k, 1)), kLeastVariance);
        };
        Index count = std::max<Index>(std::min({kMostDirections, data.training_rows() / 4, columns - 1}), 0);
        while (count > 0 && values[count - 1] < 4 * rest(count)) --count;

        std::vector<double> list{rest(count) * static_cast<double>(count) + left(count), rest(count)};
        for (const auto& [prescale, origin, offset, gain] : data.scaling)
            list.insert(list.end(), {prescale, origin, offset, gain});
        const Matrix<double> directions = data.training().spectrum(count).eigenvectors;
        for (Index k = 0; k < count; ++k) {
            list.push_back(1 - std::sqrt(rest(count) / values[k]));
            list.insert(list.end(), directions.row(k).begin(), directions.row(k).end());
        }
        return list;
    }

    Whitening(std::span<const double> list, Index columns) : mean_distance(list[0]), unit(list[1]) {
        for (list = list.subspan(2); std::ssize(scaling) < columns; list = list.subspan(4))
            scaling.push_back({list[0], list[1], list[2], list[3]});
        const MatrixView<const double> leading{list.data(), std::ssize(list) / (1 + columns), 1 + columns};
        encoder = leading.rows > 0 ? copy_as<double>(leading.slice_columns(1, columns)) : zeros<double>(1, columns);
        decoder = copy_as<double>(encoder);
        for (Index k = 0; k < leading.rows; ++k) multiply(decoder.row(k), leading(k, 0));
    }

    double mean_distance;
    double unit;  ///< a squared distance of 1
    backend::Scaling scaling;
    Matrix<double> encoder;
    Matrix<double> decoder;
};

}  // namespace

Tail longest_rows(const SharedRows& rows, const backend::Scaling& scaling, double least) {
    const Matrix<double> none = zeros<double>(1, rows.columns());
    return sweep_distances(rows, scaling, none, none, 1, least).tail;
}

Mahalanobis mahalanobis(const SharedRows& rows, const std::optional<SplitData>& data) {
    constexpr Index kFewestRows = 20;
    if (rows.rows() < kFewestRows) return {};
    const Whitening metric(rows.broadcast(data ? Whitening::describe(*data) : std::vector<double>()), rows.columns());
    if (metric.mean_distance == 0) return {};
    const double mean = metric.mean_distance / metric.unit;
    Swept swept = sweep_distances(rows, metric.scaling, metric.encoder, metric.decoder, metric.unit, 4 * mean);
    const std::vector<double> squares = rows.pool(std::array{swept.squares});
    const double mean_square = std::reduce(squares.begin(), squares.end()) / static_cast<double>(rows.rows());
    return {std::move(swept.tail), mean, mean_square / (mean * (mean + 2))};
}

}  // namespace lowdim::methods
