#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "report/chart.hpp"
#include "report/figures.hpp"

namespace lowdim::report {
namespace {

Axis count_axis(std::string title, Index first, Index last) {
    return Axis::around(std::move(title), std::array{static_cast<double>(first), static_cast<double>(last)},
                        Axis::Kind::whole);
}

std::string marked_curve(std::span<const double> values, Axis y, const std::vector<Mark>& marks) {
    Chart chart(count_axis("component", 1, std::ssize(values)), std::move(y));
    chart.curve(values, 1, kColours[0]);
    for (const auto& [dimension, label] : marks) chart.mark(static_cast<double>(dimension), label);
    return chart.svg();
}

std::string mse_chart(const Growth& growth) {
    const std::array<std::pair<const char*, std::span<const double>>, 3> curves{
        {{"training", growth.train_mse}, {"validation", growth.validation_mse}, {"test", growth.test_mse}}};
    std::vector<double> all;
    for (const auto& [name, values] : curves) all.insert(all.end(), values.begin(), values.end());
    Chart chart(count_axis("hidden nodes", 0, std::ssize(growth.nodes)),
                Axis::around("MSE", all, Axis::Kind::logarithmic));
    std::vector<LegendEntry> entries;
    for (const auto& [name, values] : curves) {
        if (values.empty()) continue;
        entries.push_back({name, std::string(kColours[entries.size()])});
        chart.curve(values, 0, entries.back().colour);
    }
    return chart.svg() + legend(entries);
}

Figure held_out_figure(std::span<const double> errors) {
    if (errors.size() < 2) return {};
    Chart chart(count_axis("hidden nodes", 0, std::ssize(errors) - 1),
                Axis::around("held-out MSE", errors, Axis::Kind::logarithmic));
    chart.curve(errors, 0, kColours[1]);
    const auto best = std::ranges::min_element(errors) - errors.begin();
    chart.mark(static_cast<double>(best), fmt::format("minimum: {}", best));
    return {"Predicting held-out cells",
            "Each validation cell is predicted from the others in its row. Nodes that hold only noise make that worse.",
            chart.svg()};
}

}  // namespace

Section spectrum_section(std::span<const double> eigenvalues, std::span<const double> shares,
                         const std::vector<Mark>& marks, bool complete) {
    if (eigenvalues.empty() || eigenvalues.front() <= 0) return {};
    std::vector<double> percents(shares.size());
    std::partial_sum(shares.begin(), shares.end(), percents.begin());
    for (double& value : percents) value *= 100;
    return {"The spectrum",
            complete ? "Where there is a steep drop, it parts the structure from the noise."
                     : "Only the kept components were computed.",
            {{"Eigenvalues", "The variance along each component, on a log scale.",
              marked_curve(eigenvalues, Axis::around("eigenvalue", eigenvalues, Axis::Kind::logarithmic), marks)},
             {"Cumulative variance", "The share that the first components hold.",
              marked_curve(percents, {"% of the variance", 0, 103}, marks)}}};
}

Figure variance_table(std::span<const double> variances, std::span<const double> shares) {
    constexpr std::size_t kMostLines = 12;
    std::vector<std::vector<std::string>> lines;
    double so_far = 0;
    for (std::size_t k = 0; k < variances.size(); ++k) {
        so_far += shares[k];
        if (k == kMostLines - 2 && variances.size() > kMostLines) lines.push_back({"…", "", "", ""});
        if (k + 2 < kMostLines || k + 1 == variances.size() || variances.size() <= kMostLines)
            lines.push_back(
                {std::to_string(k + 1), fmt::format("{:.6g}", variances[k]), percent(shares[k]), percent(so_far)});
    }
    return {"The variance table", "Of the components that are kept.",
            html_table({"component", "variance", "share", "cumulative"}, lines, 1)};
}

Figure noise_figure(const NoiseSpectrum& noise, Index count) {
    if (noise.eigenvalues.empty()) return {};
    std::vector<double> values(noise.eigenvalues.begin(),
                               noise.eigenvalues.begin() + std::min(count, std::ssize(noise.eigenvalues)));
    values.push_back(noise.edge);
    Chart chart(count_axis("component", 1, std::ssize(values) - 1),
                Axis::around("eigenvalue over noise", values, Axis::Kind::logarithmic));
    chart.curve(std::span(values).first(values.size() - 1), 1, kColours[0]);
    chart.level(noise.edge, "noise edge");
    return {"Against the noise",
            "The spectrum once each column is divided by its own noise. What lies above the edge stands out.",
            chart.svg()};
}

Section manifold_section(std::span<const ManifoldScale> rungs, std::optional<double> estimate) {
    if (!estimate) return {};
    std::vector<Point> points;
    std::vector<double> radii;
    double highest = 0;
    for (const ManifoldScale& rung : rungs) {
        points.push_back({radii.emplace_back(rung.radius), rung.dimension});
        highest = std::max(highest, rung.dimension);
    }
    Chart chart(Axis::around("radius of a neighbourhood, as a share of the data's", radii),
                {"dimension", 0, 1.25 * highest});
    chart.curve(points, kColours[0]);
    chart.level(*estimate, fmt::format("estimate: {:.1f}", *estimate));
    return {"As a curved surface",
            "Noise adds dimensions at fine scales, and curvature at coarse ones.",
            {{"The estimate by scale", "Each step to the right searches among half as many rows.", chart.svg()}}};
}

Section growth_section(const Growth& growth, std::span<const double> alignment) {
    if (growth.nodes.empty()) return {};
    Section section{"The network",
                    "It grows one hidden node at a time, and learns to give each z-scaled row back.",
                    {{"Error against hidden nodes", "A row's mean squared error, on a log scale.", mse_chart(growth)},
                     held_out_figure(growth.held_out_mse)}};
    if (!alignment.empty()) {
        Chart chart(count_axis("hidden node", 1, std::ssize(alignment)), {"|cos|", 0, 1.05});
        chart.curve(alignment, 1, kColours[0]);
        section.figures.push_back(
            {"Alignment with the eigenvectors",
             fmt::format("At 1 a node has found its eigenvector. The least is {:.4f}.", std::ranges::min(alignment)),
             chart.svg()});
    }
    return section;
}

}  // namespace lowdim::report
