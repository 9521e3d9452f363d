// Excel's workbooks (ECMA-376, part 1): a zip archive of XML, in which a cell's style alone says that it is a date.
#include <fmt/chrono.h>

#include <charconv>
#include <cmath>
#include <map>

#include "io/bytes/limits.hpp"
#include "io/containers/xml.hpp"

namespace lowdim::io {
namespace {

template <class Number>
std::optional<Number> spelt_by(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// Whether a number format has a code for a day or a time, outside its quotes, brackets and escapes. A duration,
/// such as [h]:mm, is a number of days.
bool shows_date(std::string_view format) {
    for (const std::string_view elapsed : {"[h]", "[hh]", "[m]", "[mm]", "[s]", "[ss]"}) {
        if (format.starts_with(elapsed)) return false;
    }
    for (std::size_t at = 0; at < format.size(); ++at) {
        if (std::string_view("ymdhsYMDHS").find(format[at]) != std::string_view::npos) return true;
        if (format[at] == '\\' || format[at] == '_' || format[at] == '*') {
            ++at;
        } else if (format[at] == '"' || format[at] == '[') {
            at = std::min(format.find(format[at] == '"' ? '"' : ']', at + 1), format.size());
        }
    }
    return false;
}

/// Days count from the last of 1899, with a 29 February 1900 that never was, or from the first of 1904.
std::string date_of(double days, bool from_1904) {
    const double before_1970 = from_1904 ? 24107 : days < 61 ? 25568 : 25569;
    const std::tm time = fmt::gmtime(static_cast<std::time_t>(std::llround((days - before_1970) * 86400)));
    if (days < 1) return fmt::format("{:%T}", time);
    return days == std::floor(days) ? fmt::format("{:%F}", time) : fmt::format("{:%F %T}", time);
}

/// Text comes in runs, beside which a guide to its sound may stand.
class TextHandler : public XmlHandler {
protected:
    void start(std::string_view name) override {
        is_phonetic_ |= name == "rPh";
        if ((name == "t" || name == "v") && !is_phonetic_) collected = &text;
    }
    void end(std::string_view name) override {
        is_phonetic_ &= name != "rPh";
        collected = nullptr;
    }

    std::string text;

private:
    bool is_phonetic_ = false;
};

class SharedStrings final : public TextHandler {
public:
    std::optional<std::string_view> at(std::optional<std::size_t> index) const {
        if (!index || *index >= starts_.size() - 1) return std::nullopt;
        return std::string_view(text).substr(starts_[*index], starts_[*index + 1] - starts_[*index]);
    }

protected:
    void end(std::string_view name) override {
        TextHandler::end(name);
        if (name == "si") starts_.push_back(text.size());
    }

    std::vector<std::uint32_t> starts_{0};
};

/// What the small parts say: the workbook's own, the list of its others, and its styles.
class Catalogue final : public XmlHandler {
public:
    struct Sheet {
        std::string name;
        std::string id;
        bool is_hidden;
    };

    std::vector<Sheet> sheets;
    std::map<std::string, std::string> parts;  ///< by their ids, and by the last words of their types
    std::vector<bool> is_date;                 ///< for each style
    bool from_1904 = false;

protected:
    void start(std::string_view name) override {
        const auto own = [&](const char* key) { return std::string(attribute(key)); };
        if (name == "sheet") sheets.push_back({own("name"), own("id"), own("state").ends_with("idden")});
        if (name == "workbookPr") from_1904 |= own("date1904") == "1" || own("date1904") == "true";
        if (name == "Relationship") {
            const std::filesystem::path target = (std::filesystem::path("/xl") / own("Target")).lexically_normal();
            parts[own("Id")] = parts[std::filesystem::path(own("Type")).filename()] = target.relative_path();
        }
        const int format = spelt_by<int>(attribute("numFmtId")).value_or(0);
        if (name == "numFmt") formats_[format] = shows_date(attribute("formatCode"));
        in_cell_styles_ |= name == "cellXfs";
        const bool is_built_in_date = (format >= 14 && format <= 22) || (format >= 27 && format <= 36) ||
                                      format == 45 || format == 47 || (format >= 50 && format <= 58);
        if (name == "xf" && in_cell_styles_)
            is_date.push_back(formats_.contains(format) ? formats_[format] : is_built_in_date);
    }
    void end(std::string_view name) override { in_cell_styles_ &= name != "cellXfs"; }

    std::map<int, bool> formats_;
    bool in_cell_styles_ = false;
};

class SheetCells final : public TextHandler {
public:
    SheetCells(const Catalogue& book, const SharedStrings& strings, const std::function<void(const SheetCell&)>& visit,
               std::string context)
        : book_(book), strings_(strings), visit_(visit), context_(std::move(context)) {}

protected:
    static constexpr Index kMostColumns = 1 << 14;
    static constexpr Index kMostRows = 1 << 20;

    void start(std::string_view name) override {
        TextHandler::start(name);
        has_formula_ |= name == "f" && in_cell_;
        if (name == "row") {
            move_on(row_, spelt_by<Index>(attribute("r")).value_or(row_ + 1), kMostRows);
            column_ = 0;
        } else if (name == "c") {
            const std::string_view place = attribute("r");
            Index column = 0;
            for (const char letter : place.substr(0, std::min<std::size_t>(place.find_first_of("0123456789"), 4)))
                column = 26 * column + (letter - 'A' + 1);
            move_on(column_, place.empty() ? column_ + 1 : column, kMostColumns);
            type_ = attribute("t");
            style_ = spelt_by<std::size_t>(attribute("s")).value_or(0);
            text.clear();
            in_cell_ = row_ > 0;
        }
    }

    void end(std::string_view name) override {
        TextHandler::end(name);
        if (name != "c" || !std::exchange(in_cell_, false)) return;
        if (std::exchange(has_formula_, false) && text.empty() && type_ != "str")
            throw error(
                "has a formula that was never worked out; open the workbook in a spreadsheet program, and save it");
        if (text.empty()) return;
        if (type_ == "s") {
            const auto shared = strings_.at(spelt_by<std::size_t>(text));
            if (!shared) throw error("is damaged: its text is not in the workbook");
            return give(*shared, false);
        }
        if (type_ == "b") return give(text == "0" ? "FALSE" : "TRUE", false);
        const std::optional<double> number = type_.empty() || type_ == "n" ? spelt_by<double>(text) : std::nullopt;
        if (!number) return give(text, false);
        constexpr double kLastDay = 2'958'466;
        const bool is_date =
            style_ < book_.is_date.size() && book_.is_date[style_] && *number >= 0 && *number < kLastDay;
        // Excel writes 17 digits, where the user typed 4.14.
        give(is_date ? date_of(*number, book_.from_1904) : text.size() < 17 ? text : fmt::to_string(*number), !is_date);
    }

    void give(std::string_view cell, bool is_number) const {
        if (!cell.empty()) visit_({row_ - 1, column_ - 1, cell, is_number});
    }

    void move_on(Index& place, Index next, Index most) const {
        if (next <= place || next > most) throw error("is followed by one that is out of order, or beyond any sheet");
        place = next;
    }

    DataError error(std::string_view problem) const {
        return DataError(fmt::format("{}: the cell in row {}, column {} {}", context_, row_, column_, problem));
    }

    const Catalogue& book_;
    const SharedStrings& strings_;
    const std::function<void(const SheetCell&)>& visit_;
    std::string context_;
    Index row_ = 0;  ///< from 1, as the column is
    Index column_ = 0;
    std::string type_;
    std::size_t style_ = 0;
    bool in_cell_ = false;
    bool has_formula_ = false;
};

const Catalogue::Sheet& choose_sheet(const std::vector<Catalogue::Sheet>& sheets,
                                     const std::optional<std::string>& wanted) {
    const auto is_wanted = [&](const Catalogue::Sheet& sheet) {
        return wanted ? strcasecmp(sheet.name.c_str(), wanted->c_str()) == 0 : !sheet.is_hidden;
    };
    if (const auto found = std::ranges::find_if(sheets, is_wanted); found != sheets.end()) return *found;
    const std::size_t number = spelt_by<std::size_t>(wanted.value_or("1")).value_or(0);
    if (number >= 1 && number <= sheets.size()) return sheets[number - 1];
    refuse("sheet", "is {}, but must be a number from 1 to {}, or among the {}", in_quotes(wanted.value_or("")),
           sheets.size(), list_first("sheet", sheets.size(), [&](std::size_t i) { return in_quotes(sheets[i].name); }));
}

}  // namespace

SheetNames read_sheet(const std::filesystem::path& path, const std::optional<std::string>& sheet,
                      const std::function<void(const SheetCell&)>& visit) {
    const std::vector<ZipMember> members = open_zip(path);
    std::uint64_t room = kMostWorkbookBytes;
    for (const ZipMember& member : members) {
        if (member.size > room)
            fail<DataError>("{}: the workbook unpacks to over the limit of {} GB; save the sheet as CSV", path.string(),
                            kMostWorkbookBytes >> 30);
        room -= member.size;
    }
    const auto parse = [&](XmlHandler& handler, const std::string& name) {
        const auto member = std::ranges::find(members, name, &ZipMember::name);
        if (member == members.end())
            fail<DataError>("{}: the workbook is damaged: it lacks its part {}", path.string(), in_quotes(name));
        handler.parse(member->open(), fmt::format("{}: the workbook's part {}", path.string(), in_quotes(name)));
    };

    Catalogue book;
    parse(book, "xl/workbook.xml");
    parse(book, "xl/_rels/workbook.xml.rels");
    if (book.parts.contains("styles")) parse(book, std::string(book.parts["styles"]));
    if (book.sheets.empty()) fail<DataError>("{}: the workbook has no sheet", path.string());
    const Catalogue::Sheet& chosen = choose_sheet(book.sheets, sheet);
    SharedStrings strings;
    if (book.parts.contains("sharedStrings")) parse(strings, book.parts["sharedStrings"]);
    SheetCells cells(book, strings, visit, fmt::format("{}, sheet {}", path.string(), in_quotes(chosen.name)));
    parse(cells, book.parts[chosen.id]);

    SheetNames names{chosen.name, {}};
    for (const Catalogue::Sheet& other : book.sheets) {
        if (&other != &chosen) names.others.push_back(other.name);
    }
    return names;
}

}  // namespace lowdim::io
