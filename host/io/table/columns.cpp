#include "io/table/columns.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "core/wording.hpp"
#include "io/text/words.hpp"

namespace lowdim::io {
namespace {

enum class Role : char { feature, carried, text, id, unwanted, dropped };

std::vector<Index> columns_in(const std::vector<Role>& roles, std::initializer_list<Role> any_of) {
    std::vector<Index> columns;
    for (Index j = 0; j < std::ssize(roles); ++j) {
        if (std::ranges::count(any_of, roles[j]) > 0) columns.push_back(j);
    }
    return columns;
}

/// The expected columns by their names, if the file can be taken so. Its other features become unwanted.
std::optional<std::vector<Index>> pick_by_name(const Schema& schema, const ExpectedColumns& expected,
                                               std::vector<Role>& roles) {
    if (schema.names.empty() || expected.names.empty()) return std::nullopt;
    const std::vector<Index> open = columns_in(roles, {Role::feature});
    std::vector<std::string> open_names;
    for (const Index column : open) open_names.push_back(schema.names[column]);

    std::vector<Index> picked = find_names(expected.names, open_names);
    std::vector<Index> lacking;
    for (Index j = 0; j < expected.count; ++j) {
        if (picked[j] == kAbsent) lacking.push_back(j);
    }
    if (!lacking.empty()) {
        if (!expected.names_required && std::ssize(lacking) == expected.count) return std::nullopt;
        const bool left_out = std::ranges::count(schema.names, expected.names[lacking.front()]) > 0;
        fail<DataError>("the model needs the {}, which {}", list_columns(expected.names, lacking),
                        left_out ? "`label`, `drop` or `carry` leaves out" : "the data does not have");
    }
    for (const Index column : open) roles[column] = Role::unwanted;
    for (Index& column : picked) roles[column = open[column]] = Role::feature;
    return picked;
}

/// A vector's name stands for all its columns.
std::vector<Index> find_columns(const Schema& schema, std::string_view option, const std::string& column) {
    std::vector<Index> found;
    const bool is_own_name = std::ranges::count(schema.names, column) > 0;
    for (Index j = 0; j < std::ssize(schema.names) && !is_own_name; ++j) {
        if (schema.names[j] == fmt::format("{}[{}]", column, found.size())) found.push_back(j);
    }
    return found.empty() ? std::vector{find_column(schema, option, column)} : found;
}

DataError id_question(const Schema& schema, const std::vector<Index>& columns) {
    return DataError(
        fmt::format("{} may only number the rows, and would then outweigh the data; if so give {} to `carry` or "
                    "`drop`, and else to `feature`",
                    list_columns(schema.names, columns), columns.size() == 1 ? "it" : "them"));
}

/// The columns of numbers, in their order. Ids are set aside, and so is text unless the expected count needs it.
std::vector<Index> pick_by_content(const Schema& schema, const ReadOptions& options, std::vector<Role>& roles) {
    const std::optional<ExpectedColumns>& expected = options.expected;
    std::vector<Index> open = columns_in(roles, {Role::feature});
    if (open.empty()) throw InvalidArgument("`label`, `drop` and `carry` leave no column");
    std::vector<ColumnKind> kinds = schema.kinds;
    kinds.resize(schema.columns, ColumnKind::number);
    for (const std::string& column : options.feature)
        kinds[find_column(schema, "feature", column)] = ColumnKind::number;
    const auto is_id = [&](Index column) { return kinds[column] == ColumnKind::id; };
    if (expected && std::ssize(open) == expected->count && std::ranges::none_of(open, is_id)) return open;

    std::vector<Index> doubtful;
    for (const Index column : open) {
        if (kinds[column] == ColumnKind::maybe_id) doubtful.push_back(column);
        if (!holds_numbers(kinds[column])) roles[column] = kinds[column] == ColumnKind::text ? Role::text : Role::id;
    }
    std::vector<Index> features = columns_in(roles, {Role::feature});
    if (features.empty()) {
        throw DataError(
            "no column of numbers is left, since the others hold text or ids; if they are data, set `delimiter`, "
            "`decimal` or `feature`");
    }
    if (!doubtful.empty() && !expected) throw id_question(schema, doubtful);
    if (const Index count = std::ssize(features); expected && count != expected->count) {
        fail<DataError>("the data has {}, but the model takes {}{}", counted(count, "column"), expected->count,
                        count > expected->count            ? "; leave the others out with `label`, `carry` or `drop`"
                        : std::ranges::any_of(open, is_id) ? "; if an id is one of them, give it to `feature`"
                                                           : "");
    }
    return features;
}

}  // namespace

Index find_column(const Schema& schema, std::string_view option, const std::string& column) {
    // Case matters only where it tells two columns apart.
    const bool exact = std::ranges::count(schema.names, column) > 0;
    const auto matches = [&](const std::string& name) { return exact ? name == column : same_name(name, column); };
    const Index named = std::ranges::count_if(schema.names, matches);
    if (named == 1) return std::ranges::find_if(schema.names, matches) - schema.names.begin();
    if (named > 1) refuse(option, "is {}, but {} columns have that name; give a number", in_quotes(column), named);
    if (column == "last") return schema.columns - 1;

    Index number = 0;
    const char* end = column.data() + column.size();
    if (std::from_chars(column.data(), end, number).ptr == end && number >= 1 && number <= schema.columns)
        return number - 1;

    const auto name = [&](std::size_t j) { return in_quotes(schema.names[j]); };
    refuse(option, "is {}, but must be a number from 1 to {} or 'last'{}", in_quotes(column), schema.columns,
           schema.names.empty() ? " (the data has no header)"
                                : ", or one of the " + list_first("name", schema.names.size(), name));
}

Selection select_columns(const Schema& schema, const ReadOptions& options, std::vector<std::string>& notes) {
    std::vector<Role> roles(schema.columns, Role::feature);
    const bool takes_none = options.expected && options.expected->count == 0;  // the inverse of a network with no nodes
    if (schema.columns == 0 && !takes_none) throw DataError("the data is empty: the array has an axis of length 0");
    for (const auto& [option, columns, role] :
         {std::tuple("drop", &options.drop, Role::dropped), {"carry", &options.carry, Role::carried}}) {
        for (const std::string& column : *columns) {
            for (const Index j : find_columns(schema, option, column)) roles[j] = role;
        }
    }
    const Index label = options.label ? find_column(schema, "label", *options.label) : kAbsent;
    if (label != kAbsent) roles[label] = Role::carried;

    for (const std::string& column : options.feature) {
        if (roles[find_column(schema, "feature", column)] != Role::feature)
            refuse("feature", "is {}, which `label`, `drop` or `carry` leaves out", in_quotes(column));
    }

    if (takes_none) std::ranges::replace(roles, Role::feature, Role::unwanted);
    const auto named = takes_none         ? std::vector<Index>()
                       : options.expected ? pick_by_name(schema, *options.expected, roles)
                                          : std::nullopt;
    Selection selection{named ? *named : pick_by_content(schema, options, roles)};
    if (!named && options.expected && !options.expected->names.empty() && !schema.names.empty()) {
        notes.push_back(fmt::format("no column has the name {}, so they are taken by position",
                                    in_quotes(options.expected->names.front())));
    }
    selection.carried = columns_in(roles, {Role::carried, Role::text, Role::id, Role::unwanted});
    selection.taken_for_text = columns_in(roles, {Role::text});
    if (label != kAbsent) selection.label = std::ranges::find(selection.carried, label) - selection.carried.begin();

    for (const auto& [role, why] : {std::pair(Role::text, "not numeric"),
                                    {Role::id, "row numbers, ids or labels, unless given to `feature`"},
                                    {Role::unwanted, "not in the model"}}) {
        if (const std::vector columns = columns_in(roles, {role}); !columns.empty())
            notes.push_back(fmt::format("left out as {}: {}", why, list_columns(schema.names, columns)));
    }
    return selection;
}

void name_features(const Schema& schema, const Selection& selection, Table& table) {
    for (const Index column : selection.features) {
        if (!schema.names.empty()) table.column_names.push_back(schema.names[column]);
        table.column_numbers.push_back(column + 1);
    }
}

Places::Places(const Selection& selection, Index columns)
    : features(columns, kAbsent),
      carried(columns, kAbsent),
      feature_count(selection.features.size()),
      carried_count(selection.carried.size()) {
    for (std::size_t k = 0; k < feature_count; ++k) features[selection.features[k]] = static_cast<Index>(k);
    for (std::size_t k = 0; k < carried_count; ++k) carried[selection.carried[k]] = static_cast<Index>(k);
}

Selection moved(Selection selection, const std::vector<Index>& places) {
    for (std::vector<Index>* columns : {&selection.features, &selection.carried, &selection.taken_for_text}) {
        for (Index& column : *columns) column = places[column];
    }
    return selection;
}

std::vector<Index> find_names(const std::vector<std::string>& wanted, const std::vector<std::string>& names) {
    // A name that lowdim wrote may have gained an apostrophe, which keeps it from being a formula.
    const auto bare = [](std::string_view name) { return name.substr(name.starts_with('\'') ? 1 : 0); };
    std::multimap<std::string_view, Index> unclaimed;
    for (Index j = 0; j < std::ssize(names); ++j) unclaimed.emplace(bare(names[j]), j);
    std::vector<Index> places;
    for (const std::string& name : wanted) {
        const auto found = unclaimed.lower_bound(bare(name));
        places.push_back(found != unclaimed.end() && found->first == bare(name) ? unclaimed.extract(found).mapped()
                                                                                : kAbsent);
    }
    return places;
}

}  // namespace lowdim::io
