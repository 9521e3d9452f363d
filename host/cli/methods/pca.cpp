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
    PcaMethod() : Method({"pca", "Principal component analysis", "PC"}) {}

    void add_options(CLI::App& app) override {
        app.option_defaults()->group("PCA");
        CLI::Option* keep =
            add_parsed(app, "-k,--keep", "N|auto|mle", options_.keep,
                       "Components: a count, what stands out of the noise once z-scaled, or Minka's estimate [all]",
                       to_keep, "a whole number, 'auto' or 'mle' (a share of the variance goes in --variance)");
        add_parsed(app, "--variance", "F", options_.keep, "Keep the fewest components that hold more than this share",
                   to_variance, "a number, such as 0.95")
            ->excludes(keep);
        app.add_flag("--scale,--standardize", options_.standardize, "Z-scale the columns, and not only centre them");
        app.add_flag("--whiten", options_.whiten, "Give every score a variance of 1");
        const auto iteration = add_solver(app, options_);
        add_number<Index>(app, "--batch-size", batch_size_, "Fit incrementally, this many rows at a time");
        app.parse_complete_callback(
            [=, this] { refuse_if_exact(iteration, batch_size_ ? PcaSolver::covariance : options_.solver); });
    }

    void prepare(Input& /*input*/, const Group& /*ranks*/) const override {
        check(options_);
        if (!batch_size_) return;
        require(*batch_size_ >= 1, "batch_size", *batch_size_, "at least 1");
        const IncrementalPca checked(Device::cpu(), options_);
    }

    double operations(const Samples& samples, bool /*with_scores*/) const override {
        return fit_operations(samples, batch_size_ ? PcaOptions() : options_);
    }

    Model fit(const Job& job, const Settings& settings, ProgressBar& bar) const override {
        PcaOptions options = with_settings(options_, settings, bar);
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
        return describe_components(pca, {{"standardize", pca.standardized()},
                                         {"whiten", pca.whitened()},
                                         {"noise_variance", pca.noise_variance()}});
    }

    void print(const Model& fitted) const override {
        const Pca pca = fitted.as<Pca>().value();
        print_components(
            pca,
            fmt::format("PCA from {} to {}",
                        counted(pca.columns_after_steps(), pca.standardized() ? "z-scaled column" : "centred column"),
                        counted(pca.n_components(), pca.whitened() ? "whitened component" : "component")),
            "variance", pca.explained_variance());
    }

    void write_components(const Model& fitted, const std::filesystem::path& path,
                          const Settings& /*settings*/) const override {
        write_matrix(path, fitted.as<Pca>().value().components());
    }

private:
    PcaOptions options_;
    std::optional<Index> batch_size_;
};

}  // namespace

std::shared_ptr<Method> pca_method() { return std::make_shared<PcaMethod>(); }

}  // namespace lowdim::cli
