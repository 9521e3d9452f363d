// A sheet becomes the text that a spreadsheet program would save, so that the rules for text tables serve it too.
#include "io/bytes/containers.hpp"
#include "io/bytes/limits.hpp"
#include "io/table/reader.hpp"
#include "io/table/tag_store.hpp"

namespace lowdim::io {
namespace {

/// Holds the rows that have cells, each from its first column on, since the table's sides are known only at its end.
class SheetText {
public:
    SheetText(std::string name, std::size_t memory) : name_(std::move(name)), spool_(std::make_shared<Spool>(memory)) {}

    void add(const SheetCell& cell) {
        if (cell.row != row_) end_row();
        row_ = cell.row;
        line_.append(cell.column - std::exchange(column_, cell.column), '\t');
        if (cell.is_number) {
            line_ += cell.text;
        } else {
            line_ += '"';
            for (const char letter : cell.text) line_.append(letter == '"' ? 2 : 1, letter);
            line_ += '"';
        }
        left_ = std::min(left_, cell.column);
        right_ = std::max(right_, cell.column);
        if (spool_->size() + line_.size() + (row_ + 1) * (right_ - left_) > kMostWorkbookBytes)
            fail<DataError>("{}: as text the sheet is over the limit of {} GB", name_, kMostWorkbookBytes >> 30);
    }

    ByteSource finish() {
        end_row();
        return [next = read_tags(spool_, 2, 0), rows = rows_, left = left_, right = right_, line = Index{0},
                held = static_cast<const RowTag*>(nullptr), text = std::string()](std::span<char> buffer) mutable {
            while (text.size() < buffer.size() && rows > 0) {
                if (held == nullptr) held = &next();
                const bool is_empty = line++ < held->input_row;
                if (!is_empty) text.append(held->cells[0], left);
                text.append(right - (is_empty ? left : std::stoll(held->cells[1])), '\t') += '\n';
                if (is_empty) continue;
                held = nullptr;
                --rows;
            }
            const std::size_t count = text.copy(buffer.data(), buffer.size());
            text.erase(0, count);
            return count;
        };
    }

private:
    /// A row is stored as a tag: its number, its text, and its last column.
    void end_row() {
        if (line_.empty()) return;
        store_tag<std::string>(*spool_, row_,
                               std::array{std::exchange(line_, {}), std::to_string(std::exchange(column_, 0))});
        ++rows_;
    }

    std::string name_;
    std::shared_ptr<Spool> spool_;
    std::string line_;
    Index row_ = 0;
    Index column_ = 0;
    Index rows_ = 0;
    Index left_ = kMostTextColumns;
    Index right_ = 0;
};

bool is_workbook(InputFile& file) {
    return file.seekable() && file.peek(4) == "PK\x03\x04" &&
           std::ranges::count(containers().open_zip(file.name()), "xl/workbook.xml", &ZipMember::name) > 0;
}

}  // namespace

InputFile as_sheet(InputFile file, const ReadOptions& options, std::vector<std::string>& notes) {
    if (!is_workbook(file)) return file;
    SheetText text(file.name(), options.memory.value_or(SIZE_MAX) / 4);
    const auto [chosen, others] =
        containers().read_sheet(file.name(), options.sheet, [&](const SheetCell& cell) { text.add(cell); });
    if (!options.sheet && !others.empty()) {
        const auto other = [&names = others](std::size_t i) { return in_quotes(names[i]); };
        notes.push_back(fmt::format("reading the sheet {} of {}; `sheet` chooses the {}", in_quotes(chosen),
                                    file.name(), list_first("other sheet", others.size(), other)));
    }
    return {fmt::format("{}, sheet {}", file.name(), in_quotes(chosen)), text.finish(), true};
}

}  // namespace lowdim::io
