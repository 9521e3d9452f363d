// Eigen's simplicial factorisation, for builds without CHOLMOD. It runs on one thread and uses no BLAS.
#include <Eigen/SparseCholesky>

#include "cpu/cpu.hpp"
#include "lowdim/error.hpp"

namespace lowdim::cpu {
namespace {

using Sparse = Eigen::SparseMatrix<double, Eigen::ColMajor, Index>;

struct Llt : Eigen::SimplicialLLT<Sparse> {
    /// The factor's entries, which `analyzePattern` reserves and `factorize` is the first to touch.
    double entries() const { return static_cast<double>(m_matrix.nonZeros()); }
};

class Simplicial final : public NormalFactor {
public:
    explicit Simplicial(const SparseMatrix& a) {
        const Sparse transposed = Eigen::Map<const Sparse>(a.rows(), a.rows(), std::ssize(a.values),
                                                           a.row_starts.data(), a.columns.data(), a.values.data());
        normal_ = transposed * Sparse(transposed.transpose());
        llt_.analyzePattern(normal_);
    }

    FactorCost cost() const override {
        return {llt_.entries(), 16 * (llt_.entries() + static_cast<double>(normal_.nonZeros()))};
    }

    bool factor(double shift) override {
        llt_.setShift(shift).factorize(normal_);
        return llt_.info() == Eigen::Success;
    }

    void solve(MatrixView<double> vectors) override {
        for (Index i = 0; i < vectors.rows; ++i) {
            Eigen::Map<Eigen::VectorXd> vector(&vectors(i, 0), vectors.columns);
            vector = llt_.solve(vector);
        }
    }

private:
    Sparse normal_;
    Llt llt_;
};

}  // namespace

std::unique_ptr<NormalFactor> Cpu::analyze(const SparseMatrix& a) try {
    return std::make_unique<Simplicial>(a);
} catch (const std::bad_alloc&) {
    throw OutOfMemory("out of host memory in the sparse ordering: use fewer rows or neighbours");
}

}  // namespace lowdim::cpu
