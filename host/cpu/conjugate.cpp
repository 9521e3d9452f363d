#include <algorithm>

#include "backend/host_matrix.hpp"
#include "cpu/blas.hpp"
#include "cpu/dense.hpp"
#include "cpu/groups.hpp"
#include "cpu/team.hpp"

namespace lowdim::cpu {
namespace {

struct ConjugateTeam : Team {
    MatrixView<const double> second_moments;
    dense::SymmetricProduct& product;

    void multiply(const double* x, double* y) const { product(second_moments, x, y); }
};

class ConjugateTrainer final : public backend::ConjugateTrainer {
public:
    ConjugateTrainer(int threads, MatrixView<const double> second_moments)
        : residual_(backend::copy_as<double>(second_moments)),
          vectors_(backend::ConjugateVectors::kCount, second_moments.rows),
          product_(threads, second_moments.rows) {}

    backend::ConjugateResult train(std::span<double> weights, const backend::ConjugateRule& rule) override {
        const ConjugateTeam team{{residual_.rows()}, residual_, product_};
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
    dense::SymmetricProduct product_;
};

}  // namespace

std::unique_ptr<backend::ConjugateTrainer> make_conjugate(int threads, MatrixView<const double> second_moments) {
    return std::make_unique<ConjugateTrainer>(threads, second_moments);
}

}  // namespace lowdim::cpu
