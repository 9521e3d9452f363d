#include "cli/column_names.hpp"

#include <fmt/format.h>

#include <unordered_map>

namespace lowdim::cli {
namespace {

template <Real T>
void move_columns(Matrix<T>& values, const std::vector<Index>& places) {
    std::vector<T> before(places.size());
    for (Index i = 0; i < values.rows(); ++i) {
        std::ranges::copy(values.row(i), before.begin());
        for (Index j = 0; j < values.columns(); ++j) values(i, places[j]) = before[j];
    }
}

}  // namespace

void match_columns(const std::vector<std::string>& fitted, Job& job) {
    const std::vector<std::string>& given = job.table.column_names;
    if (given.empty() || fitted.empty() || given == fitted) return;
    const auto describe = [&](Index j) {
        return fmt::format("column {} is '{}', but in the fit it was '{}'", j + 1, given[j], fitted[j]);
    };

    std::unordered_map<std::string_view, Index> unclaimed;
    for (Index j = 0; j < std::ssize(fitted); ++j) unclaimed.emplace(fitted[j], j);
    std::vector<Index> places;
    std::optional<Index> moved;
    for (Index j = 0; j < std::ssize(given); ++j) {
        const auto found = unclaimed.extract(given[j]);
        if (!found) continue;
        places.push_back(found.mapped());
        if (!moved && given[j] != fitted[j]) moved = j;
    }

    if (places.size() == given.size()) {
        return std::visit([&](auto& values) { move_columns(values, places); }, job.table.values);
    }
    if (moved) throw DataError(describe(*moved) + "; the columns must have the fit's names, or else its order");
    job.warn({describe(std::ranges::mismatch(given, fitted).in1 - given.begin())});
}

}  // namespace lowdim::cli
