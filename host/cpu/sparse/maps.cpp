#include <atomic>

#include "core/host_matrix.hpp"
#include "core/sparse/rows.hpp"
#include "cpu/maps/scale_rows.hpp"
#include "cpu/sparse/panels.hpp"
#include "cpu/sparse/sweeps.hpp"

namespace lowdim::cpu {
namespace {

/// Calls `map(rows, out)` on each worker's rows of each block, and returns whether they and the results are finite.
template <Real T>
bool map_sparse_rows(const MapTask& task, const auto& map) {
    const auto out = std::get<MatrixView<T>>(task.out);
    std::atomic<bool> is_finite = true;
    for_each_sparse_block(task.in, task.threads, [&](const SparseBlock& block, Index first) {
        task.report(static_cast<double>(first) / static_cast<double>(out.rows));
        const Index work = (block.entries() + block.rows()) * out.columns / 8;
        block.share_out(workers_for(work, task.threads), [&](int, Index begin, Index end) {
            const SparseBlock rows = block.slice(begin, end - begin);
            const MatrixView<T> scores = out.slice_rows(first + begin, end - begin);
            map(rows, scores);
            if (!all_finite<T>(scores) || rows.find_non_finite()) is_finite = false;
        });
    });
    return is_finite;
}

template <Real T>
class PanelMap final : public RowMap {
public:
    PanelMap(const Scaling& scaling, MatrixView<const double> weights, int threads) {
        for (Index first = 0; first < weights.rows; first += kSparseLanes) {
            panels_.push_back(
                panel_of<T>(weights.slice_rows(first, std::min(kSparseLanes, weights.rows - first)), threads));
            offsets_.push_back(fold_scaling<T>(scaling, panels_.back()));
        }
    }

    bool apply(const MapTask& task) const override {
        return map_sparse_rows<T>(task, [&](const SparseBlock& rows, MatrixView<T> out) {
            Matrix<T> scores(out.rows, kSparseLanes);
            for (Index first = 0; first < out.columns; first += kSparseLanes) {
                multiply_rows(rows, panels_[first / kSparseLanes].data(), offsets_[first / kSparseLanes],
                              scores.data());
                for (Index i = 0; i < out.rows; ++i)
                    std::copy_n(&scores(i, 0), std::min(kSparseLanes, out.columns - first), &out(i, first));
            }
        });
    }

private:
    std::vector<Matrix<T>> panels_;
    std::vector<Lanes<T>> offsets_;
};

class SparsePairMap final : public RowMap {
public:
    SparsePairMap(SparseBlock weights, std::vector<double> offsets)
        : weights_(std::move(weights)), offsets_(std::move(offsets)) {}

    bool apply(const MapTask& task) const override {
        return with_dtype(samples_in(task.out).dtype(), [&]<Real T>(T) {
            return map_sparse_rows<T>(task, [&](const SparseBlock& rows, MatrixView<T> out) {
                SparseRow row;
                std::vector<double> sums(offsets_.size());
                for (Index i = 0; i < out.rows; ++i) {
                    rows.copy_row(i, row);
                    add_products(row, sums);
                    for (Index k = 0; k < out.columns; ++k)
                        out(i, k) = static_cast<T>(std::exchange(sums[k], 0) - offsets_[k]);
                }
            });
        });
    }

private:
    void add_products(const SparseRow& row, std::vector<double>& sums) const {
        const auto* weights = static_cast<const double*>(weights_.values);
        for (Index at = 0; at < row.size(); ++at) {
            const double value = row.values[at];
            for (Index w = weights_.starts[row.columns[at]]; w < weights_.starts[row.columns[at] + 1]; ++w)
                sums[weights_.columns[w]] += value * weights[w];
        }
    }

    SparseBlock weights_;
    std::vector<double> offsets_;
};

}  // namespace

std::unique_ptr<RowMap> Cpu::prepare_for_sparse(const Scaling& scaling, MatrixView<const double> weights, Dtype dtype) {
    if (dtype == Dtype::f32) return std::make_unique<PanelMap<float>>(scaling, weights, threads_);
    return std::make_unique<PanelMap<double>>(scaling, weights, threads_);
}

std::unique_ptr<RowMap> Cpu::prepare_sparse_pair(const SparseBlock& weights, const std::vector<double>& offsets) {
    return std::make_unique<SparsePairMap>(weights, offsets);
}

Matrix<double> sparse::gather(const ScaledPart& part, int threads) {
    Matrix<double> picked = zeros<double>(part.rows(), part.samples.columns());
    Index done = 0;
    SparseRow row;
    for_each_sparse_block(part.samples, threads, [&](const SparseBlock& block, Index first) {
        for (Index i = 0; i < block.rows(); ++i) {
            if (part.partition.part_of(first + i) != part.part) continue;
            block.copy_row(i, row);
            for (Index at = 0; at < row.size(); ++at) picked(done, row.columns[at]) = row.values[at];
            ++done;
        }
    });
    return picked;
}

}  // namespace lowdim::cpu
