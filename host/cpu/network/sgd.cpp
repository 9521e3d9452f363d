#include <algorithm>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "core/vectorized.hpp"
#include "cpu/cpu.hpp"
#include "cpu/network/row_tiles.hpp"
#include "cpu/network/team.hpp"
#include "cpu/storage/blocks.hpp"

namespace lowdim::cpu {
namespace {

LOWDIM_VECTORIZED void subtract_nodes(MatrixView<const double> read, MatrixView<const double> write,
                                      std::span<double> x, double* hidden) {
    for (Index j = 0; j < read.rows; ++j) hidden[j] = dot(read.row(j), x);
    for (Index j = 0; j < read.rows; ++j) add_multiple(x, -hidden[j], write.row(j));
}

template <Real T>
struct SgdTeam : Team {
    RowTiles<T>& rows;
    std::vector<double> hidden;

    void add_products(Index begin, Index end, const SgdVectors& node) { rows.add_products(begin, end, node); }

    void subtract_frozen(MatrixView<const double> read, MatrixView<const double> write, double* x) {
        subtract_nodes(read, write, {x, static_cast<std::size_t>(size)}, hidden.data());
    }
};

/// Rows that are in memory are scaled and tiled once. A source's are read again in every epoch.
template <Real T>
class Sgd final : public SgdTrainer {
public:
    Sgd(int threads, const ScaledPart& training) : training_(training), tiles_(training.scaling, threads) {
        if (!training.samples.is_source())
            tiles_.assign(training.samples, rows_in(training, 0, training.samples.rows()));
    }

    void train(std::span<double> u, std::span<double> v, const FrozenNodes& frozen, const SgdRule& rule,
               Index until_epoch, SgdStatus& status) override {
        SgdTeam<T> team{{std::ssize(u)}, tiles_, std::vector<double>(frozen.encoder.rows)};
        Matrix<double> memory(SgdVectors::kCount, team.size);
        const SgdVectors node(memory.data(), team.size);
        std::ranges::copy(u, node.u);
        std::ranges::copy(v, node.v);
        while (status.phase == SgdPhase::running && status.epochs < until_epoch) {
            Index first = 0;
            const auto train_on_tiles = [&] {
                train_on_rows(team, node, frozen, rule, first, tiles_.rows(), status);
                first += tiles_.rows();
            };
            if (training_.samples.is_source()) {
                for_each_slice(training_.samples, [&](const Samples& block, Index first_row) {
                    const std::vector<Index> picked = rows_in(training_, first_row, block.rows());
                    if (picked.empty()) return;
                    tiles_.assign(block, picked);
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
    ScaledPart training_;
    RowTiles<T> tiles_;
};

}  // namespace

std::unique_ptr<SgdTrainer> Cpu::sgd(const ScaledPart& training, Index batch_size) {
    const int useful_threads = workers_for(batch_size * training.samples.columns(), threads_);
    if (training.samples.dtype() == Dtype::f32) return std::make_unique<Sgd<float>>(useful_threads, training);
    return std::make_unique<Sgd<double>>(useful_threads, training);
}

}  // namespace lowdim::cpu
