#include "methods/projection/projection.hpp"

#include <fmt/format.h>

#include <cmath>

#include "backend/host_matrix.hpp"
#include "lowdim/error.hpp"
#include "methods/directions.hpp"
#include "methods/projection/pseudo_inverse.hpp"
#include "methods/streams.hpp"

namespace lowdim::methods {
namespace {

double value_of(backend::SparseEntry entry, double factor) { return entry % 2 == 0 ? factor : -factor; }

std::unique_ptr<backend::Projector> open(backend::Backend& backend, const backend::RandomMatrix& matrix,
                                         std::optional<Dtype> stored_as) {
    return matrix.density ? backend.sparse->open(matrix, stored_as.has_value())
                          : backend.gaussian->open(matrix, stored_as);
}

/// An allocation that is never touched whole can succeed, and have the process killed later.
void check_room(const ProjectionRecipe& recipe, double copies, std::string_view name) {
    const double bytes = copies * sizeof(double) * static_cast<double>(recipe.n_components * recipe.columns);
    if (bytes <= static_cast<double>(backend::host_memory_bytes())) return;
    throw OutOfMemory(
        fmt::format("{} of a {} × {} projection takes up to {:.3g} GB, which is more than this machine has", name,
                    recipe.n_components, recipe.columns, bytes / 1e9));
}

}  // namespace

backend::RandomMatrix ProjectionRecipe::matrix() const {
    return {.seed = seed,
            .first_stream = stream(density ? Purpose::sparse_rows : Purpose::gaussian_rows, 0),
            .rows = n_components,
            .columns = columns,
            .factor = 1 / std::sqrt(static_cast<double>(n_components) * density.value_or(1)),
            .density = density};
}

Projection Projection::stored_on(const Device& device, Dtype dtype) const {
    Projection copy = *this;
    copy.stored_ = {device, dtype, open(device.backend(), recipe_.matrix(), dtype)};
    return copy;
}

std::shared_ptr<const backend::Projector> Projection::projector(backend::Backend& backend, Dtype dtype) const {
    const bool suits =
        stored_ && &stored_->device.backend() == &backend && (recipe_.density || stored_->dtype == dtype);
    return suits ? stored_->projector : open(backend, recipe_.matrix(), std::nullopt);
}

Matrix<double> Projection::encoder(backend::Backend& backend) const {
    check_room(recipe_, 1, "the matrix");
    const backend::RandomMatrix matrix = recipe_.matrix();
    if (!matrix.density) {
        Matrix<double> entries = backend.gaussian->entries(matrix);
        for (Index i = 0; i < matrix.rows; ++i) multiply(entries.row(i), matrix.factor);
        return entries;
    }
    const auto [starts, entries] = backend.sparse->entries(matrix);
    Matrix<double> dense = backend::zeros<double>(matrix.rows, matrix.columns);
    for (Index i = 0; i < matrix.rows; ++i) {
        for (Index at = starts[i]; at < starts[i + 1]; ++at)
            dense(i, entries[at] / 2) = value_of(entries[at], matrix.factor);
    }
    return dense;
}

MatrixView<const double> Projection::decoder(backend::Backend& backend) const {
    const std::scoped_lock lock(inverse_->mutex);
    if (inverse_->decoder.rows() == 0) {
        const auto [shorter, longer] = std::minmax(recipe_.n_components, recipe_.columns);
        check_room(recipe_, 5 + 5 * static_cast<double>(shorter) / static_cast<double>(longer), "the pseudo-inverse");
        inverse_->decoder = transposed_pseudo_inverse(backend, encoder(backend));
    }
    return inverse_->decoder;
}

RandomProjection make_projection(LinearMap scaling, Projection projection) {
    scaling.projection = std::make_shared<const Projection>(std::move(projection));
    return RandomProjection(std::make_shared<const LinearMap>(std::move(scaling)));
}

}  // namespace lowdim::methods

namespace lowdim {

std::string_view name_of(ProjectionKind kind) { return kind == ProjectionKind::sparse ? "sparse" : "gaussian"; }

ProjectionKind RandomProjection::kind() const {
    return map().projection->recipe().density ? ProjectionKind::sparse : ProjectionKind::gaussian;
}
std::uint64_t RandomProjection::seed() const { return map().projection->recipe().seed; }
double RandomProjection::density() const { return map().projection->recipe().density.value_or(1); }
double RandomProjection::eps() const { return map().projection->recipe().eps; }
Index RandomProjection::rows() const { return map().projection->recipe().rows; }
bool RandomProjection::standardized() const { return !mean().empty(); }
const std::vector<std::string>& RandomProjection::warnings() const { return map().projection->recipe().warnings; }

RandomProjection RandomProjection::materialized(const Device& device, Dtype dtype) const {
    return make_projection(map(), map().projection->stored_on(device, dtype));
}

Matrix<double> RandomProjection::components(const Device& device) const {
    return map().projection->encoder(device.backend());
}

SparseMatrix RandomProjection::sparse_components(const Device& device) const {
    const backend::RandomMatrix matrix = map().projection->recipe().matrix();
    if (!matrix.density) throw InvalidArgument("a Gaussian projection is dense: call components()");
    auto [starts, entries] = device.backend().sparse->entries(matrix);
    SparseMatrix result{std::move(starts), std::vector<Index>(entries.size()), std::vector<double>(entries.size())};
    for (std::size_t at = 0; at < entries.size(); ++at) {
        result.columns[at] = entries[at] / 2;
        result.values[at] = methods::value_of(entries[at], matrix.factor);
    }
    return result;
}

}  // namespace lowdim
