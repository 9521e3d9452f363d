#include "cuda/gpu.hpp"
#include "cuda/network/team.cuh"

namespace lowdim::cuda {
namespace {

struct Arguments {
    MatrixView<double> residual;  ///< the second moments of what the nodes so far leave unexplained
    MatrixView<double> weights;
    ConjugateRule rule;
    Index budget;  ///< of steps
    ConjugateState* states;
    Index* node;       ///< the one in training
    double* vectors;   ///< its `ConjugateVectors`, between launches
    double* exchange;  ///< two vectors, through which the blocks share a product
};

struct ConjugateTeam : Team {
    MatrixView<double> matrix;
    double* exchange;
    double* next_exchange;

    /// Products take the two exchange vectors in turn, so a block that runs ahead overwrites nothing that another
    /// still reads, and one synchronisation is enough.
    __device__ void multiply(const double* x, double* y) {
        double* product = exchange;
        __syncthreads();
        share_among_warps(size, [&](Index row) {
            const double value = warp_dot(&matrix(row, 0), x, size);
            if (leads_warp()) product[row] = value;
        });
        sync_grid();
        for_each([&](Index i) { y[i] = product[i]; });
        exchange = next_exchange;
        next_exchange = product;
    }
};

/// Trains node after node, and takes each out of the matrix, until its budget is spent. A warp owns the same rows of
/// the matrix throughout.
__global__ void __launch_bounds__(kTeamThreads, 1)
    train_conjugate(const __grid_constant__ Arguments arguments, TeamMemory memory) {
    const Index size = arguments.residual.rows;
    ConjugateTeam team{{size}, arguments.residual, arguments.exchange, arguments.exchange + size};
    const ConjugateVectors vectors(memory.own(), size);
    const double* u = vectors.weights;
    const double* y = vectors.image;

    Index node = *arguments.node;
    if (node == arguments.weights.rows) return;
    ConjugateState state = arguments.states[node];
    if (state.has_started) team.copy(arguments.vectors, memory.own(), ConjugateVectors::kCount);
    Team::sync_grid();  // all have read what the first block is to write
    for (Index budget = arguments.budget; node < arguments.weights.rows; ++node, state = {}) {
        if (!state.has_started) state = start_node(team, vectors, arguments.weights, node);
        const bool is_done = descend(team, vectors, arguments.rule, state, budget);
        if (blockIdx.x == 0 && threadIdx.x == 0) arguments.states[node] = state;
        if (!is_done) break;

        __syncthreads();
        Team::share_among_warps(size, [&](Index i) {
            for (Index j = lane_index(); j < size; j += kWarp) arguments.residual(i, j) -= u[i] * y[j] + y[i] * u[j];
        });
        if (blockIdx.x == 0) team.copy(u, &arguments.weights(node, 0), 1);
        Team::sync_grid();
    }
    if (blockIdx.x > 0) return;
    team.copy(memory.own(), arguments.vectors, ConjugateVectors::kCount);
    if (threadIdx.x == 0) *arguments.node = node;
}

/// A row per warp, unless one block would finish the product before a grid had synchronised.
Index useful_blocks(Index size) { return size <= 64 ? 1 : divide_up(size, kTeamWarps); }

class Conjugate final : public ConjugateTrainer {
public:
    Conjugate(const SharedContext& context, MatrixView<const double> second_moments)
        : context_(context),
          size_(second_moments.rows),
          residual_(context->clone(second_moments)),
          vectors_(*context, (ConjugateVectors::kCount + 2) * size_),
          kernel_(*context, train_conjugate, ConjugateVectors::kCount * size_, useful_blocks(size_)) {}

    // Each launch is short enough for a display's watchdog. Several are queued at a time, and those that find nothing
    // left to do return at once.
    std::vector<ConjugateState> train(MatrixView<double> weights, const ConjugateRule& rule,
                                      const std::function<void()>& pause) override {
        constexpr Index kBytesPerBarrier = 1 << 21;  // that take as long to read
        constexpr Index kAmpleSteps = 1000;          // for a node
        constexpr Index kMostLaunches = 32;
        const Index budget = 1 + 512 * context_->block_bytes() / (8 * size_ * size_ + kBytesPerBarrier);
        const Index ample_steps = weights.rows * (std::min(rule.max_steps, kAmpleSteps) + 1);
        const Index launches = std::min(divide_up(ample_steps, budget), kMostLaunches);

        const Call call(*context_);
        std::vector<ConjugateState> found(weights.rows);
        Matrix<double> trained = context_->clone<double>(weights);
        const Buffer<ConjugateState> states(*context_, found);
        Buffer<Index> node(*context_, 1);
        node.clear();
        do {
            pause();
            for (int launch = 0; launch < launches; ++launch) {
                kernel_.launch({residual_, trained, rule, budget, states.data(), node.data(),
                                vectors_.data() + 2 * size_, vectors_.data()});
            }
            states.queue_download(found);
            context_->queue_copy(trained.view(), weights);
        } while (node.front() < weights.rows);
        return found;
    }

private:
    SharedContext context_;
    Index size_;
    Matrix<double> residual_;
    Buffer<double> vectors_;
    PersistentKernel<Arguments> kernel_;
};

}  // namespace

std::unique_ptr<ConjugateTrainer> Gpu::conjugate(MatrixView<const double> second_moments) {
    const Call call(*context_);
    return std::make_unique<Conjugate>(context_, second_moments);
}

}  // namespace lowdim::cuda
