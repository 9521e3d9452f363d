// What a page says of the neighbours that a reduction keeps.
#include <fmt/format.h>

#include "core/wording.hpp"
#include "report/chart.hpp"
#include "report/figures.hpp"

namespace lowdim::report {
namespace {

std::string with_error(const SampleMean& mean) {
    return fmt::format("{:.3f}{}", mean.value,
                       mean.error > 0 ? fmt::format(" ± {:.3f}", std::max(mean.error, 0.001)) : "");
}

}  // namespace

Figure score_table(const NeighborScore& score) {
    return {
        "Are neighbours kept?",
        fmt::format("For {} rows, by {}. Recall is the share of a row's {} nearest here that are so in the data. "
                    "Trustworthiness falls from 1 with how far off the others are, and chance gives about 0.5.",
                    score.sample, describe_metric(score.metric), score.n_neighbors),
        html_table({"measure", "value"},
                   {{"recall", with_error(score.recall)}, {"trustworthiness", with_error(score.trustworthiness)}}, 1)};
}

Section recall_section(const SizeChoice& choice) {
    std::vector<Point> points;
    for (const auto& [components, recall] : choice.tried)
        points.push_back({static_cast<double>(components), recall.value});
    Chart chart(Axis::around("components", std::array{0.0, points.back().x}, Axis::Kind::whole), {"recall", 0, 1.03});
    chart.curve(points, kColours[0]);
    for (const auto& [components, recall] : choice.tried)
        chart.dot({static_cast<double>(components), recall.value}, kColours[0], 2.5,
                  fmt::format("{}: {}", components, with_error(recall)));
    chart.level(choice.wanted, "");
    chart.mark(static_cast<double>(choice.chosen.components), fmt::format("kept: {}", choice.chosen.components));
    return {"The size",
            fmt::format("With {}, the recall is {}.", counted(choice.chosen.components, "component"),
                        with_error(choice.chosen.recall)),
            {{"Recall against size",
              fmt::format("The share of their {} nearest, by {}, that {} held-out rows keep.", choice.n_neighbors,
                          describe_metric(choice.metric), choice.held_out),
              chart.svg()}}};
}

}  // namespace lowdim::report
