#include "report/sample.hpp"

#include <algorithm>
#include <random>

#include "core/wording.hpp"

namespace lowdim::report {

namespace {

Samples dense_rows_at(const Samples& all, std::span<const Index> places) {
    const auto rows = std::make_shared<Matrix<double>>(std::ssize(places), all.columns());
    Index taken = 0;
    for_each_block(all, 1 + (1 << 19) / all.columns(), [&](const auto& block, Index first) {
        for (; taken < rows->rows() && places[taken] < first + block.rows; ++taken)
            std::ranges::copy(block.row(places[taken] - first), rows->row(taken).begin());
    });
    return Samples(*rows).held_by(rows);
}

Samples sparse_rows_at(const Samples& all, std::span<const Index> places) {
    if (std::ssize(places) == all.rows()) return all;
    const auto rows = std::make_shared<SparseMatrix>(SparseMatrix{{0}});
    for (const Index place : places) {
        const SparseMatrix row = to_sparse(all.slice_rows(place, 1));
        rows->columns.insert(rows->columns.end(), row.columns.begin(), row.columns.end());
        rows->values.insert(rows->values.end(), row.values.begin(), row.values.end());
        rows->row_starts.push_back(std::ssize(rows->values));
    }
    return Samples(SparseView{rows->rows(), all.columns(), rows->row_starts, rows->columns, rows->values})
        .held_by(rows);
}

}  // namespace

Matrix<double> Sample::scores(const Device& device, const Model& model) const {
    return in_float64(model.transform(device, rows));
}

Matrix<double> in_float64(const Samples& samples) {
    Matrix<double> copy(samples.rows(), samples.columns());
    samples.read(copy);
    return copy;
}

Sample draw_sample(const Table& table, Index components, std::uint64_t seed, std::span<const Index> far_rows) {
    const Samples& all = table.samples();
    const Index most_values = Index{1} << (all.is_sparse() ? 22 : 21);
    const Index width = std::max({all.nonzeros() / all.rows(), components, Index{1}});
    const Index drawn = std::min(all.rows(), std::clamp<Index>(most_values / width, 8, 3000));

    std::vector<Index> places;
    std::mt19937_64 random(seed);
    for (Index i = 0; i < drawn; ++i) {
        const Index begin = i * all.rows() / drawn;
        const Index place = begin + static_cast<Index>(random() % ((i + 1) * all.rows() / drawn - begin));
        if (!std::ranges::binary_search(far_rows, place) || (i + 1 == drawn && places.empty())) places.push_back(place);
    }
    const Index count = std::ssize(places);
    const Samples rows = all.is_sparse() ? sparse_rows_at(all, places) : dense_rows_at(all, places);
    Sample sample{std::move(places), rows, {}, {}, (count < all.rows() ? "a sample of " : "") + counted(count, "row")};

    if (const auto label = table.tags.label) {
        sample.label_name = table.tags.names[*label];
        const RowTags::Reader next = table.tags.open();
        for (Index row = 0; row <= sample.places.back(); ++row) {
            const RowTag& tag = next();
            if (row == sample.places[sample.labels.size()]) sample.labels.push_back(tag.cells[*label].substr(0, 200));
        }
    }
    return sample;
}

std::vector<double> column_of(MatrixView<const double> matrix, Index column) {
    std::vector<double> values(matrix.rows);
    for (Index i = 0; i < matrix.rows; ++i) values[i] = matrix(i, column);
    return values;
}

}  // namespace lowdim::report
