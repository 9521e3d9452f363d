#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "cpu/cpu.hpp"
#include "cpu/moments/byte_worker.hpp"
#include "cpu/moments/moments_worker.hpp"
#include "cpu/moments/whole_numbers.hpp"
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

/// The workers of a sweep, each with its share of every block's rows.
template <class Worker>
class Sweep {
public:
    Sweep(const Samples& samples, const MomentsRequest& request, int threads) : partition_(request.partition) {
        const int workers = moments_workers<Worker>(samples, request.order, threads);
        for (int worker = 0; worker < workers; ++worker) {
            shares_.push_back({Worker::make_scratch(samples.columns(), request.order)});
            for (const auto& prescale : request.prescale)
                shares_.back().parts.emplace_back(prescale, request.order, workers > 1 ? 1 : threads);
        }
    }

    void add(auto block, Index first) {
        share_out(block.rows, static_cast<int>(shares_.size()), [&](int worker, Index begin, Index end) {
            Share& share = shares_[worker];
            for (Index row = begin; row < end; ++row)
                share.parts[partition_.part_of(first + row)].add(&block(row, 0), share.scratch);
            for (Worker& part : share.parts) part.flush(share.scratch);
        });
    }

    /// Folds in the moments of other rows.
    void merge(std::span<const PartMoments> parts) {
        for (std::size_t part = 0; part < parts.size(); ++part) shares_.front().parts[part].merge(parts[part]);
    }

    std::vector<PartMoments> take() {
        std::vector<PartMoments> result;
        for (int part = 0; part < partition_.parts(); ++part) {
            Worker& total = shares_.front().parts[part];
            for (std::size_t worker = 1; worker < shares_.size(); ++worker) total.merge(shares_[worker].parts[part]);
            result.push_back(total.take());
        }
        return result;
    }

private:
    struct Share {
        typename Worker::Scratch scratch;
        std::vector<Worker> parts{};
    };

    const Partition& partition_;
    std::vector<Share> shares_;
};

template <class T>
std::vector<PartMoments> sweep_bytes(const Samples& samples, const MomentsRequest& request, int threads) {
    Sweep<ByteWorker<T>> sweep(samples, request, threads);
    const auto add = [&](MatrixView<const T> block, Index first) {
        sweep.add(block, first);
        request.report(first + block.rows);
    };
    for_each_block_of<T>(samples, add, threads);
    return sweep.take();
}

/// The rows are multiplied as bytes up to the first piece that is none, and as floats from there on.
template <Real T, Real P>
std::vector<PartMoments> sweep_floats(const Samples& samples, const MomentsRequest& request, int threads) {
    WholeNumbers whole;
    std::optional<Sweep<ByteWorker<std::int8_t>>> bytes;
    std::optional<Sweep<MomentsWorker<T, P>>> floats;
    const auto take_bytes = [&] {
        std::vector<PartMoments> parts = bytes ? bytes->take() : std::vector<PartMoments>();
        for (PartMoments& part : parts) whole.restore(part);
        bytes.reset();
        return parts;
    };
    // A piece gives every thread a long block, unless its bytes would take more than a sliver of the input's memory.
    const Index long_block = std::max<Index>(1024, (1 << 18) / samples.columns());
    const Index piece = std::clamp(samples.rows() / 24, long_block, threads * long_block);
    const auto add = [&](MatrixView<const T> block, Index first) {
        Index done = 0;
        while (request.order == Order::pairs && !floats && done < block.rows) {
            const auto narrow = whole.narrow(block.slice_rows(done, std::min(piece, block.rows - done)), threads);
            if (!narrow) break;
            if (!bytes) bytes.emplace(samples, request, threads);
            bytes->add(*narrow, first + done);
            done += narrow->rows;
        }
        if (done < block.rows) {
            const std::vector<PartMoments> so_far = take_bytes();
            if (!floats) floats.emplace(samples, request, threads);
            floats->merge(so_far);
            floats->add(block.slice_rows(done, block.rows - done), first + done);
        }
        request.report(first + block.rows);
    };
    for_each_block_of<T>(samples, add, threads);
    if (bytes) return take_bytes();
    if (!floats) floats.emplace(samples, request, threads);  // for no rows
    return floats->take();
}

}  // namespace

std::vector<PartMoments> Cpu::moments(const Samples& samples, const MomentsRequest& request) {
    const Extent extent{static_cast<double>(samples.rows()), static_cast<double>(samples.columns()),
                        static_cast<double>(samples.nonzeros())};
    if (samples.is_sparse() &&
        (request.order == Order::columns || Costs().sparse_pairs(extent) < Costs().dense_pairs(extent)))
        return sparse::moments(*this, samples, request);
    if (samples.element() == Element::u8) return sweep_bytes<std::uint8_t>(samples, request, threads_);
    if (samples.element() == Element::i8) return sweep_bytes<std::int8_t>(samples, request, threads_);
    return with_precision(samples, request.precision,
                          [&]<Real T, Real P>(T, P) { return sweep_floats<T, P>(samples, request, threads_); });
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
