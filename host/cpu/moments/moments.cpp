#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "cpu/cpu.hpp"
#include "cpu/moments/byte_worker.hpp"
#include "cpu/moments/moments_worker.hpp"
#include "cpu/sparse/sweeps.hpp"
#include "cpu/storage/blocks.hpp"

namespace lowdim::cpu {
namespace {

/// Threads are fastest each with its own rows, but then each holds its own sums. Where those would take
/// more than a sliver of the input's memory and a few columns² matrices, or outweigh its share of the rows, all threads
/// serve one worker.
template <class Worker>
int moments_workers(const Samples& samples, Order order, int threads) {
    constexpr Index kNegligibleBytes = Index{4} << 20;
    const int workers = workers_for(samples.rows() * samples.columns(), threads);
    const Index matrix_side = order == Order::pairs ? samples.columns() : 0;
    const Index allowance = kNegligibleBytes + samples.columns() * (samples.rows() * size_of(samples.element()) / 16 +
                                                                    3 * matrix_side * Index{sizeof(double)});
    const bool fits = (workers - 1) * Worker::bytes(samples.columns(), order) <= allowance;
    return fits && samples.rows() >= workers * std::max<Index>(4 * matrix_side, 16) ? workers : 1;
}

template <Storable T, class Worker>
std::vector<PartMoments> sweep_moments(const Samples& samples, const MomentsRequest& request, int threads) {
    struct Share {
        typename Worker::Scratch scratch;
        std::vector<Worker> parts{};
    };
    const int workers = moments_workers<Worker>(samples, request.order, threads);
    const int threads_each = workers > 1 ? 1 : threads;
    std::vector<Share> shares;
    for (int worker = 0; worker < workers; ++worker) {
        shares.push_back({Worker::make_scratch(samples.columns(), request.order)});
        for (const auto& prescale : request.prescale) {
            shares.back().parts.emplace_back(prescale, request.order, threads_each);
        }
    }

    const auto add_block = [&](MatrixView<const T> block, Index first) {
        share_out(block.rows, workers, [&](int worker, Index begin, Index end) {
            Share& share = shares[worker];
            for (Index row = begin; row < end; ++row) {
                share.parts[request.partition.part_of(first + row)].add(&block(row, 0), share.scratch);
            }
            for (Worker& part : share.parts) part.flush(share.scratch);
        });
        request.report(first + block.rows);
    };
    for_each_block_of<T>(samples, add_block, threads);

    std::vector<PartMoments> result;
    for (int part = 0; part < request.partition.parts(); ++part) {
        Worker& total = shares.front().parts[part];
        for (int worker = 1; worker < workers; ++worker) total.merge(shares[worker].parts[part]);
        result.push_back(total.take());
    }
    return result;
}

}  // namespace

std::vector<PartMoments> Cpu::moments(const Samples& samples, const MomentsRequest& request) {
    const Extent extent{static_cast<double>(samples.rows()), static_cast<double>(samples.columns()),
                        static_cast<double>(samples.nonzeros())};
    if (samples.is_sparse() &&
        (request.order == Order::columns || Costs().sparse_pairs(extent) < Costs().dense_pairs(extent)))
        return sparse::moments(*this, samples, request);
    const auto of_bytes = [&]<class T>(T) { return sweep_moments<T, ByteWorker<T>>(samples, request, threads_); };
    if (!samples.is_source() && samples.element() == Element::u8) return of_bytes(std::uint8_t());
    if (!samples.is_source() && samples.element() == Element::i8) return of_bytes(std::int8_t());
    return with_precision(samples, request.precision, [&]<Real T, Real P>(T, P) {
        return sweep_moments<T, MomentsWorker<T, P>>(samples, request, threads_);
    });
}

std::optional<Cell> Cpu::find_non_finite(const Samples& samples) {
    if (samples.is_sparse()) return sparse::find_non_finite(samples, threads_);
    std::optional<Cell> found;
    const auto search = [&]<Real T>(MatrixView<const T> block, Index first) {
        if (found || all_finite(block, threads_)) return;
        for (Index row = 0; !found; ++row) {
            const auto values = block.row(row);
            const auto bad = std::ranges::find_if(values, [](T value) { return !std::isfinite(value); });
            if (bad != values.end()) found = {first + row, bad - values.begin()};
        }
    };
    with_precision(samples, Dtype::f32, [&]<Real T>(T, auto) { for_each_block_of<T>(samples, search, threads_); });
    return found;
}

}  // namespace lowdim::cpu
