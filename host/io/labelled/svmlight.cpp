// The format of SVMlight and LIBSVM. Each line is a label, perhaps qid:N, and then index:value pairs. # starts a
// comment.
#include <deque>

#include "io/labelled/entry_lines.hpp"
#include "io/labelled/matrix_file.hpp"

namespace lowdim::io {
namespace {

struct LabelledRows {
    void clear() {
        labels.clear();
        entries.clear();
    }

    std::vector<std::string> labels;
    std::vector<Entry> entries;  ///< whose rows count from the first of these
};

void parse_svmlight_line(std::string_view line, LabelledRows& rows) {
    Words words(without_byte_order_mark(line.substr(0, line.find('#'))));
    std::string_view word = words.next();
    if (word.empty()) return;
    const bool has_label = word.find(':') == std::string_view::npos;  // a row of several labels may have none
    rows.labels.emplace_back(has_label ? std::exchange(word, words.next()) : "");
    if (word.starts_with("qid:")) word = words.next();
    for (; !word.empty(); word = words.next()) {
        const std::size_t colon = word.find(':');
        const Index index = colon < word.size() ? whole_number(word.substr(0, colon)).value_or(-1) : -1;
        if (index < 0 || index >= kMostSparseColumns)
            throw LineFault(fmt::format("has {}, which is not index:value with an index from 0 to {}", in_quotes(word),
                                        kMostSparseColumns - 1));
        rows.entries.push_back({static_cast<SparseColumn>(rows.labels.size() - 1), static_cast<SparseColumn>(index),
                                entry_value(word.substr(colon + 1))});
    }
}

/// One file's rows, with the indices as it gives them.
struct Indexed {
    Indexed(InputFile& file, const Budget& budget) : sorter(budget) {
        parse_lines<LabelledRows>(file, 0, budget, parse_svmlight_line, [&](LabelledRows& rows, Index lines) {
            if (std::ssize(labels) + std::ssize(rows.labels) > kMostSparseColumns)
                throw file.error("it has more rows than the limit of {}", kMostSparseColumns);
            for (const auto& [row, index, value] : rows.entries) {
                sorter.add(std::ssize(labels) + row, index, value);
                std::tie(least, most) = std::pair(std::min<Index>(least, index), std::max<Index>(most, index));
            }
            entries += std::ssize(rows.entries);
            std::ranges::move(rows.labels, std::back_inserter(labels));
            check_idle(file, lines, std::ssize(labels));
        });
    }

    EntrySorter sorter;
    std::vector<std::string> labels;
    Index entries = 0;
    Index least = 1;
    Index most = 0;
};

/// The indices of the first column and the last, if a model's fit had indices for names.
std::optional<std::pair<Index, Index>> indices_of_model(const ReadOptions& options) {
    if (!options.expected || options.expected->names.empty()) return std::nullopt;
    const Index first = whole_number(options.expected->names.front()).value_or(-1);
    const Index last = whole_number(options.expected->names.back()).value_or(-1);
    return first >= 0 && first <= last && last <= kMostTextColumns ? std::optional(std::pair(first, last))
                                                                   : std::nullopt;
}

/// A row's scores may not turn on which indices the other rows have. So for a model they must leave no doubt.
Index first_index_of(const std::deque<Indexed>& files, const std::string& name, const ReadOptions& options) {
    const Index least = std::ranges::min_element(files, {}, &Indexed::least)->least;
    const Index most = std::ranges::max_element(files, {}, &Indexed::most)->most;
    if (options.first_index) {
        require(*options.first_index == 0 || *options.first_index == 1, "first_index", *options.first_index, "0 or 1");
        if (least < *options.first_index) refuse("first_index", "is 1, but {} has the index 0", name);
        return *options.first_index;
    }
    if (options.expected && least > 0 && most != options.expected->count)
        fail<DataError>("{}: its indices may start at 0 or at 1, and the model does not say which; set `first_index`",
                        name);
    return least;
}

/// Whether the text's colons may all be those of times of day, such as 12:30.
bool has_only_times(std::string_view text) {
    for (std::size_t at = text.find(':'); at != std::string_view::npos; at = text.find(':', at + 1)) {
        const std::size_t end = std::min(text.find_first_not_of(kDigits, at + 1), text.size());
        if (end != at + 3 || text[at + 1] > '5') return false;
    }
    return true;
}

}  // namespace

bool is_svmlight(InputFile& file) try {
    constexpr std::size_t kLooked = 1 << 16;
    std::string_view text = file.peek(kLooked);
    if (text.size() == kLooked) text = text.substr(0, text.find_last_of(" \r\n"));
    const char line_end = line_end_in(text);
    const std::string_view start = text;
    // A fault further down is then reported by its line.
    LabelledRows rows;
    while (!text.empty() && rows.entries.size() < 3) parse_svmlight_line(take_line(text, line_end), rows);
    const auto is_label = [](const std::string& label) {
        return label.find_first_not_of("0123456789+-.,eE") == std::string::npos;
    };
    const auto share_a_row = [](const Entry& a, const Entry& b) { return a.row == b.row; };
    // A table of a number and a time of day has one pair in each line too.
    const bool is_table =
        std::ranges::adjacent_find(rows.entries, share_a_row) == rows.entries.end() && has_only_times(start);
    return !rows.entries.empty() && std::ranges::all_of(rows.labels, is_label) && !is_table;
} catch (const LineFault&) {
    return file.name().ends_with("svm") || file.name().ends_with(".svmlight");
}

std::vector<MatrixFile> read_svmlight(std::span<InputFile* const> files, const ReadOptions& options) {
    std::deque<Indexed> indexed;
    Index entries = 0;
    for (InputFile* file : files) entries += indexed.emplace_back(*file, Budget(options)).entries;
    const auto known = indices_of_model(options);
    const Index first = known ? known->first : first_index_of(indexed, files.front()->name(), options);
    const Index last = known              ? known->second
                       : options.expected ? first + options.expected->count - 1
                                          : std::ranges::max_element(indexed, {}, &Indexed::most)->most;
    const Index columns = last + 1 - first;

    std::vector<MatrixFile> matrices;
    for (std::size_t i = 0; i < files.size(); ++i) {
        Indexed& own = indexed[i];
        check_sparse_shape(files[i]->name(), std::ssize(own.labels), options.expected ? 1 : columns, entries);
        MatrixFile& matrix = matrices.emplace_back(MatrixFile{.name = files[i]->name(), .rows = {}, .label = "label"});
        matrix.rows = own.sorter.finish(std::ssize(own.labels), columns, options.dtype.value_or(Dtype::f64), -first);
        if (own.least < first || own.most >= first + columns) {
            matrix.warnings.push_back(
                fmt::format("{} has indices outside the model's, which are {} to {}: they are left out", matrix.name,
                            first, first + columns - 1));
            matrix.rows = rewritten(matrix.rows, facts_of(matrix.rows), [columns](Index, SparseRow& row) {
                row.resize(std::ranges::lower_bound(row.columns, columns) - row.columns.begin());
                const Index before = std::ranges::lower_bound(row.columns, 0) - row.columns.begin();
                row.columns.erase(row.columns.begin(), row.columns.begin() + before);
                row.values.erase(row.values.begin(), row.values.begin() + before);
            });
        }
        // The names tell a model where the indices start.
        for (Index j = 0; (known || !options.expected) && columns <= kMostTextColumns && j < columns; ++j)
            matrix.column_names.push_back(std::to_string(first + j));
        matrix.row_columns.push_back({"label", std::move(own.labels), CellType::category});
    }
    return matrices;
}

}  // namespace lowdim::io
