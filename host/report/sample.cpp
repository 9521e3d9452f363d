#include "report/sample.hpp"

#include <algorithm>
#include <random>

#include "core/wording.hpp"

namespace lowdim::report {

Sample draw_sample(const Table& table, Index components, std::uint64_t seed, std::span<const Index> far_rows) {
    constexpr Index kMostValues = Index{1} << 21;
    const Samples& all = table.samples();
    const Index drawn =
        std::min(all.rows(), std::clamp<Index>(kMostValues / std::max(all.columns(), components), 8, 3000));
    std::vector<Index> places;
    std::mt19937_64 random(seed);
    for (Index i = 0; i < drawn; ++i) {
        const Index begin = i * all.rows() / drawn;
        const Index place = begin + static_cast<Index>(random() % ((i + 1) * all.rows() / drawn - begin));
        if (!std::ranges::binary_search(far_rows, place) || (i + 1 == drawn && places.empty())) places.push_back(place);
    }
    const Index count = std::ssize(places);
    Sample sample{std::move(places),
                  Matrix<double>(count, all.columns()),
                  {},
                  {},
                  (count < all.rows() ? "a sample of " : "") + counted(count, "row")};

    Index taken = 0;
    for_each_block(all, 1 + kMostValues / 4 / all.columns(), [&](const auto& block, Index first) {
        for (; taken < count && sample.places[taken] < first + block.rows; ++taken) {
            std::ranges::copy(block.row(sample.places[taken] - first), &sample.rows(taken, 0));
        }
    });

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
