#include "cuda/gpu.hpp"
#include "cuda/network/team.cuh"

namespace lowdim::cuda {
namespace {

struct Arguments {
    MatrixView<double> residual;  ///< the second moments of what the nodes so far leave unexplained
    double* weights;
    double* exchange;  ///< two vectors, through which the blocks share a product
    ConjugateRule rule;
    ConjugateResult* result;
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

/// Trains one node, then takes it out of the matrix. A warp owns the same rows of the matrix throughout.
__global__ void __launch_bounds__(kTeamThreads) train_conjugate(Arguments arguments, TeamMemory memory) {
    const Index size = arguments.residual.rows;
    ConjugateTeam team{{size}, arguments.residual, arguments.exchange, arguments.exchange + size};
    const ConjugateVectors vectors(memory.own(), size);
    const double* u = vectors.weights;
    const double* y = vectors.image;

    team.for_each([&](Index i) { vectors.weights[i] = arguments.weights[i]; });
    const ConjugateResult result = descend(team, vectors, arguments.rule);
    __syncthreads();
    Team::share_among_warps(size, [&](Index i) {
        for (Index j = threadIdx.x % kWarp; j < size; j += kWarp) arguments.residual(i, j) -= u[i] * y[j] + y[i] * u[j];
    });
    if (blockIdx.x > 0) return;
    team.for_each([&](Index i) { arguments.weights[i] = u[i]; });
    if (threadIdx.x == 0) *arguments.result = result;
}

/// A row per warp, unless one block would finish the product before a grid had synchronised.
Index useful_blocks(Index size) { return size <= 64 ? 1 : divide_up(size, kTeamWarps); }

class Conjugate final : public ConjugateTrainer {
public:
    Conjugate(const SharedContext& context, MatrixView<const double> second_moments)
        : context_(context),
          size_(second_moments.rows),
          residual_(context->clone(second_moments)),
          weights_(*context, size_),
          exchange_(*context, 2 * size_),
          result_(*context, 1),
          kernel_(*context, train_conjugate, ConjugateVectors::kCount * size_, useful_blocks(size_)) {}

    ConjugateResult train(std::span<double> weights, const ConjugateRule& rule) override {
        const Call call(*context_);
        weights_.upload(weights);
        kernel_.launch({residual_.view(), weights_.data(), exchange_.data(), rule, result_.data()});
        weights_.download(weights);
        return result_.front();
    }

private:
    SharedContext context_;
    Index size_;
    Matrix<double> residual_;
    Buffer<double> weights_;
    Buffer<double> exchange_;
    Buffer<ConjugateResult> result_;
    PersistentKernel<Arguments> kernel_;
};

}  // namespace

std::unique_ptr<ConjugateTrainer> Gpu::conjugate(MatrixView<const double> second_moments) {
    const Call call(*context_);
    return std::make_unique<Conjugate>(context_, second_moments);
}

}  // namespace lowdim::cuda
