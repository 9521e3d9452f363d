// Eigen's simplicial factorisation, for builds without CHOLMOD. It runs on one thread and uses no BLAS.
#include <Eigen/SparseCholesky>

#include "cpu/cholesky/cholesky.hpp"
#include "lowdim/error.hpp"

namespace lowdim::cpu {
namespace {

using Sparse = Eigen::SparseMatrix<double, Eigen::ColMajor, Index>;

struct Llt : Eigen::SimplicialLLT<Sparse> {
    /// Their memory is reserved by `analyzePattern`, and not touched before `factorize`.
    double entries() const { return static_cast<double>(m_matrix.nonZeros()); }
};

class Simplicial final : public backend::NormalFactor {
public:
    explicit Simplicial(const backend::SparseSquare& a) {
        const Sparse transposed = Eigen::Map<const Sparse>(a.size(), a.size(), std::ssize(a.values), a.starts.data(),
                                                           a.columns.data(), a.values.data());
        normal_ = transposed * Sparse(transposed.transpose());
        llt_.analyzePattern(normal_);
    }

    backend::FactorCost cost() const override {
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

std::unique_ptr<backend::NormalFactor> analyze_normal_matrix(const backend::SparseSquare& a) try {
    return std::make_unique<Simplicial>(a);
} catch (const std::bad_alloc&) {
    throw OutOfMemory("out of host memory in the sparse ordering: use fewer rows or neighbours");
}

}  // namespace lowdim::cpu
