#include "cli/methods/components.hpp"

namespace lowdim::cli {
namespace {

class SvdMethod final : public Method {
public:
    SvdMethod() : Method({"svd", "Truncated SVD, which does not centre: latent semantic analysis", "SV"}) {}

    void add_options(CLI::App& app) override {
        app.option_defaults()->group("SVD");
        CLI::Option* keep = add_number<Index>(app, "-k,--keep", options_.keep, "Components");
        by_recall_.add_to(app)->excludes(keep);
        const auto iteration = add_solver(app, options_);
        app.parse_complete_callback([=, this] { refuse_if_exact(iteration, options_.solver); });
    }

    void prepare(Input& /*input*/, const Group& ranks) const override {
        check(options_);
        by_recall_.prepare(ranks);
    }

    std::optional<SizeChoice> choose_size(const Job& job, const Settings& settings, ProgressBar& bar) override {
        const auto choice = by_recall_.choose(job, with_settings(options_, settings, bar));
        if (choice) options_.keep = choice->chosen.components;
        return choice;
    }

    double operations(const Samples& samples, bool /*with_scores*/) const override {
        return by_recall_.recall ? fit_operations(samples, PcaOptions()) + score_operations(samples)
                                 : fit_operations(samples, options_);
    }

    Model fit(const Job& job, const Settings& settings, ProgressBar& bar) const override {
        return fit_svd(*job.group, job.device, job.samples(), with_settings(options_, settings, bar));
    }

    Json describe(const Model& fitted) const override { return describe_components(fitted.as<TruncatedSvd>().value()); }

    void print(const Model& fitted) const override {
        const TruncatedSvd svd = fitted.as<TruncatedSvd>().value();
        print_components(svd,
                         fmt::format("Truncated SVD from {} to {}", counted(svd.columns_after_steps(), "column"),
                                     counted(svd.n_components(), "component")),
                         "singular value", svd.singular_values());
    }

    Samples components(const Model& fitted, const Settings& /*settings*/) const override {
        return fitted.as<TruncatedSvd>().value().components();
    }

private:
    SvdOptions options_;
    RecallRequest by_recall_;
};

}  // namespace

std::shared_ptr<Method> svd_method() { return std::make_shared<SvdMethod>(); }

}  // namespace lowdim::cli
