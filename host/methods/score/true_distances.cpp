#include "methods/score/true_distances.hpp"

#include <numeric>

#include "core/parallel.hpp"
#include "core/sparse/rows.hpp"

namespace lowdim::methods {
namespace {

std::vector<bool> marks_at(std::span<const Index> rows, Index size) {
    std::vector<bool> marks(size);
    for (const Index row : rows) marks[row] = true;
    return marks;
}

}  // namespace

Samples marked_rows(Backend& backend, const Samples& samples, std::vector<bool> marks) {
    if (!samples.is_sparse())
        return SharedRows(Group::alone(), backend, samples, {}).subset({std::move(marks)}).share();
    std::vector<Samples> parts;
    for_each_sparse_block(samples, backend.on_host().info.cores, [&](const SparseBlock& block, Index first) {
        std::vector<Index> kept;
        for (Index i = 0; i < block.rows(); ++i) {
            if (marks[first + i]) kept.push_back(i);
        }
        const auto copy = [&](Index row, SparseRow& entries) { block.copy_row(kept[row], entries); };
        if (!kept.empty())
            parts.push_back(holding(build_block(std::ssize(kept), samples.dtype(), 0, 1, copy), samples.columns()));
    });
    return stacked(std::move(parts));
}

// Euclidean keys are taken from the queries' median, so that neither an offset nor a far row costs digits. The queries'
// largest value becomes the unit, so that squares stay in range.
TrueDistances::TrueDistances(Backend& backend, Samples data, const Standardization& scaling, Metric metric,
                             std::span<const Index> queries, ProgressCallback progress)
    : backend_(backend), data_(std::move(data)), metric_(metric), queries_(queries), progress_(std::move(progress)) {
    const Index columns = data_.columns();
    check_host_memory(3 * static_cast<double>(std::ssize(queries) * columns) * sizeof(double),
                      fmt::format("a sample of {} rows", queries.size()), "lower `sample`");
    Matrix<double>& z = products_.queries =
        copy_as<double>(marked_rows(backend, data_, marks_at(queries, data_.rows())));
    Standardization& own = products_.standardization = scaling;
    own.mean.resize(columns);
    own.scale.resize(columns, 1);
    own.mean_remainder.assign(columns, 0);
    if (metric == Metric::euclidean) own.mean = column_medians(z);

    double largest = 0;
    for (Index i = 0; i < z.rows(); ++i) {
        scale(z.row(i));
        largest = std::max(largest, largest_magnitude(z.row(i)));
    }
    const double unit = largest > 0 ? std::ldexp(1.0, std::max(std::ilogb(largest), -1000)) : 1;
    multiply(own.scale, unit);
    for (Index i = 0; i < z.rows(); ++i) {
        multiply(z.row(i), 1 / unit);
        query_lengths_.push_back(length_of(z.row(i)));
    }
}

void TrueDistances::scale(std::span<double> row) const {
    const Standardization& own = products_.standardization;
#pragma omp simd
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = (row[j] - own.mean[j]) / own.scale[j];
}

TrueDistances::KeyRule TrueDistances::rule_for(double squared_length) const {
    if (metric_ == Metric::cosine) return {0, squared_length > 0 ? 1 / std::sqrt(squared_length) : 0};
    return metric_ == Metric::dot ? KeyRule{0, 1} : KeyRule{squared_length, 2};
}

// A row that is as far from the query as this one is no longer than it and twice the query together.
double TrueDistances::rounding_of(double squared_length, Index query) const {
    const double length = std::sqrt(squared_length);
    const double own = query_lengths_[query];
    const double size = metric_ == Metric::cosine ? own
                        : metric_ == Metric::dot  ? own * length
                                                  : (length + 2 * own) * (length + 2 * own);
    return 1e-13 * size + std::numeric_limits<double>::min();
}

// A sparse row's is the sum over its entries, and over the columns that have a mean and no entry.
std::vector<double> TrueDistances::squared_lengths(const Samples& rows) const {
    std::vector<double> squares(rows.rows());
    if (!rows.is_sparse()) {
        share_out(rows.rows(), backend_.on_host().info.cores, [&](int, Index begin, Index end) {
            Matrix<double> row(1, rows.columns());
            for (Index i = begin; i < end; ++i) {
                rows.slice_rows(i, 1).read(row);
                scale(row.row(0));
                squares[i] = dot(row.row(0), row.row(0));
            }
        });
        return squares;
    }
    const Standardization& own = products_.standardization;
    const auto square = [&](Index j, double value) { return std::pow((value - own.mean[j]) / own.scale[j], 2); };
    std::vector<SparseColumn> shifted;
    for (SparseColumn j = 0; j < rows.columns(); ++j) {
        if (own.mean[j] != 0) shifted.push_back(j);
    }
    SparseRow row;
    for_each_sparse_block(rows, 1, [&](const SparseBlock& block, Index first) {
        for (Index i = 0; i < block.rows(); ++i) {
            block.copy_row(i, row);
            for (Index at = 0; at < row.size(); ++at) squares[first + i] += square(row.columns[at], row.values[at]);
            auto entry = row.columns.begin();
            for (const SparseColumn j : shifted) {
                while (entry != row.columns.end() && *entry < j) ++entry;
                if (entry == row.columns.end() || *entry != j) squares[first + i] += square(j, 0);
            }
        }
    });
    return squares;
}

Matrix<double> TrueDistances::ties_of(std::span<const Neighbor> lists) const {
    const Index count = std::ssize(lists) / std::ssize(queries_);
    std::vector<Index> order(lists.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index at) { return lists[at].row; });
    std::vector<bool> marks(data_.rows());
    for (const Neighbor& neighbor : lists) marks[neighbor.row] = true;

    Matrix<double> limits(std::ssize(queries_), 2 * count);
    std::vector<double> z(data_.columns());
    auto next = order.begin();
    const auto measure_block = [&](MatrixView<const double> block, Index) {
        report(progress_, {"ranks", 0, 0});
        for (Index i = 0; i < block.rows; ++i) {
            std::ranges::copy(block.row(i), z.begin());
            scale(z);
            const double squared_length = dot(z, z);
            const auto [offset, factor] = rule_for(squared_length);
            for (const Index row = lists[*next].row; next != order.end() && lists[*next].row == row; ++next) {
                const Index query = *next / count;
                const double key = offset - factor * dot(z, products_.queries.row(query));
                limits(query, *next % count * 2) = key - rounding_of(squared_length, query);
                limits(query, *next % count * 2 + 1) = key + rounding_of(squared_length, query);
            }
        }
    };
    for_each_block<double>(marked_rows(backend_, data_, std::move(marks)), 1 + (1 << 16) / data_.columns(),
                           measure_block);
    return limits;
}

void TrueDistances::sweep(const auto& visit) const {
    const Index count = std::ssize(queries_);
    const Index length = std::min(1 + (Index{1} << 22) / count, data_.rows());
    Matrix<double> room(length, count);
    const auto sweep_block = [&](const Samples& rows, Index first) {
        report(progress_, {"ranks", first, data_.rows()});
        const MatrixView<double> products = room.view().slice_rows(0, rows.rows());
        const std::vector<double> squares = squared_lengths(rows);
        if (const auto far = std::ranges::find(squares, HUGE_VAL); far != squares.end())
            throw RowError(first + (far - squares.begin()),
                           "is so far from the other rows that its distance overflows");
        products_.map(backend_, Direction::forward, rows, products, {});
        share_out(count, workers_for(rows.rows() * count, backend_.on_host().info.cores),
                  [&](int, Index begin, Index end) {
                      for (Index i = 0; i < rows.rows(); ++i) {
                          const auto [offset, factor] = rule_for(squares[i]);
                          for (Index query = begin; query < end; ++query) {
                              if (queries_[query] != first + i) visit(query, offset - factor * products(i, query));
                          }
                      }
                  });
    };
    if (!data_.is_sparse())
        return for_each_block(data_, std::min(length, 1 + (Index{1} << 23) / data_.columns()), sweep_block);
    for_each_piece(0, data_.rows(), length, [&](Index first, Index rows) {
        sweep_block(loaded(data_.slice_rows(first, rows), backend_.on_host().info.cores), first);
    });
}

Matrix<double> TrueDistances::count_below(Matrix<double> limits) const {
    std::vector<double> highest;
    for (Index query = 0; query < limits.rows(); ++query) highest.push_back(std::ranges::max(limits.row(query)));
    Matrix<double> counts = zeros<double>(limits.rows(), limits.columns());
    sweep([&](Index query, double key) {
        if (key >= highest[query]) return;
        const double* own = &limits(query, 0);
        double* sums = &counts(query, 0);
#pragma omp simd
        for (Index k = 0; k < limits.columns(); ++k) sums[k] += key < own[k] ? 1 : 0;
    });
    return counts;
}

Matrix<double> TrueDistances::least_keys(Index count) const {
    Matrix<double> keys(std::ssize(queries_), count);
    std::fill_n(keys.data(), keys.rows() * count, HUGE_VAL);
    sweep([&](Index query, double key) {
        const std::span least = keys.row(query);
        if (key >= least.back()) return;
        least.back() = key;
        std::rotate(std::upper_bound(least.begin(), least.end() - 1, key), least.end() - 1, least.end());
    });
    return keys;
}

}  // namespace lowdim::methods
