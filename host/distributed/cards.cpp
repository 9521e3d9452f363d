#include "distributed/cards.hpp"

#include <atomic>
#include <cmath>
#include <future>
#include <numeric>

#include "backend/cuda_module.hpp"
#include "core/host_matrix.hpp"
#include "core/sparse/rows.hpp"
#include "core/wording.hpp"
#include "linalg/moments.hpp"
#include "linalg/operator.hpp"

namespace lowdim {
namespace backend {
namespace {

Index whole_of(double share, Index all) { return std::llround(share * static_cast<double>(all)); }
double share_of(Index done, Index all) { return static_cast<double>(done) / static_cast<double>(all); }

void report_nothing(double /*share_done*/) {}

}  // namespace

/// A model that every card has prepared.
class Cards::Map final : public RowMap {
public:
    Map(const Cards& cards, std::vector<std::unique_ptr<RowMap>> maps) : cards_(cards), maps_(std::move(maps)) {}

    bool apply(const MapTask& task) const override {
        if (samples_in(task.out).memory() == Memory::device) return maps_.front()->apply(task);
        std::atomic<bool> is_finite = true;
        run(cards_.shares_of(task.in), task.report, [&](const Share& share) {
            const auto own = [&](auto view) { return AnyView(view.slice_rows(share.first, share.rows.rows())); };
            if (!maps_[share.card]->apply({share.rows, std::visit(own, task.out), task.threads, share.report}))
                is_finite = false;
        });
        return is_finite;
    }

    void queue(const MapTask& task) const override { maps_.front()->queue(task); }

private:
    const Cards& cards_;
    std::vector<std::unique_ptr<RowMap>> maps_;
};

Cards::Cards(std::vector<std::shared_ptr<Backend>> cards) : cards_(std::move(cards)), first_(*cards_.front()) {
    info = first_.info;
    for (const auto& card : std::span(cards_).subspan(1))
        info.id += "," + card->info.id.substr(card->info.id.find(':') + 1);
    info.name += fmt::format(" and {} more", cards_.size() - 1);
}

std::vector<Cards::Share> Cards::shares_of(const Samples& samples) const {
    constexpr Index kFewestRows = 32;
    const Index cards = std::ssize(cards_);
    Index before = 0;
    Index all = samples.rows();
    for (const auto& each : mirrors_) {
        const std::shared_ptr<const Mirror> mirror = each.lock();
        if (const auto first = mirror ? first_row_in(mirror->rows, samples) : std::nullopt)
            std::tie(before, all) = std::pair(*first, mirror->rows.rows());
    }
    const bool is_in_memory = !samples.is_source() || is_sparse_in_memory(samples);
    if (!is_in_memory || samples.memory() == Memory::device || all < kFewestRows * cards) return {{0, 0, samples}};

    std::vector<Share> shares;
    const auto edge = [&](Index card) { return std::clamp<Index>(all * card / cards - before, 0, samples.rows()); };
    for (Index card = 0; card < cards; ++card) {
        if (const Index count = edge(card + 1) - edge(card); count > 0)
            shares.push_back({static_cast<std::size_t>(card), edge(card), samples.slice_rows(edge(card), count)});
    }
    return shares;
}

// Each share gets a thread of its own, and not one of `run_shares`, within which it could not have helpers to stage its
// uploads.
void Cards::run(std::vector<Share> shares, const std::function<void(double)>& report,
                const std::function<void(const Share&)>& work) {
    struct Abandoned : std::exception {};
    std::atomic<bool> has_failed = false;
    const auto attempt = [&](Share& share) {
        share.report = [&](double done) {
            if (has_failed) throw Abandoned();
            if (&share == shares.data()) report(done);
        };
        try {
            work(share);
        } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch): another share throws the cause
        } catch (...) {
            has_failed = true;
            throw;
        }
    };
    std::vector<std::future<void>> others;  // which wait when they end
    for (Share& share : std::span(shares).subspan(1))
        others.push_back(std::async(std::launch::async | std::launch::deferred, attempt, std::ref(share)));
    attempt(shares.front());
    for (std::future<void>& other : others) other.get();
}

void Cards::run(const std::vector<Share>& shares, const ScaledRows& z,
                const std::function<void(std::size_t, const ScaledRows&)>& work) {
    run(
        shares, [&](double done) { z.report(whole_of(done, z.samples.rows()), z.samples.rows()); },
        [&](const Share& share) {
            const auto report = [&](Index done, Index all) { share.report(share_of(done, all)); };
            work(share.card, {share.rows, z.scaling, z.precision, report});
        });
}

Samples Cards::hold(const Samples& samples) {
    return is_all_on_first(shares_of(samples)) ? first_.hold(samples) : samples.held_by(mirror(samples));
}

std::shared_ptr<const void> Cards::mirror(const Samples& samples) {
    const auto mirror = std::make_shared<Mirror>(Mirror{samples, decltype(Mirror::shares)(cards_.size())});
    run(shares_of(samples), report_nothing,
        [&](const Share& share) { mirror->shares[share.card] = cards_[share.card]->mirror(share.rows); });
    std::erase_if(mirrors_, [](const auto& each) { return each.expired(); });
    mirrors_.insert(mirrors_.begin(), mirror);  // so that the oldest decides
    return mirror;
}

std::vector<PartMoments> Cards::moments(const Samples& samples, const MomentsRequest& request) {
    const std::vector<Share> shares = shares_of(samples);
    if (is_all_on_first(shares)) return first_.moments(samples, request);
    std::vector<std::vector<PartMoments>> found(cards_.size());
    run(
        shares, [&](double done) { request.report(whole_of(done, samples.rows())); },
        [&](const Share& share) {
            MomentsRequest own = request;
            own.partition = request.partition.from(share.first);
            own.report = [&](Index done) { share.report(share_of(done, share.rows.rows())); };
            own.memory = Memory::host;
            found[share.card] = cards_[share.card]->moments(share.rows, own);
        });
    std::vector<PartMoments> total(request.partition.parts());
    for (std::vector<PartMoments>& parts : found) {
        for (std::size_t part = 0; part < parts.size(); ++part) linalg::merge(total[part], std::move(parts[part]));
    }
    return total;
}

std::optional<Cell> Cards::find_non_finite(const Samples& samples) {
    std::vector<std::optional<Cell>> cells(cards_.size());
    run(shares_of(samples), report_nothing, [&](const Share& share) {
        if (const auto cell = cards_[share.card]->find_non_finite(share.rows))
            cells[share.card] = {share.first + cell->row, cell->column};
    });
    const auto first = std::ranges::find_if(cells, &std::optional<Cell>::has_value);
    return first != cells.end() ? *first : std::nullopt;
}

void Cards::times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) {
    const std::vector<Share> shares = shares_of(z.samples);
    if (is_all_on_first(shares)) return first_.times_scatter(z, vectors, out);
    Matrix<double> for_all(vectors.rows, vectors.columns);
    first_.copy(vectors, for_all);
    std::vector<Matrix<double>> sums(cards_.size());
    run(shares, z, [&](std::size_t card, const ScaledRows& own) {
        sums[card] = {out.rows, out.columns};
        cards_[card]->times_scatter(own, for_all, sums[card]);
    });
    Matrix<double> total = zeros<double>(out.rows, out.columns);
    for (const Matrix<double>& sum : sums) {
        for (Index i = 0; i < sum.rows(); ++i) add_multiple(total.row(i), 1, sum.row(i));
    }
    first_.copy(total, out);
}

void Cards::triangle(const ScaledRows& z, MatrixView<double> out) {
    const std::vector<Share> shares = shares_of(z.samples);
    if (z.is_wide() || is_all_on_first(shares)) return first_.triangle(z, out);
    std::vector<Matrix<double>> roots(cards_.size());
    run(shares, z, [&](std::size_t card, const ScaledRows& own) { roots[card] = linalg::root_of(*cards_[card], own); });
    std::erase_if(roots, [](const Matrix<double>& root) { return root.rows() == 0; });
    first_.copy(linalg::joined(first_, std::vector<MatrixView<const double>>(roots.begin(), roots.end())), out);
}

std::vector<double> Cards::errors(const Samples& samples, const Scaling& scaling, const Weights& encoder,
                                  const Weights& decoder) {
    std::vector<double> all(samples.rows());
    run(shares_of(samples), report_nothing, [&](const Share& share) {
        std::ranges::copy(cards_[share.card]->errors(share.rows, scaling, encoder, decoder), all.begin() + share.first);
    });
    return all;
}

std::unique_ptr<RowMap> Cards::on_each(const std::function<std::unique_ptr<RowMap>(Backend&)>& prepare) {
    std::vector<std::unique_ptr<RowMap>> maps;
    for (const auto& card : cards_) maps.push_back(prepare(*card));
    return std::make_unique<Map>(*this, std::move(maps));
}

std::unique_ptr<RowMap> Cards::prepare(Direction direction, const Scaling& scaling,
                                       const std::optional<Weights>& weights, Dtype dtype) {
    return on_each([&](Backend& card) { return card.prepare(direction, scaling, weights, dtype); });
}

std::unique_ptr<RowMap> Cards::gaussian(const RandomMatrix& matrix, const Scaling& scaling,
                                        std::optional<Dtype> stored_as) {
    return on_each([&](Backend& card) { return card.gaussian(matrix, scaling, stored_as); });
}

std::unique_ptr<RowMap> Cards::sparse(const RandomMatrix& matrix, const Scaling& scaling, bool stored) {
    return on_each([&](Backend& card) { return card.sparse(matrix, scaling, stored); });
}

std::unique_ptr<RowMap> Cards::hadamard(const HadamardMatrix& matrix, const Scaling& scaling, Dtype dtype) {
    return on_each([&](Backend& card) { return card.hadamard(matrix, scaling, dtype); });
}

std::unique_ptr<RowMap> Cards::prepare_for_sparse(const Scaling& scaling, MatrixView<const double> weights,
                                                  Dtype dtype) {
    return on_each([&](Backend& card) { return card.prepare_for_sparse(scaling, weights, dtype); });
}

std::unique_ptr<RowMap> Cards::prepare_sparse_pair(const SparseBlock& weights, const std::vector<double>& offsets) {
    return on_each([&](Backend& card) { return card.prepare_sparse_pair(weights, offsets); });
}

void Cards::lend(const std::shared_ptr<Slot>& slot, Until until) {
    for (const auto& card : cards_) card->lend(slot, until);
}

std::optional<std::size_t> Cards::take_peak_memory() {
    std::optional<std::size_t> most;
    for (const auto& card : cards_) most = std::max(most, card->take_peak_memory());
    return most;
}

}  // namespace backend

Device Device::gpus(std::vector<int> indices, const CudaOptions& options) {
    if (indices.empty()) {
        indices.resize(backend::load_cuda_module().list().size());
        std::iota(indices.begin(), indices.end(), 0);
    }
    if (indices.size() == 1) return cuda(indices.front(), options);
    if (options.stream) refuse("stream", "belongs to one GPU, but there are {}", indices.size());
    for (const int index : indices) {
        if (std::ranges::count(indices, index) > 1) refuse("device", "names cuda:{} twice", index);
    }

    // A GPU takes a good part of a second to start, so they start together.
    std::vector<std::future<Device>> opening;
    for (const int index : indices)
        opening.push_back(
            std::async(std::launch::async | std::launch::deferred, [&, index] { return cuda(index, options); }));
    std::vector<std::shared_ptr<Backend>> cards;
    for (std::future<Device>& card : opening) cards.push_back(card.get().state_);
    return Device(std::make_shared<backend::Cards>(std::move(cards)));
}

}  // namespace lowdim
