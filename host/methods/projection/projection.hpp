#pragma once

#include <mutex>

#include "lowdim/projection.hpp"
#include "methods/linear_map.hpp"

namespace lowdim::methods {

/// The most rows or columns that a random matrix can have, since a sparse entry takes 32 bits.
inline constexpr Index kLargestProjection = (Index{1} << 31) - 1;

/// All that a projection is, but for its scaling.
struct ProjectionRecipe {
    std::uint64_t seed = 0;
    Index n_components = 0;
    Index columns = 0;
    std::optional<double> density{};  ///< set for the sparse kind
    double eps = 0;
    Index rows = 0;
    std::vector<std::string> warnings{};

    backend::RandomMatrix matrix() const;
};

/// The weights of a `LinearMap` that are generated, and not held.
class Projection {
public:
    explicit Projection(ProjectionRecipe recipe) : recipe_(std::move(recipe)) {}

    const ProjectionRecipe& recipe() const { return recipe_; }

    /// A copy that stores the matrix on this device.
    Projection stored_on(const Device& device, Dtype dtype) const;

    /// The stored matrix if it suits, and else one that is generated.
    std::shared_ptr<const backend::Projector> projector(backend::Backend& backend, Dtype dtype) const;

    /// The matrix, on the host.
    Matrix<double> encoder(backend::Backend& backend) const;

    /// The transpose of its pseudo-inverse. The first caller computes it, for all the copies.
    MatrixView<const double> decoder(backend::Backend& backend) const;

private:
    struct Stored {
        Device device;
        Dtype dtype;
        std::shared_ptr<const backend::Projector> projector;
    };
    struct Inverse {
        std::mutex mutex;
        Matrix<double> decoder;
    };

    ProjectionRecipe recipe_;
    std::optional<Stored> stored_;
    std::shared_ptr<Inverse> inverse_ = std::make_shared<Inverse>();
};

/// `scaling` is an empty map if the columns are not standardized.
RandomProjection make_projection(LinearMap scaling, Projection projection);

}  // namespace lowdim::methods
