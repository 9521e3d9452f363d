// A Parquet file as a table. A list of numbers v gives the columns v[0], v[1] and so on.
#include <nlohmann/json.hpp>

#include "io/bytes/limits.hpp"
#include "io/bytes/parquet.hpp"
#include "io/table/reader.hpp"
#include "io/text/layout/column_kinds.hpp"

namespace lowdim::io {
namespace {

class ParquetReader final : public Reader {
public:
    explicit ParquetReader(InputFile& input) : input_(input), file_(parquet().open(input.name())) {
        schema_.dtype = Dtype::f32;
        const std::vector<ColumnKind> kinds = find_kinds();
        for (std::size_t k = 0; k < kinds.size(); ++k) add_to_schema(k, kinds[k]);
        if (std::ranges::count(schema_.kinds, ColumnKind::text) == schema_.columns && !left_out_.empty())
            throw input.error("no column holds numbers, or lists of numbers of one length; {}", describe_left_out());
    }

    Schema schema() const override { return schema_; }

    void read(const ReadRequest& request) override {
        if (!left_out_.empty()) request.notes.push_back(input_.name() + ": " + describe_left_out());
        const Places places(request.selection, schema_.columns);
        const auto features = static_cast<Index>(places.feature_count);
        std::vector<std::vector<std::string>> carried(places.carried_count);
        std::vector<std::string_view> views;
        const auto carried_in = [&](Index i) -> std::span<const std::string_view> {
            views.clear();
            for (const std::vector<std::string>& column : carried) views.emplace_back(column[i]);
            return views;
        };
        std::vector<double> values;
        for (Index done = 0, rows = file_->next(); rows > 0; done += rows, rows = file_->next()) {
            values.resize(rows * features);
            for (const auto& [column, first] : firsts_)
                read_column(column, first, places, {values.data(), rows, features}, carried);
            if (const auto refused = request.rows.add({values.data(), rows, features}, carried_in)) {
                const Index column = request.selection.features[refused->column];
                throw input_.error_in(done + refused->row + 1, column + 1, " ({}): {}",
                                      in_quotes(schema_.names[column]), RowStore::why_refused(refused->value));
            }
            request.report(std::llround(static_cast<double>(input_.size()) * static_cast<double>(done) /
                                        static_cast<double>(std::max(file_->rows, done + rows))));
        }
    }

private:
    /// Integers are ids as they are in text, by their names and first values. So is what pandas calls its index.
    std::vector<ColumnKind> find_kinds() const {
        using enum ParquetColumn::Kind;
        std::vector<Record> records(std::min<Index>(file_->rows, 16));
        std::vector<std::string> names;
        std::vector<ColumnKind> kinds;
        for (const ParquetColumn& column : file_->columns) {
            const bool is_whole = column.kind == number && column.type != CellType::real;
            std::vector<std::string> cells = is_whole ? file_->read_text(names.size()) : std::vector<std::string>();
            cells.resize(records.size(), is_whole ? "" : "0.5");
            for (std::size_t i = 0; i < records.size(); ++i) records[i].cells.push_back(std::move(cells[i]));
            names.push_back(column.name);
            kinds.push_back(column.kind == number || column.kind == vector ? ColumnKind::number : ColumnKind::text);
        }
        std::vector<const Record*> rows;
        for (const Record& record : records) rows.push_back(&record);
        find_id_columns(rows, names, Notation(), kinds);

        const nlohmann::json frame = nlohmann::json::parse(file_->pandas_metadata, nullptr, false);
        for (std::size_t k = 0; k < names.size() && frame.contains("index_columns"); ++k) {
            const auto is_own = [&](const nlohmann::json& name) { return name == names[k]; };
            if (std::ranges::any_of(frame["index_columns"], is_own)) kinds[k] = ColumnKind::id;
        }
        return kinds;
    }

    void add_to_schema(std::size_t k, ColumnKind kind) {
        using enum ParquetColumn::Kind;
        const ParquetColumn& column = file_->columns[k];
        if (column.kind == other) return left_out_.push_back(column.name);
        firsts_.emplace_back(k, schema_.columns);
        schema_.columns += column.width;
        if (schema_.columns > kMostTextColumns)
            throw input_.error("its columns and their lists are over the limit of {} values", kMostTextColumns);
        if (holds_numbers(kind)) schema_.dtype = std::max(schema_.dtype, column.dtype);
        for (Index j = 0; j < column.width; ++j) {
            schema_.names.push_back(column.kind == vector ? fmt::format("{}[{}]", column.name, j) : column.name);
            schema_.kinds.push_back(kind);
            schema_.types.push_back(column.type);
        }
    }

    std::string describe_left_out() const {
        return "left out as nested, ragged or binary: " +
               list_first("column", left_out_.size(), [&](std::size_t i) { return in_quotes(left_out_[i]); });
    }

    /// Puts one of the file's columns, which starts at the table's column `first`, where the selection wants it.
    void read_column(std::size_t column, Index first, const Places& places, MatrixView<double> features,
                     std::vector<std::vector<std::string>>& carried) const {
        const Index width = file_->columns[column].width;
        const auto to_features = std::span(places.features).subspan(first, width);
        const auto to_carried = std::span(places.carried).subspan(first, width);
        const auto apart = [](Index a, Index b) { return b != a + 1; };
        if (to_features[0] != kAbsent && std::ranges::adjacent_find(to_features, apart) == to_features.end())
            return file_->read_numbers(column, features.slice_columns(to_features[0], width));
        if (file_->columns[column].kind != ParquetColumn::Kind::vector) {
            if (to_carried[0] != kAbsent) carried[to_carried[0]] = file_->read_text(column);
            return;
        }
        if (std::max(std::ranges::max(to_features), std::ranges::max(to_carried)) == kAbsent) return;
        Matrix<double> whole(features.rows, width);
        file_->read_numbers(column, whole);
        for (Index j = 0; j < width; ++j) {
            if (to_carried[j] != kAbsent) carried[to_carried[j]].resize(whole.rows());
            for (Index i = 0; i < whole.rows(); ++i) {
                if (to_features[j] != kAbsent) features(i, to_features[j]) = whole(i, j);
                if (to_carried[j] != kAbsent)
                    carried[to_carried[j]][i] = std::isnan(whole(i, j)) ? "" : fmt::to_string(whole(i, j));
            }
        }
    }

    InputFile& input_;
    std::unique_ptr<ParquetFile> file_;
    Schema schema_;
    std::vector<std::pair<std::size_t, Index>> firsts_;  ///< the file's columns that are read, and where each starts
    std::vector<std::string> left_out_;
};

}  // namespace

bool is_parquet(InputFile& file) {
    const std::string_view start = file.peek(4096);
    return start.starts_with("PAR1\x15") || (start.starts_with("PAR1") && start.find('\0') != std::string_view::npos);
}

std::unique_ptr<Reader> open_parquet(InputFile& file) {
    if (!file.seekable())
        throw file.error("Parquet cannot be read from a pipe or a compressed file; give the file itself");
    return std::make_unique<ParquetReader>(file);
}

}  // namespace lowdim::io
