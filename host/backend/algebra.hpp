// Dense algebra and random numbers, in float64.
#pragma once

#include <functional>
#include <optional>

#include "backend/formulas/rescaled.hpp"

namespace lowdim::backend {

struct Operand {
    MatrixView<const double> matrix;
    bool transposed = false;

    Index rows() const { return transposed ? matrix.columns : matrix.rows; }
    Index columns() const { return transposed ? matrix.rows : matrix.columns; }
};

inline Operand transposed(MatrixView<const double> matrix) { return {matrix, true}; }

struct Eigensystem {
    std::vector<double> values;  ///< largest first: all of them, unless no others were wanted

    /// The first `count` eigenvectors, one per row, with any signs. Unless they were wanted, `count` is 0.
    std::function<Matrix<double>(Index count)> vectors{};
};

/// What will be asked of an eigensystem.
struct Wanted {
    static Wanted leading(Index count) { return {.at_once = count, .no_others = true}; }

    bool vectors = true;
    Index at_once = 0;       ///< the vectors that are to reach the host along with the values
    bool no_others = false;  ///< whether those and their values are all that is needed
};

class Algebra {
public:
    virtual ~Algebra() = default;

    /// out = alpha · left · right + beta · out. No extent is 0.
    virtual void gemm(const Operand& left, const Operand& right, MatrixView<double> out, double alpha, double beta) = 0;

    /// left · right, for the host to read.
    Matrix<double> multiply(const Operand& left, const Operand& right) {
        Matrix<double> product(left.rows(), right.columns());
        gemm(left, right, product, 1, 0);
        return product;
    }

    virtual Eigensystem decompose(MatrixView<const double> symmetric, const Wanted& wanted) = 0;

    /// Sets all of `out` to these lines of a symmetric matrix, of which only the lower triangle is read. It may be
    /// `out` itself.
    virtual void rescale(MatrixView<const double> lower, std::span<const RescaledLine> lines,
                         MatrixView<double> out) = 0;

    /// One round of CholeskyQR: `gram` = rows · rowsᵀ = LLᵀ, and then rows = L⁻¹ · rows. If the factorisation fails,
    /// the rows are left as anything but orthonormal.
    virtual void cholesky_qr(MatrixView<double> rows, MatrixView<double> gram) = 0;

    /// The inverse of a symmetric matrix on the host, by Cholesky's factorisation. Nothing, if it is not positive
    /// definite.
    virtual std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) = 0;
    virtual bool is_positive_definite(MatrixView<const double> symmetric) { return invert(symmetric).has_value(); }

    /// Standard normals. Row i is the start of Philox stream `first_stream + i`, through `normals_from`.
    virtual void draw_normals(std::uint64_t seed, std::uint64_t first_stream, MatrixView<double> out) = 0;

    /// Standard normal numbers, for the host to read.
    Matrix<double> normals(std::uint64_t seed, std::uint64_t first_stream, Index rows, Index columns) {
        Matrix<double> drawn(rows, columns);
        draw_normals(seed, first_stream, drawn);
        return drawn;
    }
};

}  // namespace lowdim::backend
