#include "graph/distinct.hpp"
#include "methods/embedding/state.hpp"

namespace lowdim {
namespace methods {
namespace {

/// The samples' z-scores, in float64 on the host.
Matrix<double> z_scores(Backend& backend, const Standardization& standardization, const Samples& samples) {
    return backend.gather({samples, backend::Partition(samples.rows()), 0,
                           standardization.scaling(Direction::forward, samples.columns())});
}

/// The scores of rows that are scaled already, and a host view in the precision of the points.
Matrix<double> look_up_or_place(Backend& backend, const EmbeddingState& state, const Samples& rows,
                                const ProgressCallback& progress) {
    const auto table =
        state.prepared.get<RowTable>(backend.on_host(), {1}, [&] { return std::make_shared<RowTable>(state.points); });
    Matrix<double> scores(rows.rows(), state.n_components());
    std::vector<Index> fresh;
    for (Index row = 0; const Index point : table->find(rows)) {
        if (point == RowTable::kAbsent) fresh.push_back(row);
        if (point != RowTable::kAbsent) std::ranges::copy(state.scores_of(point), &scores(row, 0));
        ++row;
    }
    if (fresh.empty()) return scores;

    const auto training = state.prepared.get<NeighborIndex>(
        backend, {0}, [&] { return std::make_shared<NeighborIndex>(backend, state.points, state.metric); });
    const NeighborIndex::Query query{backend, state.n_neighbors,
                                     std::ssize(fresh) == rows.rows() ? rows : owning(rows_at(rows, fresh)), progress};
    try {
        const Matrix<double> placed = state.place(*training, query, training->nearest(query).lists);
        for (Index i = 0; i < placed.rows(); ++i) std::ranges::copy(placed.row(i), &scores(fresh[i], 0));
    } catch (const RowError& error) {
        throw error.at(fresh[error.row.value_or(0)]);
    }
    return scores;
}

}  // namespace

std::vector<Index> EmbeddingState::take_points(Backend& backend, const Samples& samples) {
    AnyMatrix rows = copy_to_host(backend, samples);
    check_finite(backend.on_host(), rows);
    DistinctRows distinct = graph::distinct_rows(std::move(rows));
    points = std::move(distinct.points);
    row_of_point = std::move(distinct.row_of_point);
    dtype = samples.dtype();
    return std::move(distinct.point_of_row);
}

// On one thread, since a layout would magnify the rounding that follows their number.
void EmbeddingState::standardize_points(const ProgressCallback& progress) {
    const auto serial = backend::open_cpu({1});
    standardization = Standardization::fit(*serial, points, progress, screening);
    points = z_scores(*serial, standardization, points);
}

void EmbeddingState::check_room_for(Index components, Index rows) const {
    if (components >= distinct_rows())
        refuse<DataError>("keep", "is {}, but must be less than the data's {}", components, describe_points(rows));
}

std::string EmbeddingState::describe_points(Index rows) const {
    return distinct_rows() == rows ? fmt::format("{} rows", rows)
                                   : fmt::format("{} (of {})", counted(distinct_rows(), "distinct row"), rows);
}

// Distinct rows are at a Euclidean distance of 0 only if their differences underflow beside the data's range.
std::vector<Neighbor> EmbeddingState::find_own_neighbors(const NeighborIndex& index,
                                                         const NeighborIndex::Query& query) {
    FoundNeighbors found = index.nearest(query);
    search_recall = found.recall;
    for (Index point = 0; point < distinct_rows() && metric == Metric::euclidean; ++point) {
        if (found.lists[(point + 1) * query.count - 1].squared_distance > 1e-300) continue;
        fail<DataError>(
            "row {} is too close to its neighbours to be told from them, beside the data's range: look for a huge "
            "outlier",
            row_of_point[point] + 1);
    }
    return std::move(found.lists);
}

// The data takes the training rows' way: it is rounded to their precision, and then scaled.
void EmbeddingState::map(Backend& backend, Direction /*direction*/, const Samples& in, const AnyView& out,
                         const ProgressCallback& progress) const {
    map_in_blocks(in, 1 + (Index{1} << 23) / columns(), out, progress,
                  [&](const Samples& block, const AnyView& scores, const ProgressCallback& tell) {
                      Backend& cpu = backend.on_host();
                      Samples rows = on_host(backend, block);
                      check_finite(cpu, rows);
                      rows = rounded_to(dtype, cpu, rows);
                      if (is_scaled()) rows = within_reach(cpu, z_scores(cpu, standardization, rows));
                      const Matrix<double> placed = look_up_or_place(backend, *this, rows, tell);
                      backend.copy(samples_in(scores).dtype() == Dtype::f32 ? owning(copy_as<float>(placed)) : placed,
                                   scores);
                      backend.wait();
                  });
}

void EmbeddingState::exchange(Archive& archive) {
    archive.matrix("embedding", embedding, Archive::kAny, Archive::kAny);
    archive.matrix("points", points);
    const Samples distinct(points);
    archive.require(n_components() >= 1 && columns() >= 1 && n_components() < distinct.rows(),
                    "it has {} components for {} × {} points", n_components(), distinct.rows(), columns());

    archive.number("n_neighbors", n_neighbors, 1, distinct.rows());
    archive.field("warnings", warnings);
    standardization.exchange_if_any(archive, columns());
    archive.choice("dtype", dtype, {Dtype::f32, Dtype::f64});
    archive.expect(distinct.dtype() == (is_scaled() ? Dtype::f64 : dtype), "dtype");
    if (double* part = archive.part_if("search_recall", search_recall)) archive.number("search_recall", *part, 0, 1);

    std::vector<double> rows(row_of_point.begin(), row_of_point.end());
    archive.vector("row_of_point", rows, distinct.rows(), 0);
    for (std::size_t i = 0; archive.restores() && i < rows.size(); ++i) {
        archive.require(rows[i] == std::floor(rows[i]) && (i == 0 || rows[i] > rows[i - 1]) &&
                            rows[i] < static_cast<double>(embedding.rows()),
                        "tensor 'row_of_point' holds {}, but must rise through the embedding's rows", rows[i]);
        row_of_point.push_back(static_cast<Index>(rows[i]));
    }
}

}  // namespace methods

using methods::EmbeddingState;
using methods::state_of;

template std::optional<Embedding> Model::as() const;

Index Embedding::rows() const { return embedding().rows; }
Index Embedding::distinct_rows() const { return state_of<EmbeddingState>(*this).distinct_rows(); }
Index Embedding::n_neighbors() const { return state_of<EmbeddingState>(*this).n_neighbors; }
Metric Embedding::metric() const { return state_of<EmbeddingState>(*this).metric; }
bool Embedding::standardized() const { return state_of<EmbeddingState>(*this).is_scaled(); }
MatrixView<const double> Embedding::embedding() const { return state_of<EmbeddingState>(*this).embedding; }
std::optional<double> Embedding::search_recall() const { return state_of<EmbeddingState>(*this).search_recall; }

}  // namespace lowdim
