// What random projections ask of a device. It is one of the groups of backend.hpp, whose rules hold here.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "backend/column_scale.hpp"
#include "backend/sparse_entries.hpp"

namespace lowdim::backend {

/// A matrix that is known by its recipe. Row i comes from Philox stream `first_stream + i`.
struct RandomMatrix {
    std::uint64_t seed = 0;
    std::uint64_t first_stream = 0;
    Index rows = 0;
    Index columns = 0;
    double factor = 1;                ///< of every entry
    std::optional<double> density{};  ///< set if the entries are signs and zeros, and not normals

    RandomMatrix slice_rows(Index first, Index count) const {
        return {seed, first_stream + first, count, columns, factor, density};
    }

    /// How many sparse rows have about this many non-zeros, at least one and at most all.
    Index rows_holding(Index entries) const {
        const double per_row = 1 + density.value_or(1) * static_cast<double>(columns);
        return std::clamp<Index>(static_cast<Index>(static_cast<double>(entries) / per_row), 1, rows);
    }
};

/// Row i's non-zeros are the entries from `starts[i]` to `starts[i + 1]`, in order.
struct SparseRows {
    std::vector<Index> starts;
    std::vector<SparseEntry> entries{};
};

/// out = the rows of `in` · the matrixᵀ, after a scaling unless that is empty.
template <Real T>
struct ProjectionTask {
    const Scaling& scaling;
    MatrixView<const T> in;
    MatrixView<T> out;
    std::function<void(double share_done)> report;
};

/// A random matrix on one device, which either stores it or generates it piece by piece for each task.
class Projector {
public:
    virtual ~Projector() = default;

    /// Returns whether the input and the results are all finite.
    virtual bool apply(const ProjectionTask<float>& task) const = 0;
    virtual bool apply(const ProjectionTask<double>& task) const = 0;
};

/// The projector whose work is done by `Matrix::project`, for either precision.
template <class Matrix>
class ProjectorOf final : public Projector {
public:
    explicit ProjectorOf(const auto&... arguments) : matrix_(arguments...) {}

    bool apply(const ProjectionTask<float>& task) const override { return matrix_.project(task); }
    bool apply(const ProjectionTask<double>& task) const override { return matrix_.project(task); }

private:
    Matrix matrix_;
};

class GaussianProjections {
public:
    virtual ~GaussianProjections() = default;

    /// A matrix that is stored serves tasks of that precision only.
    virtual std::unique_ptr<Projector> open(const RandomMatrix& matrix, std::optional<Dtype> stored_as) = 0;

    /// On the host, and without the factor.
    virtual Matrix<double> entries(const RandomMatrix& matrix) = 0;
};

class SparseProjections {
public:
    virtual ~SparseProjections() = default;

    virtual std::unique_ptr<Projector> open(const RandomMatrix& matrix, bool stored) = 0;

    /// On the host. `starts` alone takes no memory for the entries.
    virtual SparseRows entries(const RandomMatrix& matrix) = 0;
    virtual std::vector<Index> starts(const RandomMatrix& matrix) = 0;
};

}  // namespace lowdim::backend
