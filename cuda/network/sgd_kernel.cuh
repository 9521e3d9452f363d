#pragma once

#include "cuda/network/team.cuh"

namespace lowdim::cuda {

template <Real T>
struct SgdArguments {
    MatrixView<const T> rows;  ///< z-scaled: a whole epoch, or the part of one that starts at `first`
    Index first;
    Index until_epoch;
    FrozenNodes frozen;
    SgdRule rule;
    double* vectors;  ///< the `SgdVectors`, between launches
    SgdStatus* status;
    double* partials;  ///< every block's sums of s and t, twice over
    double* totals;    ///< s and t, where the blocks share out their sums; else null
};

/// Beyond the `SgdVectors`, a block keeps u and b rounded to the data's precision, and a value per frozen node.
inline constexpr int kSgdVectorsPerBlock = SgdVectors::kCount + 3;

template <Real T>
struct SgdTeam : Team {
    /// Rows that a block takes at a time. It reads them twice, the second time from its cache.
    static constexpr int kTileRows = kTeamThreads;

    const SgdArguments<T>& arguments;
    T* u;
    T* b;
    double* hidden;
    int turn = 0;

    /// Each block sums an even share of the rows. After one barrier, each adds up all the blocks' sums. Batches
    /// take the two sets of those in turn, so a block that runs ahead overwrites nothing that another still reads.
    __device__ void add_products(Index begin, Index end, const SgdVectors& node) {
        for_each([&](Index j) {
            u[j] = static_cast<T>(node.u[j]);
            b[j] = static_cast<T>(node.b[j]);
            partial(j) = partial(size + j) = 0;
        });
        const Index share = divide_up(end - begin, gridDim.x);
        const Index last = std::min(begin + (blockIdx.x + 1) * share, end);
        for (Index first = begin + blockIdx.x * share; first < last; first += kTileRows) {
            add_tile(arguments.rows.slice_rows(first, std::min<Index>(last - first, +kTileRows)));
        }
        sync_grid();
        if (arguments.totals != nullptr) {
            for (Index entry = blockIdx.x * kTeamThreads + threadIdx.x; entry < 2 * size;
                 entry += gridDim.x * kTeamThreads)
                arguments.totals[entry] = total(entry);
            sync_grid();
        }
        for_each([&](Index j) {
            node.s[j] += arguments.totals != nullptr ? arguments.totals[j] : total(j);
            node.t[j] += arguments.totals != nullptr ? arguments.totals[size + j] : total(size + j);
        });
        turn ^= 1;
    }

    __device__ void subtract_frozen(MatrixView<const double> read, MatrixView<const double> write, double* x) {
        if (read.rows == 0) return;
        __syncthreads();
        for (Index node = warp(); node < read.rows; node += kTeamWarps) {
            const double value = warp_dot(&read(node, 0), x, size);
            if (leads_warp()) hidden[node] = value;
        }
        __syncthreads();
        for_each([&](Index j) {
            double sum = 0;
            for (Index node = 0; node < read.rows; ++node) sum += hidden[node] * write(node, j);
            x[j] -= sum;
        });
    }

    __device__ double& partial(Index entry, unsigned block = blockIdx.x) const {
        return arguments.partials[(turn * gridDim.x + block) * 2 * size + entry];
    }

    __device__ double total(Index entry) const {
        double sum = 0;
#pragma unroll 8
        for (unsigned block = 0; block < gridDim.x; ++block) sum += partial(entry, block);
        return sum;
    }

    __device__ void add_tile(MatrixView<const T> x) {
        __shared__ T h[kTileRows];
        __shared__ T g[kTileRows];
        __shared__ T layers[2][kTeamThreads];
        const int rows = static_cast<int>(x.rows);
        const int columns = static_cast<int>(size);

        // h = u·x and g = b·x, with as many lanes to a row as its length can use.
        const int lanes = columns > 128 ? 32 : columns > 32 ? 8 : 2;
        __syncthreads();
        for (int first = 0; first < rows; first += kTeamThreads / lanes) {
            const int row = first + threadIdx.x / lanes;
            T ux = 0;
            T bx = 0;
            for (int j = threadIdx.x % lanes; row < rows && j < columns; j += lanes) {
                const T value = x(row, j);
                ux += u[j] * value;
                bx += b[j] * value;
            }
            ux = sum_over_lanes(ux, lanes);
            bx = sum_over_lanes(bx, lanes);
            if (row < rows && threadIdx.x % lanes == 0) {
                h[row] = ux;
                g[row] = bx;
            }
        }
        __syncthreads();

        // Σ h x and Σ g x, with a thread to a column. Where columns are few, layers of threads share the rows.
        const int width = min(columns, kTeamThreads);
        const int depth = kTeamThreads / width;
        const int layer = threadIdx.x / width;
        for (int first = 0; first < columns; first += width) {
            const int j = first + threadIdx.x % width;
            const bool active = layer < depth && j < columns;
            T s = 0;
            T t = 0;
            for (int row = layer; active && row < rows; row += depth) {
                const T value = x(row, j);
                s += h[row] * value;
                t += g[row] * value;
            }
            if (depth > 1) {  // and so this loop runs once
                layers[0][threadIdx.x] = s;
                layers[1][threadIdx.x] = t;
                __syncthreads();
                for (int other = 1; layer == 0 && other < depth; ++other) {
                    s += layers[0][other * width + j];
                    t += layers[1][other * width + j];
                }
            }
            if (active && layer == 0) {
                partial(j) += s;
                partial(size + j) += t;
            }
        }
    }
};

/// Given a whole epoch, runs until the node stops or `until_epoch`. Given a part of one, runs through it once.
template <Real T>
__global__ void __launch_bounds__(kTeamThreads, 1)
    train_sgd(const __grid_constant__ SgdArguments<T> arguments, TeamMemory memory) {
    const Index size = arguments.rows.columns;
    double* own = memory.own();
    double* extra = own + SgdVectors::kCount * size;
    SgdTeam<T> team{
        {size}, arguments, reinterpret_cast<T*>(extra), reinterpret_cast<T*>(extra + size), extra + 2 * size};

    team.copy(arguments.vectors, own, SgdVectors::kCount);
    SgdStatus status = *arguments.status;
    do {
        train_on_rows(team, {own, size}, arguments.frozen, arguments.rule, arguments.first, arguments.rows.rows,
                      status);
    } while (arguments.rows.rows == arguments.rule.rows && status.phase == SgdPhase::running &&
             status.epochs < arguments.until_epoch);

    if (blockIdx.x > 0) return;
    team.copy(own, arguments.vectors, SgdVectors::kCount);
    if (threadIdx.x == 0) *arguments.status = status;
}

}  // namespace lowdim::cuda
