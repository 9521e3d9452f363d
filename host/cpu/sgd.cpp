#include <algorithm>

#include "backend/host_matrix.hpp"
#include "cpu/blocks.hpp"
#include "cpu/groups.hpp"
#include "cpu/parallel.hpp"
#include "cpu/row_tiles.hpp"
#include "cpu/team.hpp"
#include "cpu/vectorized.hpp"

namespace lowdim::cpu {
namespace {

LOWDIM_VECTORIZED void subtract_nodes(MatrixView<const double> read, MatrixView<const double> write,
                                      std::span<double> x, double* hidden) {
    for (Index j = 0; j < read.rows; ++j) hidden[j] = backend::dot(read.row(j), x);
    for (Index j = 0; j < read.rows; ++j) backend::add_multiple(x, -hidden[j], write.row(j));
}

template <Real T>
struct SgdTeam : Team {
    RowTiles<T>& rows;
    std::vector<double> hidden;

    void add_products(Index begin, Index end, const backend::SgdVectors& node) { rows.add_products(begin, end, node); }

    void subtract_frozen(MatrixView<const double> read, MatrixView<const double> write, double* x) {
        subtract_nodes(read, write, {x, static_cast<std::size_t>(size)}, hidden.data());
    }
};

/// Rows that are in memory are scaled and tiled once. A source's are read again in every epoch.
template <Real T>
class SgdTrainer final : public backend::SgdTrainer {
public:
    SgdTrainer(int threads, const backend::Rows<T>& rows, const backend::ScaledPart& training)
        : rows_(rows), partition_(training.partition), part_(training.part), tiles_(training.scaling, threads) {
        if (rows.source) return;
        std::vector<const T*> all;
        all.reserve(training.rows());
        for_each_block(rows_, partition_, part_,
                       [&](std::span<const T* const> picked) { all.insert(all.end(), picked.begin(), picked.end()); });
        tiles_.assign(all);
    }

    void train(std::span<double> u, std::span<double> v, const backend::FrozenNodes& frozen,
               const backend::SgdRule& rule, Index until_epoch, backend::SgdStatus& status) override {
        SgdTeam<T> team{{std::ssize(u)}, tiles_, std::vector<double>(frozen.encoder.rows)};
        Matrix<double> memory(backend::SgdVectors::kCount, team.size);
        const backend::SgdVectors node(memory.data(), team.size);
        std::ranges::copy(u, node.u);
        std::ranges::copy(v, node.v);
        while (status.phase == backend::SgdPhase::running && status.epochs < until_epoch) {
            Index first = 0;
            const auto train_on_tiles = [&] {
                backend::train_on_rows(team, node, frozen, rule, first, tiles_.rows(), status);
                first += tiles_.rows();
            };
            if (rows_.source) {
                for_each_block(rows_, partition_, part_, [&](std::span<const T* const> picked) {
                    tiles_.assign(picked);
                    train_on_tiles();
                });
            } else {
                train_on_tiles();
            }
        }
        std::copy_n(node.u, team.size, u.begin());
        std::copy_n(node.v, team.size, v.begin());
    }

private:
    backend::Rows<T> rows_;
    backend::Partition partition_;
    int part_;
    RowTiles<T> tiles_;
};

}  // namespace

std::unique_ptr<backend::SgdTrainer> make_sgd(int threads, const backend::ScaledPart& training, Index batch_size) {
    const int useful_threads = workers_for(batch_size * training.samples.columns(), threads);
    return training.samples.visit([&]<Real T>(const backend::Rows<T>& rows) -> std::unique_ptr<backend::SgdTrainer> {
        return std::make_unique<SgdTrainer<T>>(useful_threads, rows, training);
    });
}

}  // namespace lowdim::cpu
