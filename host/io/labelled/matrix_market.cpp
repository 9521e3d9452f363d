// The Matrix Market format (Boisvert, Pozo and Remington, 1996): a banner, comments, the sizes, and then either a line
// for each entry or the values column by column. A symmetric matrix has only its lower triangle.
#include "io/labelled/entry_lines.hpp"
#include "io/labelled/matrix_file.hpp"
#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

struct MarketHeader {
    bool is_array = false;
    bool is_pattern = false;
    double mirror = 0;  ///< the factor from an entry to its image, or 0 if it has none
    Index rows = 0;
    Index columns = 0;
    Index entries = 0;
    Index lines = 0;
};

std::string next_line(InputFile& file, char line_end) {
    for (std::size_t size = 256; size <= kLongestLine; size *= 4) {
        std::string_view start = file.peek(size);
        if (start.empty()) throw file.error("the file is truncated: it ends inside its Matrix Market header");
        if (start.size() == size && start.find(line_end) == std::string_view::npos) continue;
        std::string line(take_line(start, line_end));
        file.skip_peeked(line.size() + 1);
        return line;
    }
    throw file.error("a line is over the limit of {} MB", kLongestLine >> 20);
}

void read_banner(const InputFile& file, std::string_view line, MarketHeader& header) {
    const std::string banner = lowercase(line);
    Words words(banner);
    if (const std::string_view first = words.next(); first != "%%matrixmarket" && first != "%matrixmarket")
        throw file.error(
            "it starts with {}, but the first word of a Matrix Market file must be %%MatrixMarket, before a plain "
            "space",
            in_quotes(line));
    const auto next_of = [&](std::initializer_list<std::string_view> known) {
        const std::string_view word = words.next();
        if (word == "complex") throw file.error("the matrix is complex; save its real part, or its magnitudes");
        if (std::ranges::count(known, word) == 0)
            throw file.error("the Matrix Market banner has {} where it must have {}", in_quotes(word),
                             fmt::join(known, " or "));
        return word;
    };
    next_of({"matrix"});
    header.is_array = next_of({"coordinate", "array"}) == "array";
    header.is_pattern = next_of({"real", "double", "integer", "unsigned-integer", "pattern"}) == "pattern";
    const std::string_view symmetry = next_of({"general", "symmetric", "skew-symmetric", "hermitian"});
    header.mirror = symmetry == "general" ? 0 : symmetry == "skew-symmetric" ? -1 : 1;
    if (header.is_array && header.is_pattern) throw file.error("a Matrix Market array cannot be a pattern");
}

MarketHeader read_market_header(InputFile& file) {
    MarketHeader header;
    const char line_end = line_end_in(file.peek(1 << 12));
    std::string line;
    for (; Words(line).next().empty(); ++header.lines) line = next_line(file, line_end);
    read_banner(file, line, header);
    for (; Words(line).next().empty() || Words(line).next().starts_with('%'); ++header.lines) {
        check_idle(file, header.lines, 0);
        line = next_line(file, line_end);
    }
    Words words(line);
    header.rows = whole_number(words.next()).value_or(-1);
    header.columns = whole_number(words.next()).value_or(-1);
    if (!header.is_array) header.entries = whole_number(words.next()).value_or(-1);
    if (std::min({header.rows, header.columns, header.entries}) < 0 || !words.next().empty())
        throw file.error("line {} is {}, but must give the rows{}", header.lines, in_quotes(line),
                         header.is_array ? " and the columns" : ", the columns and the entries");
    if (header.mirror != 0 && header.rows != header.columns)
        throw file.error("a symmetric matrix must be square, but it is {} × {}", header.rows, header.columns);

    check_sparse_shape(file.name(), header.rows, header.columns, header.is_array ? kMostSparseColumns : header.entries);
    if (header.is_array) {
        header.entries = header.mirror == 0 ? header.rows * header.columns
                                            : header.rows * (header.rows + static_cast<Index>(header.mirror)) / 2;
    }
    if (header.entries > file.most_bytes() / 2)
        throw file.error("the file is truncated: it is too short for the {} entries that its header promises",
                         header.entries);
    return header;
}

SparseColumn place_in(std::string_view word, Index extent, std::string_view noun) {
    const Index number = whole_number(word).value_or(0);
    if (number >= 1 && number <= extent) return static_cast<SparseColumn>(number - 1);
    throw LineFault(word.empty()
                        ? fmt::format("ends before its {}", noun)
                        : fmt::format("has the {} {}, but that must be from 1 to {}", noun, in_quotes(word), extent));
}

void parse_market_line(const MarketHeader& header, std::string_view line, std::vector<Entry>& entries) {
    Words words(line);
    std::string_view word = words.next();
    if (word.empty() || word.starts_with('%')) return;
    if (header.is_array) {
        for (; !word.empty(); word = words.next()) entries.push_back({0, 0, entry_value(word)});
        return;
    }
    entries.push_back({place_in(word, header.rows, "row"), place_in(words.next(), header.columns, "column"),
                       header.is_pattern ? 1 : entry_value(words.next())});
    if (!words.next().empty()) throw LineFault("has more numbers than the banner allows");
}

/// Gives an array's values their places.
class ArrayWalk {
public:
    explicit ArrayWalk(const MarketHeader& header) : header_(header), row_(first_row()) {}

    void place(Entry& entry) {
        std::tie(entry.row, entry.column) = std::pair(row_, column_);
        if (++row_ < header_.rows) return;
        ++column_;
        row_ = first_row();
    }

private:
    Index first_row() const { return header_.mirror == 0 ? 0 : column_ + (header_.mirror < 0 ? 1 : 0); }

    const MarketHeader& header_;
    Index column_ = 0;
    Index row_;
};

void add_with_image(EntrySorter& sorter, const Entry& entry, double mirror) {
    if (entry.value == 0) return;
    sorter.add(entry.row, entry.column, entry.value);
    if (mirror != 0 && entry.row != entry.column) sorter.add(entry.column, entry.row, mirror * entry.value);
}

}  // namespace

// Even with a damaged banner, since its entries would pass for a table of three columns.
bool is_matrix_market(InputFile& file) { return lowercase(file.peek(256)).find("%matrixmarket") != std::string::npos; }

MatrixFile read_matrix_market(InputFile& file, const ReadOptions& options, bool transposed) {
    const Budget budget(options);
    file.skip_peeked(file.peek(3).size() - without_byte_order_mark(file.peek(3)).size());
    const MarketHeader header = read_market_header(file);

    EntrySorter sorter(budget);
    Index count = 0;
    ArrayWalk walk(header);
    const auto store = [&](std::vector<Entry>& entries, Index lines) {
        count += std::ssize(entries);
        if (count > header.entries)
            throw file.error("it has more entries than the {} that its header promises", header.entries);
        check_idle(file, lines, count);
        for (Entry& entry : entries) {
            if (header.is_array) walk.place(entry);
            if (transposed) std::swap(entry.row, entry.column);
            add_with_image(sorter, entry, header.mirror);
        }
    };
    parse_lines<std::vector<Entry>>(
        file, header.lines, budget,
        [&](std::string_view line, std::vector<Entry>& entries) { parse_market_line(header, line, entries); }, store);
    if (count < header.entries)
        throw file.error("the file is truncated: it has {} of the {} entries that its header promises", count,
                         header.entries);
    return {.name = file.name(),
            .rows = sorter.finish(transposed ? header.columns : header.rows, transposed ? header.rows : header.columns,
                                  options.dtype.value_or(Dtype::f64)),
            .is_dense = header.is_array};
}

}  // namespace lowdim::io
