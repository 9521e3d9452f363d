#include "io/id_columns.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

namespace lowdim::io {
namespace {

/// pandas and R write their row numbers under an empty name, which pandas reads back as "Unnamed: 0".
bool is_name_of_id(std::string name) {
    constexpr std::array<std::string_view, 11> kNames{"",         "id",        "index", "idx", "row",       "rowid",
                                                      "rownames", "input_row", "no",    "#",   "unnamed: 0"};
    const bool camel_case = name.size() > 2 && (name.ends_with("Id") || name.ends_with("ID")) &&
                            std::islower(static_cast<unsigned char>(name[name.size() - 3])) != 0;
    for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return camel_case || std::ranges::count(kNames, name) > 0 || name.ends_with("_id") || name.ends_with(" id") ||
           name.ends_with(".id");
}

}  // namespace

IdColumns::IdColumns(Index columns, const std::vector<std::string>& names) {
    for (Index j = 0; j < columns; ++j) suspects_.push_back({j, !names.empty() && is_name_of_id(names[j]), -HUGE_VAL});
}

void IdColumns::see(std::span<const double> row) {
    ++rows_;
    std::size_t left = 0;
    for (const Suspect& suspect : suspects_) {
        const double value = row[suspect.column];
        if (value == std::floor(value) && (suspect.named || value > suspect.last))
            suspects_[left++] = {suspect.column, suspect.named, value};
    }
    suspects_.resize(left);
}

std::vector<Index> IdColumns::found() const {
    constexpr Index kTooManyForChance = 10;
    std::vector<Index> columns;
    for (const Suspect& suspect : suspects_) {
        if (suspect.named || rows_ >= kTooManyForChance) columns.push_back(suspect.column);
    }
    return columns;
}

}  // namespace lowdim::io
