#include <algorithm>
#include <array>
#include <atomic>

#include "backend/host_matrix.hpp"
#include "cpu/blas.hpp"
#include "cpu/blocks.hpp"
#include "cpu/groups.hpp"
#include "cpu/parallel.hpp"
#include "cpu/scale_rows.hpp"

namespace lowdim::cpu {
namespace {

using backend::Direction;

constexpr Index kBlockRows = 256;

template <Real T>
bool scale_block(const ScalingArrays& scaling, Direction direction, MatrixView<const T> in, MatrixView<T> out) {
    std::array<const T*, kBlockRows> rows{};
    for (Index row = 0; row < in.rows; ++row) rows[row] = &in(row, 0);
    return scale_rows<T>(scaling, direction, std::span(rows).first(in.rows), out);
}

/// Each thread takes its rows through both steps a block at a time, so what lies between them stays in its cache.
template <Real T>
bool apply_map(const backend::RowMap& map, MatrixView<const T> in, MatrixView<T> out, int threads) {
    const ScalingArrays scaling(map.scaling);
    const ScalingArrays identity(backend::Scaling(map.weights ? out.columns : 0));  // checks a product
    const Index columns = std::ssize(map.scaling);
    const int workers = workers_for(in.rows * columns, threads);
    const Index block_rows = std::min(kBlockRows, backend::divide_up(in.rows, workers));
    const Matrix<T> weights = map.weights ? backend::copy_as<T>(*map.weights) : Matrix<T>();
    Matrix<T> scratch(map.weights ? workers * block_rows : 0, columns);

    const auto map_block = [&](int worker, MatrixView<const T> from, MatrixView<T> to) {
        if (!map.weights) return scale_block(scaling, map.direction, from, to);
        const MatrixView<T> between = scratch.view().slice_rows(worker * block_rows, from.rows);
        if (map.direction == Direction::backward) {
            blas::multiply<T>(from, false, weights, false, between);
            return scale_block<T>(scaling, map.direction, between, to);
        }
        const bool finite = scale_block(scaling, map.direction, from, between);
        blas::multiply<T>(between, false, weights, true, to);
        return finite && scale_block<T>(identity, map.direction, to, to);
    };

    std::atomic<bool> finite = true;
    const blas::Threads serial(1);
    share_out(in.rows, workers, [&](int worker, Index begin, Index end) {
        for (Index first = begin; first < end; first += block_rows) {
            const Index count = std::min(block_rows, end - first);
            if (!map_block(worker, in.slice_rows(first, count), out.slice_rows(first, count))) finite = false;
        }
    });
    return finite;
}

template <Real T>
Matrix<double> gather_part(const backend::Rows<T>& rows, const backend::ScaledPart& part) {
    const ScalingArrays scaling(part.scaling);
    Matrix<double> result(part.rows(), rows.view.columns);
    Index done = 0;
    for_each_block(rows, part.partition, part.part, [&](std::span<const T* const> picked) {
        scale_rows(scaling, Direction::forward, picked, result.view().slice_rows(done, std::ssize(picked)));
        done += std::ssize(picked);
    });
    return result;
}

class Maps final : public backend::Maps {
public:
    explicit Maps(int threads) : threads_(threads) {}

    bool apply(const backend::RowMap& map, MatrixView<const float> in, MatrixView<float> out) override {
        return apply_map(map, in, out, threads_);
    }
    bool apply(const backend::RowMap& map, MatrixView<const double> in, MatrixView<double> out) override {
        return apply_map(map, in, out, threads_);
    }

    Matrix<double> gather(const backend::ScaledPart& part) override {
        return part.samples.visit([&](const auto& rows) { return gather_part(rows, part); });
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Maps> make_maps(int threads) { return std::make_unique<Maps>(threads); }

}  // namespace lowdim::cpu
