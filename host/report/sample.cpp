#include "report/sample.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "core/wording.hpp"
#include "report/colouring.hpp"
#include "report/page.hpp"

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

std::string RowName::title() const {
    const auto within = [](const std::string& text, std::size_t bytes) {
        std::size_t characters = bytes;
        while (escaped(text, characters).size() > bytes + 3) characters -= 1 + characters / 8;
        return escaped(text, characters);
    };
    return fmt::format("row {}{}{}", input_row, name.empty() ? "" : ": " + within(name, 40),
                       label.empty() ? "" : " (" + within(label, 20) + ")");
}

std::vector<RowName> name_rows(const Table& table, std::span<const Index> places) {
    constexpr std::size_t kMostColumns = 8;
    constexpr std::size_t kMostBytes = 200;
    const RowTags& tags = table.tags;
    const RowTags::Reader next = tags.open ? tags.open() : nullptr;
    std::vector<RowName> names;
    std::vector<std::vector<std::string>> columns(std::min(tags.names.size(), kMostColumns));
    for (Index row = 0; const Index place : places) {
        for (; next && row < place; ++row) next();
        const RowTag tag = next ? next() : RowTag{place + 1};
        row = place + 1;
        names.push_back({tag.input_row, "", tags.label ? tag.cells[*tags.label].substr(0, kMostBytes) : ""});
        for (std::size_t k = 0; k < columns.size(); ++k) columns[k].push_back(tag.cells[k].substr(0, kMostBytes));
    }
    const auto is_measure = [](const std::string& cell) { return std::fmod(number_in(cell).value_or(0), 1) != 0; };
    for (std::size_t k = 0; k < columns.size(); ++k) {
        const std::set<std::string_view> distinct(columns[k].begin(), columns[k].end());
        if (tags.label == k || 2 * distinct.size() <= names.size() || std::ranges::any_of(columns[k], is_measure))
            continue;
        for (std::size_t i = 0; i < names.size(); ++i) names[i].name = columns[k][i];
        break;
    }
    return names;
}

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
        const bool is_left_out =
            std::ranges::binary_search(far_rows, place) || (!table.weights.empty() && table.weights[place] == 0);
        if (!is_left_out || (i + 1 == drawn && places.empty())) places.push_back(place);
    }
    const Index count = std::ssize(places);
    const Samples rows = all.is_sparse() ? sparse_rows_at(all, places) : dense_rows_at(all, places);
    Sample sample{std::move(places), rows, {}, {}, (count < all.rows() ? "a sample of " : "") + counted(count, "row")};
    sample.names = name_rows(table, sample.places);
    if (table.tags.label) sample.label_name = table.tags.names[*table.tags.label];
    return sample;
}

std::vector<double> column_of(MatrixView<const double> matrix, Index column) {
    std::vector<double> values(matrix.rows);
    for (Index i = 0; i < matrix.rows; ++i) values[i] = matrix(i, column);
    return values;
}

}  // namespace lowdim::report
