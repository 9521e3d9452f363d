#include <fmt/format.h>

#include <algorithm>

#include "lowdim/zscale.hpp"
#include "report/chart.hpp"
#include "report/figures.hpp"

namespace lowdim::report {
namespace {

Chart histogram(std::span<const double> values, const Axis& axis, std::string counted, std::string_view colour,
                int height) {
    const std::vector<double> counts = count_in_bins(values, axis, values.size() < 200 ? 15 : 31);
    Chart chart(axis, {std::move(counted), 0, 1.05 * std::ranges::max(counts), Axis::Kind::whole}, height);
    chart.bars(counts, colour);
    return chart;
}

/// Up to six of the columns that vary, spread evenly over them. Most sparse ones are nearly empty, so of those only the
/// widest count.
std::vector<Index> columns_to_show(const Device& cpu, const Samples& rows) {
    if (rows.rows() < 2) return {};
    const ZScale moments = fit_zscale(cpu, rows);
    const std::span deviations = moments.deviation();
    std::vector<Index> varying;
    for (Index j = 0; j < rows.columns(); ++j) {
        if (deviations[j] > 0) varying.push_back(j);
    }
    if (constexpr Index kWidest = 6; rows.is_sparse() && std::ssize(varying) > kWidest) {
        std::ranges::partial_sort(varying, varying.begin() + kWidest, {},
                                  [&](Index j) { return std::pair(-deviations[j], j); });
        varying.resize(kWidest);
        std::ranges::sort(varying);
    }
    std::vector<Index> shown(std::min<std::size_t>(varying.size(), 6));
    for (std::size_t k = 0; k < shown.size(); ++k)
        shown[k] = varying[(2 * k + 1) * varying.size() / (2 * shown.size())];
    return shown;
}

}  // namespace

Section columns_section(const Sample& sample, const std::vector<std::string>& names, const LinearModel* scaling) {
    constexpr int kHeight = 140;
    const Device cpu = Device::cpu();
    const std::vector<Index> shown = columns_to_show(cpu, sample.rows);
    const Matrix<double> columns =
        shown.empty() ? Matrix<double>()
                      : in_float64(Steps{.columns = sample.rows.columns(), .kept = shown}.apply(cpu, sample.rows));
    Section section{
        scaling != nullptr ? "Columns before and after z-scaling" : "Columns",
        fmt::format("{} of the {} columns, over {}. {}", shown.size(), sample.rows.columns(), sample.description,
                    scaling != nullptr
                        ? "Z-scaling puts them all on one scale; the outer bars hold what lies beyond ±4."
                        : "They are not z-scaled, so a column counts for more the wider it spreads."),
        {}};
    for (Index place = 0; const Index j : shown) {
        std::vector<double> values = column_of(columns, place++);
        section.figures.push_back(
            {column_name(names, j), "",
             histogram(values, Axis::around("in its own units", values), "rows", kColours[0], kHeight).svg()});
        if (scaling == nullptr) continue;
        const double mean = scaling->mean()[j];
        const double scale = scaling->scale()[j];
        for (double& value : values) value = (value - mean) / scale;
        section.figures.back().caption = fmt::format("Mean {:.6g}, deviation {:.4g}.", mean, scale);
        section.figures.back().body += histogram(values, {"z-scaled", -4.2, 4.2}, "rows", kColours[1], kHeight).svg();
    }
    return section;
}

Section distortion_section(const Distortion& distortion, double eps) {
    if (distortion.pairs == 0) return {};
    std::vector<double> percents = distortion.changes;
    for (double& change : percents) change *= 100;
    const double reach = 110 * std::clamp(distortion.worst, eps, 100.0);
    Chart chart = histogram(percents, {"% change in squared distance", -reach, reach}, "pairs", kColours[0], 270);
    chart.mark(-100 * eps, "−ε");
    chart.mark(100 * eps, "+ε");
    return {"Distortion",
            "How far the projection moves rows nearer to each other or further apart.",
            {{fmt::format("{} pairs of rows", distortion.pairs),
              fmt::format("The median change is {:.1f}%, and the worst {:.1f}%.", 100 * distortion.median,
                          100 * distortion.worst),
              chart.svg()}}};
}

}  // namespace lowdim::report
