#include <algorithm>
#include <cmath>

#include "cpu/blas.hpp"
#include "cpu/blocks.hpp"
#include "cpu/groups.hpp"
#include "cpu/moments_worker.hpp"
#include "cpu/parallel.hpp"

namespace lowdim::cpu {
namespace {

using backend::MomentsRequest;
using backend::PartMoments;

/// Threads are fastest each with its own blocks and serial BLAS, but then each holds columns² sums. Where those
/// would outweigh its share of the rows, one worker runs threaded BLAS.
int moments_workers(Index rows, Index columns, backend::Order order, int threads) {
    const int workers = workers_for(rows * columns, threads);
    const Index rows_each = order == backend::Order::pairs ? 4 * columns : 16;
    return rows >= workers * rows_each ? workers : 1;
}

template <Real T>
std::vector<PartMoments> sweep_moments(const backend::Rows<T>& rows, const MomentsRequest& request, int threads) {
    struct Share {
        typename MomentsWorker<T>::Scratch scratch;
        std::vector<MomentsWorker<T>> parts{};
    };
    const int workers = moments_workers(rows.view.rows, rows.view.columns, request.order, threads);
    std::vector<Share> shares;
    for (int worker = 0; worker < workers; ++worker) {
        shares.push_back({{rows.view.columns, request.order}});
        for (const auto& prescale : request.prescale) shares.back().parts.emplace_back(prescale, request.order);
    }

    for_each_block(rows, [&](MatrixView<const T> block, Index first) {
        {
            const blas::Threads scope(workers > 1 ? 1 : threads);
            share_out(block.rows, workers, [&](int worker, Index begin, Index end) {
                Share& share = shares[worker];
                for (Index row = begin; row < end; ++row) {
                    share.parts[request.partition.part_of(first + row)].add(&block(row, 0), share.scratch);
                }
                for (MomentsWorker<T>& part : share.parts) part.flush(share.scratch);
            });
        }
        request.report(first + block.rows);
    });

    std::vector<PartMoments> result;
    for (int part = 0; part < request.partition.parts(); ++part) {
        MomentsWorker<T>& total = shares.front().parts[part];
        for (int worker = 1; worker < workers; ++worker) total.merge(shares[worker].parts[part]);
        result.push_back(total.take());
    }
    return result;
}

template <Real T>
std::optional<backend::Cell> search_non_finite(const backend::Rows<T>& rows) {
    std::optional<backend::Cell> found;
    for_each_block(rows, [&](MatrixView<const T> block, Index first) {
        for (Index row = 0; row < block.rows && !found; ++row) {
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
        return samples.visit([&](const auto& rows) { return sweep_moments(rows, request, threads_); });
    }

    std::optional<backend::Cell> find_non_finite(const Samples& samples) override {
        return samples.visit([](const auto& rows) { return search_non_finite(rows); });
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Statistics> make_statistics(int threads) { return std::make_unique<Statistics>(threads); }

}  // namespace lowdim::cpu
