#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/wording.hpp"
#include "report/chart.hpp"
#include "report/figures.hpp"

namespace lowdim::report {
namespace {

struct Judged {
    double excess(const OutlierLimits& limits) const {
        return std::max(t2 / limits.t2, q > 0 ? q / limits.q.value_or(HUGE_VAL) : 0);
    }

    Index place;
    double t2;
    double q;
};

struct Verdicts {
    std::vector<Judged> worst;  ///< from the farthest
    std::vector<Judged> usual;  ///< an even sample of the others
    Index outside = 0;
    Index rows = 0;
};

/// Of all the table's rows, unless they are sparse and would have to be expanded.
Verdicts judge(const Device& device, const Pca& pca, const Table& table, const Sample& sample,
               const OutlierLimits& limits) {
    constexpr std::size_t kMostWorst = 100;
    constexpr Index kMostUsual = 1000;
    const bool is_sample = table.samples().is_sparse();
    const Samples& rows = is_sample ? sample.rows : table.samples();
    const Index length = 1 + (1 << 22) / rows.columns();
    Verdicts verdicts{.worst = {}, .usual = {}, .rows = rows.rows()};
    for (Index first = 0; first < rows.rows(); first += length) {
        const Outliers found =
            find_outliers(device, pca, rows.slice_rows(first, std::min(length, rows.rows() - first)), {.fitted = true});
        for (Index i = 0; i < std::ssize(found.t2); ++i) {
            const Judged row{is_sample ? sample.places[first + i] : first + i, found.t2[i], found.q[i]};
            verdicts.outside += found.is_outside(i) ? 1 : 0;
            if (found.is_outside(i)) verdicts.worst.push_back(row);
            if ((first + i) % (1 + rows.rows() / kMostUsual) == 0) verdicts.usual.push_back(row);
        }
        std::ranges::sort(verdicts.worst, {},
                          [&](const Judged& row) { return std::pair(-row.excess(limits), row.place); });
        verdicts.worst.resize(std::min(verdicts.worst.size(), kMostWorst));
    }
    std::erase_if(verdicts.usual,
                  [&](const Judged& row) { return std::ranges::count(verdicts.worst, row.place, &Judged::place) > 0; });
    return verdicts;
}

/// The column with the largest part in whichever of a row's two distances lies farther beyond its limit.
std::string main_cause(const Device& device, const Pca& pca, const Table& table, const Judged& row,
                       const OutlierLimits& limits) {
    const OutlierCauses causes = outlier_causes(device, pca, table.samples().slice_rows(row.place, 1));
    const std::span parts = (row.t2 / limits.t2 >= row.excess(limits) ? causes.t2 : causes.q).row(0);
    return column_name(table.column_names, std::ranges::max_element(parts) - parts.begin());
}

}  // namespace

Section outliers_section(const Device& device, const Pca& pca, const Table& table, const Sample& sample) {
    constexpr std::size_t kListed = 10;
    const OutlierLimits limits = outlier_limits(pca, {.fitted = true});
    if (std::isinf(limits.t2)) return {};
    const Verdicts verdicts = judge(device, pca, table, sample, limits);
    const bool has_q = limits.q != 0;
    const bool has_q_limit = has_q && std::isfinite(limits.q.value_or(HUGE_VAL));

    std::vector<Index> places;
    std::vector<Point> extent{{0, 0}, {limits.t2, has_q_limit ? limits.q.value_or(0) : 0}};
    const auto point_of = [&](const Judged& row) {
        return Point{row.t2, has_q ? row.q : static_cast<double>(row.place + 1)};
    };
    for (const auto* rows : {&verdicts.usual, &verdicts.worst}) {
        for (const Judged& row : *rows) {
            places.push_back(row.place);
            extent.push_back(point_of(row));
        }
    }
    std::ranges::sort(places);
    const std::vector<RowName> names = name_rows(table, places);
    const auto title_of = [&](const Judged& row) {
        return names[std::ranges::lower_bound(places, row.place) - places.begin()].title();
    };

    Chart chart = Chart::around(extent, "T²: the distance along the components",
                                has_q ? "Q: the distance from them" : "row", 398);
    for (const auto* rows : {&verdicts.usual, &verdicts.worst}) {
        for (const Judged& row : *rows)
            chart.dot(point_of(row), kColours[limits.exceeded_by(row.t2, row.q) ? 3 : 0], 2.5, title_of(row));
    }
    chart.mark(limits.t2, "99%");
    if (has_q_limit) chart.level(limits.q.value_or(0), "99%");

    std::vector<std::vector<std::string>> lines;
    for (const Judged& row : std::span(verdicts.worst).first(std::min(verdicts.worst.size(), kListed)))
        lines.push_back({title_of(row), main_cause(device, pca, table, row, limits), fmt::format("{:.3g}", row.t2),
                         fmt::format("{:.3g}", row.q)});
    return {
        "Rows that do not belong",
        fmt::format("{} of {} exceed{} a 99% limit. Of normal rows, one in a hundred would exceed each.",
                    verdicts.outside, table.samples().is_sparse() ? sample.description : counted(verdicts.rows, "row"),
                    verdicts.outside == 1 ? "s" : ""),
        {{has_q ? "T² against Q" : "T² of each row",
          std::string(std::ssize(places) < verdicts.rows ? "The farthest rows, and a sample of the others. " : "") +
              (has_q ? "Far to the right, a row is extreme in the usual way. Far up, its columns do not go together."
                     : "Every component is kept, so no row lies off them."),
          chart.svg()},
         {"The farthest rows", "--outliers writes them all.",
          lines.empty() ? "" : html_table({"row", "mostly by", "T²", "Q"}, lines, 2)}}};
}

}  // namespace lowdim::report
