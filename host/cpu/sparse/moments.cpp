// The moments of sparse rows, from their entries alone and in float64.
#include <cmath>
#include <numeric>

#include "backend/explicit_columns.hpp"
#include "core/host_matrix.hpp"
#include "cpu/sparse/sweeps.hpp"

namespace lowdim::cpu {
namespace {

/// The rows of the block that are in the part.
std::vector<Index> rows_of_part(const Partition& partition, int part, Index first, Index count) {
    std::vector<Index> rows;
    for (Index i = 0; i < count; ++i) {
        if (partition.part_of(first + i) == part) rows.push_back(i);
    }
    return rows;
}

template <Real T>
void add_entries(const SparseBlock& block, const T* values, std::span<const Index> rows, const double* prescale,
                 EntrySums* columns) {
    for (const Index row : rows) {
        for (Index at = block.starts[row]; at < block.starts[row + 1]; ++at)
            columns[block.columns[at]].add(values[at], prescale[block.columns[at]]);
    }
}

std::vector<PartMoments> column_moments(const Samples& samples, const MomentsRequest& request, int threads) {
    const Index columns = samples.columns();
    const int workers = workers_for(std::min(samples.nonzeros(), (samples.nonzeros() / (2 * columns)) << 15), threads);
    std::vector<std::vector<EntrySums>> sums(workers, std::vector<EntrySums>(columns));
    std::vector<PartMoments> parts;
    for (const std::vector<double>& prescale : request.prescale)
        parts.push_back({0, prescale, std::vector<ColumnMoments>(columns)});
    std::vector stored(parts.size(), std::vector<Index>(columns));

    for_each_sparse_block(samples, threads, [&](const SparseBlock& block, Index first) {
        for (int part = 0; part < std::ssize(parts); ++part) {
            const std::vector<Index> rows = rows_of_part(request.partition, part, first, block.rows());
            parts[part].rows += std::ssize(rows);
            share_out(std::ssize(rows), workers, [&](int worker, Index begin, Index end) {
                block.with_values([&](const auto* values) {
                    add_entries(block, values, std::span(rows).subspan(begin, end - begin), parts[part].prescale.data(),
                                sums[worker].data());
                });
            });
            share_out(columns, workers_for(4 * columns, threads), [&](int, Index begin, Index end) {
                for (std::vector<EntrySums>& own : sums) {
                    for (Index j = begin; j < end; ++j) own[j].move_to(parts[part].columns[j], stored[part][j]);
                }
            });
        }
        request.report(first + block.rows());
    });
    for (std::size_t part = 0; part < parts.size(); ++part) {
        for (Index j = 0; j < columns; ++j) add_zeros(parts[part].columns[j], stored[part][j], parts[part].rows);
    }
    return parts;
}

/// An entry, as its column lists it.
struct Listed {
    Index row_start;
    Index at;
};

/// Adds XᵀX of some of a block's rows to a lower triangle, by Gustavson's (1978) order: a row of the result at a time,
/// which stays in the cache, and is one thread's own.
template <Real T>
void add_pairs(const SparseBlock& block, const T* values, std::span<const Index> rows, MatrixView<double> total,
               int threads) {
    std::vector<Index> ends(total.rows + 1);
    for (const Index row : rows) {
        for (Index at = block.starts[row]; at < block.starts[row + 1]; ++at) ++ends[block.columns[at] + 1];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    const auto listed = std::make_unique_for_overwrite<Listed[]>(ends.back());  // NOLINT(modernize-avoid-c-arrays)
    for (const Index row : rows) {
        for (Index at = block.starts[row]; at < block.starts[row + 1]; ++at)
            listed[ends[block.columns[at]]++] = {block.starts[row], at};
    }

    const int workers = workers_for(8 * block.entries(), threads);
    Matrix<double> scratch = zeros<double>(workers, total.rows + 16);
    const auto add_line = [&, columns = block.columns](int worker, Index j) {
        const std::span own(listed.get() + (j > 0 ? ends[j - 1] : 0), listed.get() + ends[j]);
        const bool is_long = 16 * std::ssize(own) > j;  // and so worth a sum of its own, which rounds less
        double* line = is_long ? &scratch(worker, 0) : &total(j, 0);
        for (std::size_t i = 0; i < own.size(); ++i) {
            const auto [row_start, last] = own[i];
            const auto [next_start, next_last] = own[std::min(i + 2, own.size() - 1)];
            __builtin_prefetch(values + next_last);
            __builtin_prefetch(values + next_start);
            __builtin_prefetch(columns + next_start);
            const double value = values[last];
#pragma GCC unroll 4
            for (Index at = row_start; at <= last; ++at) line[columns[at]] += value * values[at];
        }
        for (Index i = 0; is_long && i <= j; ++i) total(j, i) += std::exchange(line[i], 0);
    };
    deal_out(
        total.rows, workers, total.rows, [](double) {}, add_line);
}

/// XᵀX − Nμμᵀ, which would cancel in a column whose mean is over four times its deviation.
void add_products(Cpu& cpu, const Samples& samples, const MomentsRequest& request, int part, PartMoments& moments) {
    const Index columns = samples.columns();
    const auto rows = static_cast<double>(moments.rows);
    Scaling centring;
    std::vector<double> deviations;
    for (Index j = 0; j < columns; ++j) {
        centring.push_back({moments.prescale[j], moments.columns[j].origin, moments.columns[j].offset});
        deviations.push_back(std::sqrt(moments.columns[j].squares / rows));
    }
    const ExplicitColumns offsets(centring, 4, deviations);

    moments.products = zeros<double>(columns, columns);
    moments.bits = std::numeric_limits<double>::digits;
    const int threads = cpu.info.cores;
    for_each_sparse_block(offsets.rows(cpu, samples, Dtype::f64), threads, [&](const SparseBlock& block, Index first) {
        const std::vector<Index> own = rows_of_part(request.partition, part, first, block.rows());
        block.with_values([&](const auto* values) { add_pairs(block, values, own, moments.products, threads); });
        request.report(first + block.rows());
    });
    for (Index i = 0; i < columns; ++i) {
        const double weighted = rows * offsets.scaling()[i].shift();
        for (Index j = 0; j <= i; ++j) moments.products(i, j) -= weighted * offsets.scaling()[j].shift();
    }
}

}  // namespace

std::vector<PartMoments> sparse::moments(Cpu& cpu, const Samples& samples, const MomentsRequest& request) {
    std::vector<PartMoments> parts = column_moments(samples, request, cpu.info.cores);
    for (int part = 0; request.order == Order::pairs && part < std::ssize(parts); ++part)
        add_products(cpu, samples, request, part, parts[part]);
    return parts;
}

std::optional<Cell> sparse::find_non_finite(const Samples& samples, int threads) {
    for (Index first = 0; first < samples.rows();) {
        const SparseBlock block = read_block(samples, first, samples.rows() - first, threads);
        if (const auto at = block.find_non_finite()) return Cell{first + block.row_of(*at), block.columns[*at]};
        first += block.rows();
    }
    return std::nullopt;
}

}  // namespace lowdim::cpu
