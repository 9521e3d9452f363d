#include "linalg/pseudo_inverse.hpp"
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

const methods::Registration kGaussian("gaussian", methods::blank<ProjectionState>);
const methods::Registration kSparse("sparse", methods::blank<ProjectionState>);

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

std::optional<backend::Weights> ProjectionState::weights(Backend& backend, Direction direction) const {
    if (direction == Direction::forward) {
        const auto generated = std::make_shared<const Matrix<double>>(dense_entries(backend, matrix()));
        return {{.matrix = *generated, .storage = generated}};
    }
    const std::scoped_lock lock(inverse->mutex);
    if (inverse->decoder.rows() == 0) {
        const auto [shorter, longer] = std::minmax(outputs, inputs);
        check_room(matrix(), 5 + 5 * static_cast<double>(shorter) / static_cast<double>(longer), "the pseudo-inverse");
        inverse->decoder = transposed_pseudo_inverse(backend, dense_entries(backend, matrix()));
    }
    return {{inverse->decoder}};
}

std::shared_ptr<const backend::RowMap> ProjectionState::prepare(Backend& backend, Direction direction, Dtype dtype,
                                                                backend::Until until) const {
    if (direction == Direction::backward) return LinearState::prepare(backend, direction, dtype, until);
    if (stored && &backend_of(stored->device) == &backend && (density || stored->dtype == dtype)) return stored->map;

    // A small matrix is kept, so that a few rows need not draw it, and so is any matrix for transforms that may not wait.
    constexpr double kSmall = 1 << 22;
    const double entries = static_cast<double>(outputs * inputs) * density.value_or(1) + static_cast<double>(outputs);
    const bool is_small = entries <= kSmall && backend.could_hold(static_cast<std::size_t>(64 * entries));
    const std::optional stored_as = is_small || until == backend::Until::closing ? std::optional(dtype) : std::nullopt;
    return prepared.get<backend::RowMap>(backend, {stored_as ? static_cast<int>(dtype) : 0, until},
                                         [&] { return open_matrix(backend, *this, stored_as); });
}

// A sparse weight costs one sum, and only where it is not 0.
double ProjectionState::operations_per_value(Direction direction) const {
    return LinearState::operations_per_value(direction) *
           (density && direction == Direction::forward ? *density / 2 : 1);
}

void ProjectionState::exchange(Archive& archive) {
    constexpr double kAboveZero = std::numeric_limits<double>::denorm_min();
    archive.field("seed", seed);
    archive.number("n_components", outputs, 1, kLargestProjection);
    archive.number("columns", inputs, 1, kLargestProjection);
    if (archive.has("density", density.has_value()))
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

std::string_view name_of(ProjectionKind kind) { return kind == ProjectionKind::sparse ? "sparse" : "gaussian"; }

ProjectionKind RandomProjection::kind() const {
    return own(*this).density ? ProjectionKind::sparse : ProjectionKind::gaussian;
}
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
    return methods::dense_entries(backend_of(device), own(*this).matrix());
}

SparseMatrix RandomProjection::sparse_components(const Device& device) const {
    const backend::RandomMatrix matrix = own(*this).matrix();
    if (!matrix.density) throw InvalidArgument("a Gaussian projection is dense: call components()");
    auto [starts, entries, none] = backend_of(device).signs(matrix);
    SparseMatrix result{std::move(starts), std::vector<Index>(entries.size()), std::vector<double>(entries.size())};
    for (std::size_t at = 0; at < entries.size(); ++at) {
        result.columns[at] = entries[at] / 2;
        result.values[at] = methods::value_of(entries[at], matrix.factor);
    }
    return result;
}

}  // namespace lowdim
