#include "cli/methods/embedding.hpp"

namespace lowdim::cli {
namespace {

class LleMethod final : public EmbeddingMethod {
public:
    LleMethod() : EmbeddingMethod({"lle", "Locally linear embedding, which unrolls curved data", "LLE"}) {}

    void add_options(CLI::App& app) override {
        app.option_defaults()->group("LLE");
        add_number<Index>(app, "-k,--keep", options_.keep, "Dimensions");
        add_number<Index>(app, "--neighbors,--n-neighbors", options_.n_neighbors,
                          "The neighbours from which each row is rebuilt");
        add_number<double>(app, "--reg", options_.reg, "Regularisation, as a share of each local Gram matrix's trace");
        add_named(app, "--variant", options_.variant, "The relations that neighbours are to keep",
                  {LleVariant::standard, LleVariant::modified, LleVariant::hessian, LleVariant::ltsa});
        add_scale_and_search(app, options_);
        app.add_flag("--allow-disconnected", options_.allow_disconnected,
                     "Only warn if the neighbours form several closed groups");
    }

    void prepare(Input& input, const Group& ranks) const override {
        hold_all_rows(input, ranks);
        check(options_);
    }

    double operations(const Samples& samples, bool /*with_scores*/) const override {
        return fit_operations(samples, options_);
    }

    Model fit(const Job& job, const Settings& settings, ProgressBar& bar) const override {
        return fit_lle(job.device, job.samples(), with_settings(options_, settings, bar));
    }

    Json describe(const Model& fitted) const override {
        const Lle lle = fitted.as<Lle>().value();
        return describe_embedding(lle, {{"variant", name_of(lle.variant())},
                                        {"reg", lle.reg()},
                                        {"reconstruction_error", lle.reconstruction_error()},
                                        {"eigenvalues", lle.eigenvalues()},
                                        {"residual", lle.residual()}});
    }

    void print(const Model& fitted) const override {
        const Lle lle = fitted.as<Lle>().value();
        const std::string variant = fmt::format(" ({})", name_of(lle.variant()));
        print_embedding(lle, "A locally linear embedding" + (lle.variant() == LleVariant::standard ? "" : variant),
                        fmt::format("a reg of {}", lle.reg()), fmt::format("to a residual of {:.1e}", lle.residual()));
        fmt::print("\n{:>9}{:>14}\n", "component", "eigenvalue");
        print_abridged(lle.n_components(),
                       [&](Index k) { return fmt::format("{:>9}{:>14.6g}", k + 1, lle.eigenvalues()[k]); });
        fmt::print("\nReconstruction error: {:.6g}\n", lle.reconstruction_error());
    }

private:
    LleOptions options_;
};

}  // namespace

std::shared_ptr<Method> lle_method() { return std::make_shared<LleMethod>(); }

}  // namespace lowdim::cli
