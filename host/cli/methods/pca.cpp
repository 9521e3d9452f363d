#include "cli/methods/components.hpp"

namespace lowdim::cli {
namespace {

std::optional<Keep> to_keep(const std::string& text) {
    if (text == "mle") return Mle{};
    if (text == "auto") return Auto{};
    return to_number<Index>(text);
}

std::optional<Keep> to_variance(const std::string& text) {
    const auto share = to_number<double>(text);
    return share ? std::optional(Variance{*share}) : std::nullopt;
}

class PcaMethod final : public Method {
public:
    PcaMethod() : Method({"pca", "Principal component analysis", "PC", true, true}) {}

    void add_options(CLI::App& app) override {
        app.option_defaults()->group("PCA");
        CLI::Option* keep =
            add_parsed(app, "-k,--keep", "N|auto|mle", options_.keep,
                       "Components: a count, what stands out of the noise once z-scaled, or Minka's estimate [all]",
                       to_keep, "a whole number, 'auto' or 'mle' (a share of the variance goes in --variance)");
        CLI::Option* variance = add_parsed(app, "--variance", "F", options_.keep,
                                           "Keep the fewest components that hold more than this share", to_variance,
                                           "a number, such as 0.95")
                                    ->excludes(keep);
        by_recall_.add_to(app)->excludes(keep, variance);
        app.add_flag("--scale,--standardize", options_.standardize, "Z-scale the columns, and not only centre them");
        app.add_flag("--whiten", options_.whiten, "Give every score a variance of 1");
        add_choice<Rotation>(app, "--rotate", options_.rotate,
                             "Turn the components so that each has few large loadings [none]",
                             {{"none", Rotation::none}, {"varimax", Rotation::varimax}});
        const auto iteration = add_solver(app, options_);
        add_number<Index>(app, "--batch-size", batch_size_, "Fit incrementally, this many rows at a time");
        app.parse_complete_callback(
            [=, this] { refuse_if_exact(iteration, batch_size_ ? PcaSolver::covariance : options_.solver); });
    }

    void prepare(Input& input, const Group& ranks) const override {
        PcaOptions asked = options_;
        if (by_recall_.recall) asked.keep = 1;
        check(asked);
        asked.missing = input.read.missing.value_or(Missing::error);
        by_recall_.prepare(ranks, asked);
        if (input.read.missing == Missing::fit && ranks.size() > 1)
            refuse("missing", "is fit, which ranks cannot share: fit with lowdim, and transform here");
        if (!batch_size_) return;
        if (input.read.weights || input.read.missing == Missing::fit)
            refuse("batch_size", "takes neither `weights` nor `missing=fit`; a large file is streamed without it");
        require(*batch_size_ >= 1, "batch_size", *batch_size_, "at least 1");
        const IncrementalPca checked(Device::cpu(), options_);
    }

    double operations(const Samples& samples, bool /*with_scores*/) const override {
        return fit_operations(samples, batch_size_ ? PcaOptions() : options_) +
               (by_recall_.recall ? score_operations(samples) : 0);
    }

    std::optional<SizeChoice> choose_size(const Job& job, const Settings& settings, ProgressBar& bar) override {
        const auto choice = by_recall_.choose(job, options_for(job, settings, bar));
        if (choice) options_.keep = choice->chosen.components;
        return choice;
    }

    Model fit(const Job& job, const Settings& settings, ProgressBar& bar) const override {
        PcaOptions options = options_for(job, settings, bar);
        if (!batch_size_ || job.group->size() > 1) return fit_pca(*job.group, job.device, job.samples(), options);

        const ProgressCallback progress = std::exchange(options.progress, {});
        IncrementalPca accumulator(job.device, options);
        const auto add = [&](const Samples& batch, Index first) {
            progress({"moments", first, job.rows});
            accumulator.partial_fit(batch);
        };
        if (!job.samples().is_sparse()) for_each_block(job.samples(), *batch_size_, add);
        for (Index first = 0; job.samples().is_sparse() && first < job.rows; first += *batch_size_)
            add(job.samples().slice_rows(first, std::min(*batch_size_, job.rows - first)), first);
        return accumulator.fit();
    }

    Json describe(const Model& fitted) const override {
        const Pca pca = fitted.as<Pca>().value();
        Json result = describe_components(pca, {{"standardize", pca.standardized()},
                                                {"whiten", pca.whitened()},
                                                {"noise_variance", pca.noise_variance()}});
        if (pca.effective_rows() != static_cast<double>(pca.rows())) result["effective_rows"] = pca.effective_rows();
        if (pca.rotation() != Rotation::none) result["rotate"] = name_of(pca.rotation());
        if (pca.takes_gaps()) result["gap_factors"] = pca.gap_model().factors();
        return result;
    }

    void print(const Model& fitted) const override {
        const Pca pca = fitted.as<Pca>().value();
        print_components(
            pca,
            fmt::format("PCA from {} to {}{}",
                        counted(pca.columns_after_steps(), pca.standardized() ? "z-scaled column" : "centred column"),
                        counted(pca.n_components(), pca.whitened() ? "whitened component" : "component"),
                        pca.rotation() == Rotation::varimax ? ", rotated by varimax" : ""),
            "variance", pca.explained_variance());
    }

    void print_meaning(const Model& fitted, const std::vector<std::string>& columns) const override {
        constexpr Index kComponents = 8;
        constexpr Index kColumns = 4;
        const Pca pca = fitted.as<Pca>().value();
        fmt::print("\nThe leading loadings\n");
        for (Index k = 0; k < std::min(pca.n_components(), kComponents) && pca.explained_variance()[k] > 0; ++k) {
            const std::span component = pca.components().row(k);
            std::vector<std::string> entries;
            for (const Index j : leading_entries(component, kColumns)) {
                if (!entries.empty() && std::abs(component[j]) < 1e-3) break;
                entries.push_back(fmt::format("{:+.3g} {}", component[j] * std::sqrt(pca.explained_variance()[k]),
                                              printable(name_or_number(columns, j))));
            }
            fmt::print("{:>9}  {}\n", fmt::format("PC{}", k + 1), fmt::join(entries, "   "));
        }
    }

    std::optional<std::string> doubt(const Model& fitted, const std::vector<std::string>& columns) const override {
        return doubt_about_units(fitted.as<Pca>().value(), columns);
    }

    Samples components(const Model& fitted, const Settings& /*settings*/) const override {
        return fitted.as<Pca>().value().components();
    }

private:
    PcaOptions options_for(const Job& job, const Settings& settings, ProgressBar& bar) const {
        PcaOptions options = with_settings(options_, settings, bar);
        std::tie(options.missing, options.min_cells, options.limits) =
            std::tie(job.missing, job.min_cells, job.needs_limits);
        options.weights = job.table.weights;
        return options;
    }

    PcaOptions options_;
    RecallRequest by_recall_;
    std::optional<Index> batch_size_;
};

}  // namespace

std::shared_ptr<Method> pca_method() { return std::make_shared<PcaMethod>(); }

}  // namespace lowdim::cli
