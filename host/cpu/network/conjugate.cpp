#include <algorithm>

#include "core/host_matrix.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/algebra/dense.hpp"
#include "cpu/cpu.hpp"
#include "cpu/network/team.hpp"

namespace lowdim::cpu {
namespace {

struct ConjugateTeam : Team {
    MatrixView<const double> second_moments;
    dense::SymmetricProduct& product;

    void multiply(const double* x, double* y) const { product(second_moments, x, y); }
};

class Conjugate final : public ConjugateTrainer {
public:
    Conjugate(int threads, MatrixView<const double> second_moments)
        : residual_(copy_as<double>(second_moments)),
          vectors_(ConjugateVectors::kCount, second_moments.rows),
          product_(threads, second_moments.rows) {}

    ConjugateResult train(std::span<double> weights, const ConjugateRule& rule) override {
        const ConjugateTeam team{{residual_.rows()}, residual_, product_};
        const ConjugateVectors vectors(vectors_.data(), team.size);
        std::ranges::copy(weights, vectors.weights);
        const ConjugateResult result = descend(team, vectors, rule);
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

std::unique_ptr<ConjugateTrainer> Cpu::conjugate(MatrixView<const double> second_moments) {
    return std::make_unique<Conjugate>(threads_, second_moments);
}

}  // namespace lowdim::cpu
