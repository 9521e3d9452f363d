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

    std::vector<ConjugateState> train(MatrixView<double> weights, const ConjugateRule& rule,
                                      const std::function<void()>& /*pause*/) override {
        const ConjugateTeam team{{residual_.rows()}, residual_, product_};
        const ConjugateVectors vectors(vectors_.data(), team.size);
        std::vector<ConjugateState> states;
        for (Index node = 0; node < weights.rows; ++node) {
            Index budget = std::numeric_limits<Index>::max();
            descend(team, vectors, rule, states.emplace_back(start_node(team, vectors, weights, node)), budget);
            blas::subtract_symmetric_pair(residual_, vectors.weights, vectors.image);
            std::copy_n(vectors.weights, team.size, &weights(node, 0));
        }
        return states;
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
