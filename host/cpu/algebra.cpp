#include "backend/host_matrix.hpp"
#include "cpu/blas.hpp"
#include "cpu/groups.hpp"

namespace lowdim::cpu {
namespace {

class Algebra final : public backend::Algebra {
public:
    explicit Algebra(int threads) : threads_(threads) {}

    Matrix<double> multiply(const backend::Operand& left, const backend::Operand& right) override {
        const blas::Threads scope(threads_);
        Matrix<double> product(left.rows(), right.columns());
        blas::multiply(left.matrix, left.transposed, right.matrix, right.transposed, product.view());
        return product;
    }

    Spectrum decompose(MatrixView<const double> symmetric, Index vectors) override {
        const blas::Threads scope(threads_);
        Matrix<double> work = backend::copy_as<double>(symmetric);
        std::vector<double> eigenvalues(work.rows());
        Matrix<double> eigenvectors = blas::symmetric_eigen(work, eigenvalues, vectors);
        return {std::move(eigenvalues), std::move(eigenvectors)};
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Algebra> make_algebra(int threads) { return std::make_unique<Algebra>(threads); }

}  // namespace lowdim::cpu
