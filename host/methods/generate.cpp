#include "lowdim/generate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "methods/method.hpp"

namespace lowdim {
namespace {

struct Columns {
    Matrix<double> loadings;  ///< a unit vector per column, over the factors
    std::vector<double> scale{};
    std::vector<double> offset{};
};

Columns draw_columns(Backend& backend, const LowRankOptions& options) {
    const Index rank = options.rank;
    const Matrix<double> draws =
        backend.normals(options.seed, stream(Purpose::low_rank_columns, 0), options.columns, rank + 2);
    Columns columns{copy_as<double>(draws.view().slice_columns(0, rank))};
    for (Index j = 0; j < options.columns; ++j) {
        methods::normalize(columns.loadings.row(j));
        columns.scale.push_back(j == 0 ? 12 : j == 1 ? 0.25 : std::exp(1.5 * draws(j, rank)));
        columns.offset.push_back(j == 0 ? 250 : j == 1 ? -7 : 10 * columns.scale[j] * draws(j, rank + 1));
    }
    return columns;
}

}  // namespace

template <Real T>
Matrix<T> generate_low_rank(const Device& device, const LowRankOptions& options) {
    require(options.rows >= 1, "rows", options.rows, "at least 1");
    require(options.columns >= 1, "columns", options.columns, "at least 1");
    require(options.rank >= 1 && options.rank <= options.columns, "rank", options.rank,
            fmt::format("from 1 to the column count, {}", options.columns));
    require(options.noise >= 0 && options.noise <= 1000, "noise", options.noise, "from 0 to 1000");

    Backend& backend = backend_of(device);
    Matrix<T> data(options.rows, options.columns);
    const Columns columns = draw_columns(backend, options);
    const Index block_rows = std::max<Index>(1, (1 << 17) / options.columns);
    for (Index first = 0; first < options.rows; first += block_rows) {
        // A row's stream holds its factors, then its noise.
        const Matrix<double> draws =
            backend.normals(options.seed, stream(Purpose::low_rank_rows, first),
                            std::min(block_rows, options.rows - first), options.rank + options.columns);
        const Matrix<double> signal =
            backend.multiply({draws.view().slice_columns(0, options.rank)}, backend::transposed(columns.loadings));
        for (Index i = 0; i < draws.rows(); ++i) {
            for (Index j = 0; j < options.columns; ++j) {
                const double z = signal(i, j) + options.noise * draws(i, options.rank + j);
                data(first + i, j) = static_cast<T>(columns.offset[j] + columns.scale[j] * z);
            }
        }
    }
    return data;
}

template <Real T>
SwissRoll<T> generate_swiss_roll(const Device& device, const SwissRollOptions& options) {
    require(options.rows >= 1, "rows", options.rows, "at least 1");
    require(options.noise >= 0 && options.noise <= 1000, "noise", options.noise, "from 0 to 1000");

    SwissRoll<T> roll{{options.rows, 3}, {}};
    const Matrix<double> draws =
        backend_of(device).normals(options.seed, stream(Purpose::swiss_roll_rows, 0), options.rows, 5);
    const auto uniform = [](double normal) { return std::erfc(normal / std::numbers::sqrt2) / 2; };
    for (Index i = 0; i < options.rows; ++i) {
        const double t = 1.5 * std::numbers::pi * (1 + 2 * uniform(draws(i, 3)));
        const std::array point{t * std::cos(t), 21 * uniform(draws(i, 4)), t * std::sin(t)};
        for (Index j = 0; j < 3; ++j) roll.points(i, j) = static_cast<T>(point[j] + options.noise * draws(i, j));
        roll.positions.push_back(t);
    }
    return roll;
}

template SwissRoll<float> generate_swiss_roll(const Device&, const SwissRollOptions&);
template SwissRoll<double> generate_swiss_roll(const Device&, const SwissRollOptions&);
template Matrix<float> generate_low_rank(const Device&, const LowRankOptions&);
template Matrix<double> generate_low_rank(const Device&, const LowRankOptions&);

}  // namespace lowdim
