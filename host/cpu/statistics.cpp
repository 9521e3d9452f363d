#include <algorithm>
#include <cmath>

#include "cpu/blocks.hpp"
#include "cpu/groups.hpp"
#include "cpu/moments_worker.hpp"
#include "cpu/parallel.hpp"

namespace lowdim::cpu {
namespace {

using backend::MomentsRequest;
using backend::PartMoments;

/// Threads are fastest each with its own rows, but then each holds its own sums. Where those would take
/// more than a sliver of the input's memory and a few columns² matrices, or outweigh its share of the rows, all threads
/// serve one worker.
template <Real T, Real P>
int moments_workers(MatrixView<const T> rows, backend::Order order, int threads) {
    constexpr Index kNegligibleBytes = Index{4} << 20;
    const int workers = workers_for(rows.rows * rows.columns, threads);
    const Index matrix_side = order == backend::Order::pairs ? rows.columns : 0;
    const Index allowance =
        kNegligibleBytes + rows.columns * (rows.rows * Index{sizeof(T)} / 16 + 3 * matrix_side * Index{sizeof(double)});
    const bool fits = (workers - 1) * MomentsWorker<T, P>::bytes(rows.columns, order) <= allowance;
    return fits && rows.rows >= workers * std::max<Index>(4 * matrix_side, 16) ? workers : 1;
}

template <Real T, Real P>
std::vector<PartMoments> sweep_moments(const backend::Rows<T>& rows, const MomentsRequest& request, int threads) {
    struct Share {
        typename MomentsWorker<T, P>::Scratch scratch;
        std::vector<MomentsWorker<T, P>> parts{};
    };
    const int workers = moments_workers<T, P>(rows.view, request.order, threads);
    const int threads_each = workers > 1 ? 1 : threads;
    std::vector<Share> shares;
    for (int worker = 0; worker < workers; ++worker) {
        shares.push_back({MomentsWorker<T, P>::make_scratch(rows.view.columns, request.order)});
        for (const auto& prescale : request.prescale) {
            shares.back().parts.emplace_back(prescale, request.order, threads_each);
        }
    }

    for_each_block(rows, [&](MatrixView<const T> block, Index first) {
        share_out(block.rows, workers, [&](int worker, Index begin, Index end) {
            Share& share = shares[worker];
            for (Index row = begin; row < end; ++row) {
                share.parts[request.partition.part_of(first + row)].add(&block(row, 0), share.scratch);
            }
            for (MomentsWorker<T, P>& part : share.parts) part.flush(share.scratch);
        });
        request.report(first + block.rows);
    });

    std::vector<PartMoments> result;
    for (int part = 0; part < request.partition.parts(); ++part) {
        MomentsWorker<T, P>& total = shares.front().parts[part];
        for (int worker = 1; worker < workers; ++worker) total.merge(shares[worker].parts[part]);
        result.push_back(total.take());
    }
    return result;
}

template <Real T>
std::optional<backend::Cell> search_non_finite(const backend::Rows<T>& rows, int threads) {
    std::optional<backend::Cell> found;
    for_each_block(rows, [&](MatrixView<const T> block, Index first) {
        if (found || all_finite(block, threads)) return;
        for (Index row = 0; !found; ++row) {
            const auto values = block.row(row);
            const auto bad = std::ranges::find_if(values, [](T value) { return !std::isfinite(value); });
            if (bad != values.end()) found = {first + row, bad - values.begin()};
        }
    });
    return found;
}

class Statistics final : public backend::Statistics {
public:
    explicit Statistics(int threads) : threads_(threads) {}

    std::vector<PartMoments> moments(const Samples& samples, const MomentsRequest& request) override {
        return backend::with_precision(samples, request.precision,
                                       [&]<Real T, Real P>(const backend::Rows<T>& rows, P) {
                                           return sweep_moments<T, P>(rows, request, threads_);
                                       });
    }

    std::optional<backend::Cell> find_non_finite(const Samples& samples) override {
        return samples.visit([&](const auto& rows) { return search_non_finite(rows, threads_); });
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Statistics> make_statistics(int threads) { return std::make_unique<Statistics>(threads); }

}  // namespace lowdim::cpu
