#include <algorithm>

#include "backend/host_matrix.hpp"
#include "cpu/blas.hpp"
#include "cpu/groups.hpp"
#include "cpu/parallel.hpp"
#include "cpu/team.hpp"

namespace lowdim::cpu {
namespace {

struct ConjugateTeam : Team {
    MatrixView<const double> second_moments;

    void multiply(const double* x, double* y) const { blas::symmetric_times(second_moments, x, y); }
};

class ConjugateTrainer final : public backend::ConjugateTrainer {
public:
    ConjugateTrainer(int threads, MatrixView<const double> second_moments)
        : residual_(backend::copy_as<double>(second_moments)),
          vectors_(backend::ConjugateVectors::kCount, second_moments.rows),
          threads_(workers_for(second_moments.rows * second_moments.rows / 2, threads)) {}

    backend::ConjugateResult train(std::span<double> weights, const backend::ConjugateRule& rule) override {
        const blas::Threads scope(threads_);
        const ConjugateTeam team{{residual_.rows()}, residual_};
        const backend::ConjugateVectors vectors(vectors_.data(), team.size);
        std::ranges::copy(weights, vectors.weights);
        const backend::ConjugateResult result = backend::descend(team, vectors, rule);
        blas::subtract_symmetric_pair(residual_, vectors.weights, vectors.image);
        std::copy_n(vectors.weights, team.size, weights.begin());
        return result;
    }

private:
    Matrix<double> residual_;  ///< the second moments of what the nodes so far leave unexplained
    Matrix<double> vectors_;
    int threads_;
};

}  // namespace

std::unique_ptr<backend::ConjugateTrainer> make_conjugate(int threads, MatrixView<const double> second_moments) {
    return std::make_unique<ConjugateTrainer>(threads, second_moments);
}

}  // namespace lowdim::cpu
