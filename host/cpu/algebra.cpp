
#include "cpu/blas.hpp"
#include "cpu/groups.hpp"
#include "cpu/lapack.hpp"

namespace lowdim::cpu {
namespace {

class Algebra final : public backend::Algebra {
public:
    explicit Algebra(int threads) : threads_(threads) {}

    void multiply_into(const backend::Operand& left, const backend::Operand& right, MatrixView<double> out,
                       double factor, double keep) override {
        const blas::Threads scope(threads_);
        blas::multiply(left.matrix, left.transposed, right.matrix, right.transposed, out, factor, keep);
    }

    backend::Eigensystem decompose(MatrixView<const double> symmetric, backend::Wanted wanted) override {
        const blas::Threads scope(threads_);
        const auto eigen = std::make_shared<lapack::SymmetricEigen>(symmetric, wanted == backend::Wanted::vectors);
        return {eigen->values(), [eigen, threads = threads_](Index count) {
                    const blas::Threads later(threads);
                    return eigen->vectors(count);
                }};
    }

    std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) override {
        const blas::Threads scope(threads_);
        return lapack::invert(symmetric);
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Algebra> make_algebra(int threads) { return std::make_unique<Algebra>(threads); }

}  // namespace lowdim::cpu
