#include "cpu/dense.hpp"
#include "cpu/groups.hpp"
#include "cpu/lapack.hpp"

namespace lowdim::cpu {
namespace {

class Algebra final : public backend::Algebra {
public:
    explicit Algebra(int threads) : threads_(threads) {}

    void multiply_into(const backend::Operand& left, const backend::Operand& right, MatrixView<double> out,
                       double factor, double keep) override {
        dense::multiply(threads_, left.matrix, left.transposed, right.matrix, right.transposed, out, factor, keep);
    }

    backend::Eigensystem decompose(MatrixView<const double> symmetric, backend::Wanted wanted) override {
        const auto eigen =
            std::make_shared<lapack::SymmetricEigen>(symmetric, wanted == backend::Wanted::vectors, threads_);
        return {eigen->values(), [eigen](Index count) { return eigen->vectors(count); }};
    }

    bool is_positive_definite(MatrixView<const double> symmetric) override {
        return lapack::cholesky(symmetric).has_value();
    }

    std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) override {
        return lapack::invert(symmetric);
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Algebra> make_algebra(int threads) { return std::make_unique<Algebra>(threads); }

}  // namespace lowdim::cpu
