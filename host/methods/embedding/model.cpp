#include <numeric>

#include "methods/embedding/state.hpp"

namespace lowdim {
namespace {

using graph::Neighbor;
using graph::NeighborIndex;
using methods::LleState;

const LleState& own(const Lle& model) { return methods::state_of<LleState>(model); }

[[noreturn]] void refuse_as_remote(Index row) {
    throw RowError(row, "is so far from the training rows that its distance overflows");
}

/// The scores of `queries`, which are scaled already, and a view in the precision of the points.
Matrix<double> place(Backend& backend, const LleState& state, const Samples& queries,
                     const ProgressCallback& progress) {
    const Index count = state.n_neighbors;
    const auto training = state.prepared.get<NeighborIndex>(
        backend, {0}, [&] { return std::make_shared<NeighborIndex>(backend, state.points); });
    const NeighborIndex::Query query{backend, count, queries, progress};
    const std::vector<Neighbor> neighbors = training->nearest(query);

    // A search that meets only infinite distances leaves places unfilled, and those have no row to weigh.
    const auto is_remote = [](const Neighbor& neighbor) { return neighbor.squared_distance > 1e280; };
    if (const auto remote = std::ranges::find_if(neighbors, is_remote); remote != neighbors.end())
        refuse_as_remote((remote - neighbors.begin()) / count);
    const Matrix<double> weights = training->weights(query, neighbors, state.reg);

    Matrix<double> scores = zeros<double>(queries.rows(), state.embedding.columns());
    for (Index row = 0; row < scores.rows(); ++row) {
        const std::span nearest = std::span(neighbors).subspan(row * count, count);
        const auto add = [&](Index k, double weight) {
            add_multiple(scores.row(row), weight, state.embedding.row(state.row_of_point[nearest[k].row]));
        };
        if (nearest.front().squared_distance == 0) {
            add(0, 1);
            continue;
        }

        if (!std::isfinite(weights(row, 0))) throw RowError(row, state.why_no_weights());
        for (Index k = 0; k < count; ++k) add(k, weights(row, k));
    }
    return scores;
}

Samples within_reach(Backend& backend, AnyMatrix queries) {
    if (const auto cell = backend.on_host().find_non_finite(queries)) refuse_as_remote(cell->row);
    return owning(std::move(queries));
}

const methods::Registration kLle("lle", methods::blank<LleState>);

}  // namespace

Matrix<double> LleState::scaled(Backend& backend, const Samples& samples) const {
    return backend.gather(
        {samples, backend::Partition(samples.rows()), 0, standardization.scaling(Direction::forward, columns())});
}

std::string LleState::why_no_weights() const {
    return fmt::format(
        "has linearly dependent steps to its neighbours, so a `reg` of {} leaves their weights undecided: raise it",
        reg);
}

// The data takes the training rows' way: it is rounded to their precision, and then scaled.
void LleState::map(Backend& backend, Direction /*direction*/, const Samples& in, const AnyView& out,
                   const ProgressCallback& progress) const {
    const auto is_view = [&](const Samples& rows) {
        return rows.is_row_major() && rows.element() == element_of(dtype);
    };
    const Index length = is_view(in) ? in.rows() : 1 + (Index{1} << 22) / columns();
    map_in_blocks(in, length, out, progress, [&](Samples rows, const AnyView& scores, const ProgressCallback& tell) {
        check_finite(backend, rows);
        if (dtype == Dtype::f32 && !is_view(rows))
            rows = within_reach(backend, copy_as<float>(copy_to_host(backend, rows)));
        if (is_scaled() || !is_view(rows)) rows = within_reach(backend, scaled(backend, rows));
        const Matrix<double> placed = place(backend, *this, rows, tell);
        backend.copy(samples_in(scores).dtype() == Dtype::f32 ? owning(copy_as<float>(placed)) : placed, scores);
        backend.wait();
    });
}

void LleState::exchange(Archive& archive) {
    archive.matrix("embedding", embedding, Archive::kAny, Archive::kAny);
    archive.matrix("points", points);
    const Samples distinct(points);
    archive.require(n_components() >= 1 && n_components() <= columns() && n_components() < distinct.rows(),
                    "it has {} components for {} × {} points", n_components(), distinct.rows(), columns());

    archive.number("n_neighbors", n_neighbors, 1, distinct.rows() - 1);
    archive.number("reg", reg, 0, kLargestReg);
    archive.number("residual", residual, 0);
    archive.field("warnings", warnings);
    standardization.exchange_if_any(archive, columns());
    archive.choice("dtype", dtype, {Dtype::f32, Dtype::f64});
    archive.expect(distinct.dtype() == (is_scaled() ? Dtype::f64 : dtype), "dtype");

    std::vector<double> rows(row_of_point.begin(), row_of_point.end());
    archive.vector("row_of_point", rows, distinct.rows(), 0);
    for (std::size_t i = 0; archive.restores() && i < rows.size(); ++i) {
        archive.require(rows[i] == std::floor(rows[i]) && (i == 0 || rows[i] > rows[i - 1]) &&
                            rows[i] < static_cast<double>(embedding.rows()),
                        "tensor 'row_of_point' holds {}, but must rise through the embedding's rows", rows[i]);
        row_of_point.push_back(static_cast<Index>(rows[i]));
    }
    archive.vector("eigenvalues", eigenvalues, n_components(), 0);
}

template <>
struct methods::StateOf<Lle> {
    using Type = LleState;
};
template std::optional<Lle> Model::as() const;

Index Lle::rows() const { return own(*this).embedding.rows(); }
Index Lle::distinct_rows() const { return std::ssize(own(*this).row_of_point); }
Index Lle::n_neighbors() const { return own(*this).n_neighbors; }
double Lle::reg() const { return own(*this).reg; }
bool Lle::standardized() const { return own(*this).is_scaled(); }
MatrixView<const double> Lle::embedding() const { return own(*this).embedding; }
std::span<const double> Lle::eigenvalues() const { return own(*this).eigenvalues; }
double Lle::reconstruction_error() const { return std::reduce(eigenvalues().begin(), eigenvalues().end()); }
double Lle::residual() const { return own(*this).residual; }

}  // namespace lowdim
