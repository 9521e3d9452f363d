// What the methods ask of a device. One call is one sweep over the samples, one run of optimiser steps, or one
// factorisation, and returns with its work finished. The methods check the arguments; a back end trusts them.
//
// "Native" memory is the back end's own: the host's for the CPU, the GPU's for CUDA.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backend/column_moments.hpp"
#include "backend/column_scale.hpp"
#include "backend/conjugate.hpp"
#include "backend/meters.hpp"
#include "backend/neighborhoods.hpp"
#include "backend/partition.hpp"
#include "backend/projections.hpp"
#include "backend/sgd.hpp"
#include "backend/sparse_algebra.hpp"
#include "lowdim/device.hpp"
#include "lowdim/samples.hpp"

namespace lowdim::backend {

using detail::Rows;

/// Calls `function(rows, P{})`, where P is the type in which a sweep multiplies: the wider of the data's own and
/// `precision`.
template <class Function>
auto with_precision(const Samples& samples, Dtype precision, const Function& function) {
    return samples.visit([&]<Real T>(const Rows<T>& rows) {
        return precision == Dtype::f64 ? function(rows, double{}) : function(rows, T{});
    });
}

// ---- Memory

/// Samples, and the copy that they point into if one was made.
struct HeldSamples {
    Samples samples;
    std::shared_ptr<void> storage{};
};

class Storage {
public:
    virtual ~Storage() = default;

    virtual Memory native() const = 0;
    virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;

    /// Throws `InvalidArgument` unless `data` is in the memory claimed, and this back end can reach it.
    virtual void check(const void* data, Memory claimed) = 0;

    /// Extents and strides are in bytes.
    virtual void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) = 0;

    /// For what will be read many times: these move it to native memory if there is room, and else leave it be.
    virtual HeldSamples hold(const Samples& samples) = 0;
    virtual Matrix<double> hold(Matrix<double> matrix) = 0;

    /// Uninitialised, in native memory if there is room, and else on the host.
    virtual Matrix<double> scratch(Index rows, Index columns) = 0;
};

template <class T>
auto as_bytes(MatrixView<T> view) {
    using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    constexpr Index kSize = sizeof(T);
    return MatrixView<Byte>{reinterpret_cast<Byte*>(view.data), view.rows, view.columns * kSize, view.stride * kSize,
                            view.memory};
}

// ---- Dense algebra in float64. Each matrix is in host or native memory, and those that are returned are on the host.

struct Operand {
    MatrixView<const double> matrix;
    bool transposed = false;

    Index rows() const { return transposed ? matrix.columns : matrix.rows; }
    Index columns() const { return transposed ? matrix.rows : matrix.columns; }
};

inline Operand transposed(MatrixView<const double> matrix) { return {matrix, true}; }

struct Eigensystem {
    std::vector<double> values;  ///< all of them, largest first

    /// The first `count` eigenvectors, one per row, with any signs. Unless they were wanted, `count` is 0.
    std::function<Matrix<double>(Index count)> vectors{};
};

enum class Wanted { values, vectors };

class Algebra {
public:
    virtual ~Algebra() = default;

    /// out = factor · left · right + keep · out. No extent is 0.
    virtual void multiply_into(const Operand& left, const Operand& right, MatrixView<double> out, double factor,
                               double keep) = 0;

    Matrix<double> multiply(const Operand& left, const Operand& right) {
        Matrix<double> product(left.rows(), right.columns());
        multiply_into(left, right, product, 1, 0);
        return product;
    }

    virtual Eigensystem decompose(MatrixView<const double> symmetric, Wanted wanted) = 0;

    virtual bool is_positive_definite(MatrixView<const double> symmetric) { return invert(symmetric).has_value(); }

    /// The inverse of a symmetric matrix, by Cholesky's factorisation. Nothing, if it is not positive definite.
    virtual std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) = 0;
};

// ---- Random numbers

class Random {
public:
    virtual ~Random() = default;

    /// Standard normals on the host. Row i is the start of Philox stream `first_stream + i`, through `normals_from`.
    virtual Matrix<double> normals(std::uint64_t seed, std::uint64_t first_stream, Index rows, Index columns) = 0;
};

// ---- Statistics

enum class Order {
    columns,  ///< each column's own moments
    pairs,    ///< and the cross-products
};

/// The moments of one part's rows, with each column multiplied by its prescale.
struct PartMoments {
    Index rows = 0;
    std::vector<double> prescale{};
    std::vector<ColumnMoments> columns{};

    /// Centred, and set only on and below the diagonal. Blocks of rows may be multiplied in float32, so the
    /// diagonal is less exact than `ColumnMoments::squares`.
    Matrix<double> products{};
};

struct MomentsRequest {
    Partition partition;
    Order order = Order::columns;
    Dtype precision = Dtype::f64;                 ///< see `with_precision`
    std::vector<std::vector<double>> prescale{};  ///< for each part and column
    std::function<void(Index rows_done)> report{};
};

struct Cell {
    Index row = 0;
    Index column = 0;
};

class Statistics {
public:
    virtual ~Statistics() = default;

    /// A value that is not finite leaves its column's `squares` not finite.
    virtual std::vector<PartMoments> moments(const Samples& samples, const MomentsRequest& request) = 0;

    /// The first in row order.
    virtual std::optional<Cell> find_non_finite(const Samples& samples) = 0;
};

// ---- Products with Z: the samples after a scaling, which is applied a block at a time in scratch

struct ScaledRows {
    Samples samples;
    const Scaling& scaling;
    Dtype precision = Dtype::f64;  ///< see `with_precision`
    std::function<void(Index done, Index total)> report{};

    bool is_wide() const { return samples.columns() > samples.rows(); }
};

/// What takes wide samples walks along their columns, so those are a view and no source.
class Products {
public:
    virtual ~Products() = default;

    /// out = vectors · ZᵀZ. Each is in host or native memory.
    virtual void times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) = 0;

    /// ZZᵀ of wide samples, set only on and below the diagonal.
    virtual Matrix<double> gram(const ScaledRows& z) = 0;

    /// weights · Z of wide samples.
    virtual Matrix<double> combine(const ScaledRows& z, MatrixView<const double> weights) = 0;

    /// Rᵀ, where Z = QR, or Zᵀ = QR for wide samples. It is computed in float64, and has zeros above its diagonal.
    virtual Matrix<double> triangle(const ScaledRows& z) = 0;
};

// ---- Linear maps

/// A matrix on the host, with a factor for each row or for none.
struct Weights {
    MatrixView<const double> matrix;
    std::vector<double> factors{};
    std::shared_ptr<const void> storage{};  ///< of the matrix, if nothing else holds it

    template <Real T>
    Matrix<T> as() const {
        Matrix<T> product(matrix.rows, matrix.columns);
        for (Index i = 0; i < matrix.rows; ++i) {
            const double factor = factors.empty() ? 1 : factors[i];
            for (Index j = 0; j < matrix.columns; ++j) product(i, j) = static_cast<T>(factor * matrix(i, j));
        }
        return product;
    }
};

/// Forward, a row is scaled and then multiplied by `weights`ᵀ. Backward, it is multiplied by `weights` and then
/// unscaled. There is at least one row of weights, if there are weights.
struct RowMap {
    Direction direction = Direction::forward;
    Scaling scaling;  ///< already inverted for `backward`
    std::optional<Weights> weights;
    std::function<void(Index rows_done)> report;
};

/// The rows of one part, scaled.
struct ScaledPart {
    Samples samples;
    Partition partition;
    int part = 0;
    Scaling scaling;

    Index rows() const { return partition.count(part); }
};

class Maps {
public:
    virtual ~Maps() = default;

    /// Returns whether every result is finite.
    virtual bool apply(const RowMap& map, MatrixView<const float> in, MatrixView<float> out) = 0;
    virtual bool apply(const RowMap& map, MatrixView<const double> in, MatrixView<double> out) = 0;

    /// For each scaled row z, ‖z − z · encoderᵀ · decoder‖².
    virtual std::vector<double> errors(const Samples& samples, const Scaling& scaling, const Weights& encoder,
                                       const Weights& decoder) = 0;

    /// On the host, in their order.
    virtual Matrix<double> gather(const ScaledPart& part) = 0;
};

// ---- The network's optimisers. A trainer holds the data, and trains one node after another.

class ConjugateTrainer {
public:
    virtual ~ConjugateTrainer() = default;

    /// Runs `descend` on `weights`, in place, and then takes what that node explains out of the second moments.
    virtual ConjugateResult train(std::span<double> weights, const ConjugateRule& rule) = 0;
};

class SgdTrainer {
public:
    virtual ~SgdTrainer() = default;

    /// Runs `train_on_rows` on `u` and `v`, in place, until the node stops or `status.epochs` reaches `until_epoch`.
    virtual void train(std::span<double> u, std::span<double> v, const FrozenNodes& frozen, const SgdRule& rule,
                       Index until_epoch, SgdStatus& status) = 0;
};

struct Trainers {
    std::function<std::unique_ptr<ConjugateTrainer>(MatrixView<const double> second_moments)> conjugate;
    std::function<std::unique_ptr<SgdTrainer>(const ScaledPart& training, Index batch_size)> sgd;
};

// ---- A back end

struct Backend {
    DeviceInfo info;
    std::unique_ptr<Storage> storage;
    std::unique_ptr<Algebra> algebra;
    std::unique_ptr<Random> random;
    std::unique_ptr<Statistics> statistics;
    std::unique_ptr<Products> products;
    std::unique_ptr<Maps> maps;
    std::unique_ptr<GaussianProjections> gaussian;
    std::unique_ptr<SparseProjections> sparse;
    std::unique_ptr<Neighborhoods> neighborhoods;
    std::unique_ptr<Meters> meters;
    Trainers trainers;

    std::unique_ptr<SparseAlgebra> sparse_algebra{};  ///< set in `on_host()` alone
    std::shared_ptr<Backend> host{};                  ///< the CPU beside a GPU

    /// For work that stays on the CPU whatever the device.
    Backend& on_host() { return host ? *host : *this; }

    /// For picking a few rows, which is not worth sending them all to a GPU.
    Backend& nearest_to(const Samples& samples) {
        return samples.visit([](const auto& rows) { return rows.view.memory; }) == Memory::host ? on_host() : *this;
    }
};

std::shared_ptr<Backend> open_cpu(const CpuOptions& options);

}  // namespace lowdim::backend
