// An analysis in words, for the command, the report and Python alike.
#include <array>

#include "lowdim/analyze.hpp"
#include "methods/dimension/repeats.hpp"

namespace lowdim {
namespace {

std::string spectrum_reason(const Analysis& analysis) {
    const Index k = analysis.dimension.spectrum;
    const std::string stand = k == 1 ? "direction stands" : "directions stand";
    switch (analysis.dimension.rule) {
        case SpectrumRule::noise: return fmt::format("{} {} out of the noise", k, stand);
        case SpectrumRule::fading:
            return "no clear gap: at least so many directions stand out of the noise, most of them barely";
        case SpectrumRule::few_columns: return fmt::format("no clear gap: at least {} {} out of the noise", k, stand);
        case SpectrumRule::gap: break;
    }
    const double before = analysis.spectrum.eigenvalues[k - 1];
    const double after = analysis.spectrum.eigenvalues[k];
    if (after < 1e-6 * before) return fmt::format("a clear gap: after eigenvalue {} there is next to nothing", k);
    return fmt::format("a clear gap: eigenvalue {} is {:.0f} times the next", k, before / after);
}

std::string network_reason(StopReason stop) {
    switch (stop) {
        case StopReason::min_gain: return "another node would gain less than `min_gain`";
        case StopReason::max_nodes: return "stopped early by `max_nodes`";
        case StopReason::exhausted: return "nothing is left to explain in the training rows";
        case StopReason::held_out: return "further nodes do not help to predict held-out cells";
        case StopReason::drop: return "a clear drop: another node would gain under a tenth of what the last did";
    }
    return "";
}

/// What the spectrum cannot tell, or nothing.
std::string caveat(const Analysis& analysis) {
    const Dimension& dimension = analysis.dimension;
    const Index rows = analysis.network.growth().rows.training;
    const Index columns = std::ssize(analysis.noise.eigenvalues);
    const Index correlated = columns - std::ssize(analysis.screening().independent_columns);
    if (columns == 0) return "The training rows have no variance.";
    if (dimension.rule == SpectrumRule::fading) {
        const Index above_one =
            std::ranges::count_if(analysis.spectrum.eigenvalues, [](double value) { return value > 1; });
        return fmt::format(
            "The spectrum only fades, so no count is the true one. {} directions each hold more than a column's "
            "variance, the network predicts unseen cells with {}, and at least {} differ from noise.",
            above_one, dimension.network, dimension.spectrum);
    }
    if (dimension.rule == SpectrumRule::few_columns) {
        return fmt::format(
            "With only {} it cannot be told whether the rest is noise, so the answer keeps at least 90% of the "
            "variance.",
            counted(correlated, correlated < columns ? "correlated column" : "column"));
    }
    const std::string few_rows =
        fmt::format("{} for {} are too few to show weak directions, or which columns are copies or independent",
                    counted(rows, "training row"), counted(columns, "column"));
    const bool has_few = !methods::tells_dependence(rows, columns);
    if (dimension.spectrum > 0) return has_few ? few_rows + ", so there may be more." : "";
    if (has_few) return "The columns look independent, so nothing can be dropped. But " + few_rows + ".";
    return "The columns are independent, as far as correlations show, so nothing can be dropped.";
}

}  // namespace

std::string_view name_of(SpectrumRule rule) {
    constexpr std::array kNames{"gap", "noise", "fading", "few_columns"};
    return kNames.at(static_cast<std::size_t>(rule));
}

Explanation explain(const Analysis& analysis, std::span<const std::string> column_names) {
    const Dimension& dimension = analysis.dimension;
    const auto [least, most] = dimension.range;
    Explanation words{.answer = fmt::format("{}, in a range of {} to {}", dimension.value, least, most),
                      .spectrum = spectrum_reason(analysis),
                      .network = network_reason(analysis.network.growth().stop),
                      .manifold = {},
                      .notes = {}};
    if (least == most)
        words.answer = fmt::format("{}{}", dimension.value, dimension.network == most ? ", both ways" : "");
    if (dimension.spectrum == 0 && most > 0)
        words.answer = fmt::format("0 directions stand out, so all {} are needed", dimension.value);
    if (dimension.manifold) {
        words.manifold = fmt::format("by the distances and angles between neighbours, among {}",
                                     counted(dimension.manifold_rows, "row"));
    }

    if (std::string note = caveat(analysis); !note.empty()) words.notes.push_back(std::move(note));
    const auto name = [&](const std::vector<Index>& columns, std::string_view one, std::string_view several) {
        if (columns.empty() || dimension.spectrum == 0) return;
        words.notes.push_back(
            fmt::format("C{} {}.", list_columns(column_names, columns).substr(1), columns.size() == 1 ? one : several));
    };
    name(analysis.screening().independent_columns, "shares nothing with the others, and counts as a dimension",
         "share nothing with the others, and each counts as a dimension");
    name(analysis.screening().repeated_columns, "follows from others, and adds no dimension",
         "follow from others, and add no dimension");
    if (dimension.spectrum > 0) {
        words.notes.push_back(fmt::format("Noise is {:.1f}% of the variance. Keeping {} loses {:.1f}%.",
                                          100 * analysis.noise.share, counted(dimension.value, "component"),
                                          100 * dimension.lost_share));
    }
    if (dimension.value != dimension.automatic)
        words.notes.push_back(fmt::format("PCA with an automatic count keeps {}.", dimension.automatic));
    if (dimension.lost_share > 0.3) {
        words.notes.emplace_back(
            "Noise here is whatever no other column predicts. If that part of the columns matters to you, keep a share "
            "of the variance instead.");
    }
    return words;
}

}  // namespace lowdim
