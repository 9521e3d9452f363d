#pragma once

#include "lowdim/projection.hpp"
#include "methods/linear_model.hpp"

namespace lowdim::methods {

/// The most rows or columns that a random matrix can have, since a sparse entry takes 32 bits.
inline constexpr Index kLargestProjection = (Index{1} << 31) - 1;

inline double value_of(backend::SparseEntry entry, double factor) { return entry % 2 == 0 ? factor : -factor; }

/// The whole matrix, on the host.
Matrix<double> dense_entries(Backend& backend, const backend::RandomMatrix& matrix);

/// The operations that a projection spends on each value of a row.
double projection_operations(ProjectionKind kind, double inputs, double outputs, double density);

/// A linear model whose weights are generated, and not held.
struct ProjectionState final : LinearState {
    explicit ProjectionState(ProjectionKind of_kind) : own_kind(of_kind) {}

    std::string_view kind() const override { return name_of(own_kind); }
    Index columns() const override { return inputs; }
    Index n_components() const override { return outputs; }
    std::optional<backend::Weights> weights(Backend& backend, Direction direction) const override;
    std::shared_ptr<const backend::RowMap> prepare(Backend& backend, Direction direction, Dtype dtype,
                                                   backend::Until until) const override;
    std::shared_ptr<const SparseMap> prepare_for_sparse(Backend& backend, Dtype dtype) const override;
    void map_sparse(Backend& backend, const Samples& in, const AnyView& out,
                    const ProgressCallback& progress) const override;
    bool apply_to_sparse(Backend& backend, const backend::MapTask& task) const override;
    double operations_per_value(Direction direction) const override;
    void exchange(Archive& archive) override;

    /// Of the Gaussian and the sparse kind.
    backend::RandomMatrix matrix() const;

    /// The whole matrix of any kind, on the host.
    Matrix<double> entries(Backend& backend) const;

    ProjectionKind own_kind;
    std::uint64_t seed = 0;
    Index inputs = 0;
    Index outputs = 0;
    std::optional<double> density;  ///< set for the sparse kind
    double eps = 0;
    Index rows = 0;

    /// The matrix of a `materialized` model.
    struct Stored {
        Device device;
        Dtype dtype;
        std::shared_ptr<const backend::RowMap> map;
    };
    std::optional<Stored> stored;

    /// The transpose of the pseudo-inverse. The first caller computes it, for all the copies.
    struct Inverse {
        std::mutex mutex;
        Matrix<double> decoder;
    };
    std::shared_ptr<Inverse> inverse = std::make_shared<Inverse>();
};

}  // namespace lowdim::methods
