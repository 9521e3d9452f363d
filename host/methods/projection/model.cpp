#include <array>
#include <cmath>

#include "linalg/pseudo_inverse.hpp"
#include "methods/projection/hadamard.hpp"
#include "methods/projection/state.hpp"

namespace lowdim {
namespace {

using methods::Direction;
using methods::ProjectionState;

const ProjectionState& own(const RandomProjection& model) { return methods::state_of<ProjectionState>(model); }

std::unique_ptr<backend::RowMap> open_matrix(Backend& backend, const ProjectionState& state,
                                             std::optional<Dtype> stored_as) {
    const backend::Scaling scaling =
        state.standardization.scaling(Direction::forward, std::ssize(state.standardization.mean));
    if (state.own_kind == ProjectionKind::hadamard) {
        return backend.hadamard(methods::draw_hadamard(backend, state.seed, state.inputs, state.outputs), scaling,
                                stored_as.value());
    }
    return state.density ? backend.sparse(state.matrix(), scaling, stored_as.has_value())
                         : backend.gaussian(state.matrix(), scaling, stored_as);
}

/// Throws `OutOfMemory` early: an allocation that is never touched whole can succeed, and have the process killed
/// later.
void check_room(const backend::RandomMatrix& matrix, double copies, std::string_view name) {
    const double bytes = copies * sizeof(double) * static_cast<double>(matrix.rows * matrix.columns);
    if (bytes <= static_cast<double>(host_memory_bytes())) return;
    fail<OutOfMemory>("{} of a {} × {} projection takes up to {:.3g} GB, which is more than this machine has", name,
                      matrix.rows, matrix.columns, bytes / 1e9);
}

template <ProjectionKind Kind>
std::shared_ptr<methods::ModelState> blank_projection() {
    return std::make_shared<ProjectionState>(Kind);
}

const methods::Registration kGaussian("gaussian", blank_projection<ProjectionKind::gaussian>);
const methods::Registration kSparse("sparse", blank_projection<ProjectionKind::sparse>);
const methods::Registration kHadamard("hadamard", blank_projection<ProjectionKind::hadamard>);

}  // namespace

Matrix<double> methods::dense_entries(Backend& backend, const backend::RandomMatrix& matrix) {
    check_room(matrix, 1, "the matrix");
    if (!matrix.density) {
        Matrix<double> entries = backend.gaussian_entries(matrix);
        for (Index i = 0; i < matrix.rows; ++i) linalg::multiply(entries.row(i), matrix.factor);
        return entries;
    }
    const auto [starts, entries, none] = backend.signs(matrix);
    Matrix<double> dense = zeros<double>(matrix.rows, matrix.columns);
    for (Index i = 0; i < matrix.rows; ++i) {
        for (Index at = starts[i]; at < starts[i + 1]; ++at)
            dense(i, entries[at] / 2) = value_of(entries[at], matrix.factor);
    }
    return dense;
}

backend::RandomMatrix ProjectionState::matrix() const {
    return {.seed = seed,
            .first_stream = stream(density ? Purpose::sparse_rows : Purpose::gaussian_rows, 0),
            .rows = outputs,
            .columns = inputs,
            .factor = 1 / std::sqrt(static_cast<double>(outputs) * density.value_or(1)),
            .density = density};
}

Matrix<double> ProjectionState::entries(Backend& backend) const {
    if (own_kind != ProjectionKind::hadamard) return dense_entries(backend, matrix());
    check_room(matrix(), 1, "the matrix");
    return hadamard_entries(backend, draw_hadamard(backend, seed, inputs, outputs));
}

std::optional<backend::Weights> ProjectionState::weights(Backend& backend, Direction direction) const {
    if (direction == Direction::forward) {
        const auto generated = std::make_shared<const Matrix<double>>(entries(backend));
        return {{.matrix = *generated, .storage = generated}};
    }
    const std::scoped_lock lock(inverse->mutex);
    if (inverse->decoder.rows() == 0) {
        const auto [shorter, longer] = std::minmax(outputs, inputs);
        check_room(matrix(), 5 + 5 * static_cast<double>(shorter) / static_cast<double>(longer), "the pseudo-inverse");
        inverse->decoder = transposed_pseudo_inverse(backend, entries(backend));
    }
    return {{inverse->decoder}};
}

std::shared_ptr<const backend::RowMap> ProjectionState::prepare(Backend& backend, Direction direction, Dtype dtype,
                                                                backend::Until until) const {
    if (direction == Direction::backward) return LinearState::prepare(backend, direction, dtype, until);
    if (stored && &backend_of(stored->device) == &backend && (density || stored->dtype == dtype)) return stored->map;

    // A small matrix is kept, so that a few rows need not draw it, and so is any matrix for transforms that may not
    // wait.
    constexpr double kSmall = 1 << 22;
    const double size = static_cast<double>(outputs * inputs) * density.value_or(1) + static_cast<double>(outputs);
    const bool is_small = size <= kSmall && backend.could_hold(static_cast<std::size_t>(64 * size));
    const bool is_kept = is_small || own_kind == ProjectionKind::hadamard || until == backend::Until::closing;
    const std::optional stored_as = is_kept ? std::optional(dtype) : std::nullopt;
    return prepared.get<backend::RowMap>(backend, {stored_as ? static_cast<int>(dtype) : 0, until},
                                         [&] { return open_matrix(backend, *this, stored_as); });
}

// A sparse weight costs one sum, and only where it is not 0. So does each value at each level of a Hadamard transform.
double methods::projection_operations(ProjectionKind kind, double inputs, double outputs, double density) {
    if (kind != ProjectionKind::hadamard) return outputs * (kind == ProjectionKind::sparse ? density : 2);
    const auto order = static_cast<double>(hadamard_order(std::llround(inputs), std::llround(outputs)));
    return 2 * order * std::log2(order) / inputs;
}

double ProjectionState::operations_per_value(Direction direction) const {
    if (direction == Direction::backward) return LinearState::operations_per_value(direction);
    return projection_operations(own_kind, static_cast<double>(inputs), static_cast<double>(outputs),
                                 density.value_or(1));
}

void ProjectionState::exchange(Archive& archive) {
    constexpr double kAboveZero = std::numeric_limits<double>::denorm_min();
    archive.field("seed", seed);
    archive.number("n_components", outputs, 1, kLargestProjection);
    archive.number("columns", inputs, 1, kLargestProjection);
    archive.expect(archive.has("density", density.has_value()) == (own_kind == ProjectionKind::sparse), "kind");
    if (own_kind == ProjectionKind::sparse)
        archive.number("density", density ? *density : density.emplace(), kAboveZero, 1);
    archive.number("eps", eps, kAboveZero, std::nextafter(1.0, 0.0));
    archive.number("rows", rows, 1);
    archive.field("warnings", warnings);
    standardization.exchange_if_any(archive, inputs);
}

template <>
struct methods::StateOf<RandomProjection> {
    using Type = ProjectionState;
};
template std::optional<RandomProjection> Model::as() const;

std::string_view name_of(ProjectionKind kind) {
    constexpr std::array kNames{"gaussian", "sparse", "hadamard"};
    return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view title_of(ProjectionKind kind) {
    constexpr std::array kTitles{"Gaussian", "sparse", "Hadamard"};
    return kTitles.at(static_cast<std::size_t>(kind));
}

ProjectionKind RandomProjection::kind() const { return own(*this).own_kind; }
std::uint64_t RandomProjection::seed() const { return own(*this).seed; }
double RandomProjection::density() const { return own(*this).density.value_or(1); }
double RandomProjection::eps() const { return own(*this).eps; }
Index RandomProjection::rows() const { return own(*this).rows; }
bool RandomProjection::standardized() const { return !mean().empty(); }

RandomProjection RandomProjection::materialized(const Device& device, Dtype dtype) const {
    const auto copy = std::make_shared<ProjectionState>(own(*this));
    copy->stored = {device, dtype, open_matrix(backend_of(device), *copy, dtype)};
    backend_of(device).wait();
    return detail::Access::make<RandomProjection>(copy);
}

Matrix<double> RandomProjection::components(const Device& device) const {
    return own(*this).entries(backend_of(device));
}

SparseMatrix RandomProjection::sparse_components(const Device& device) const {
    const backend::RandomMatrix matrix = own(*this).matrix();
    if (!matrix.density) throw InvalidArgument("a Gaussian or Hadamard projection is dense: call components()");
    auto [starts, entries, none] = backend_of(device).signs(matrix);
    SparseMatrix result{std::move(starts), std::vector<Index>(entries.size()), std::vector<double>(entries.size())};
    for (std::size_t at = 0; at < entries.size(); ++at) {
        result.columns[at] = entries[at] / 2;
        result.values[at] = methods::value_of(entries[at], matrix.factor);
    }
    return result;
}

}  // namespace lowdim
