#include "cli/methods/method.hpp"

namespace lowdim::cli {
namespace {

class LleMethod final : public Method {
public:
    LleMethod() : Method({"lle", "Locally linear embedding, which unrolls curved data", "LLE"}) {}

    void add_options(CLI::App& app) override {
        app.option_defaults()->group("LLE");
        add_number<Index>(app, "-k,--keep", options_.keep, "Dimensions");
        add_number<Index>(app, "--neighbors,--n-neighbors", options_.n_neighbors,
                          "The neighbours from which each row is rebuilt");
        add_number<double>(app, "--reg", options_.reg, "Regularisation, as a share of each local Gram matrix's trace");
        app.add_flag("--scale,--standardize", options_.standardize, "Z-scale the columns first");
        app.add_flag("--allow-disconnected", options_.allow_disconnected,
                     "Only warn if the neighbours form several closed groups");
    }

    void prepare(Input& input, const Group& ranks) const override {
        check_alone(ranks);
        check(options_);
        if (input.memory) throw InvalidArgument("LLE needs all the rows at once, so it takes no `memory`");
        input.read.memory = SIZE_MAX;
    }

    double operations(const Samples& samples, bool /*with_scores*/) const override {
        return fit_operations(samples, options_);
    }

    Model fit(const Job& job, const Settings& settings, ProgressBar& bar) const override {
        return fit_lle(job.device, job.samples(), with_settings(options_, settings, bar));
    }

    bool holds_scores() const override { return true; }
    Samples training_scores(const Model& fitted) const override { return fitted.as<Lle>().value().embedding(); }

    Json describe(const Model& fitted) const override {
        const Lle lle = fitted.as<Lle>().value();
        return {{"rows", lle.rows()},
                {"distinct_rows", lle.distinct_rows()},
                {"n_neighbors", lle.n_neighbors()},
                {"reg", lle.reg()},
                {"standardize", lle.standardized()},
                {"reconstruction_error", lle.reconstruction_error()},
                {"eigenvalues", lle.eigenvalues()},
                {"residual", lle.residual()}};
    }

    void print(const Model& fitted) const override {
        const Lle lle = fitted.as<Lle>().value();
        fmt::print("A locally linear embedding from {} to {}, with {} and a reg of {}\n",
                   counted(lle.columns_after_steps(), lle.standardized() ? "z-scaled column" : "column"),
                   lle.n_components(), counted(lle.n_neighbors(), "neighbour"), lle.reg());
        fmt::print("fitted on {} rows{}, to a residual of {:.1e}\n", lle.rows(),
                   lle.distinct_rows() < lle.rows() ? fmt::format(" ({} distinct)", lle.distinct_rows()) : "",
                   lle.residual());
        fmt::print("\n{:>9}{:>14}\n", "component", "eigenvalue");
        print_abridged(lle.n_components(),
                       [&](Index k) { return fmt::format("{:>9}{:>14.6g}", k + 1, lle.eigenvalues()[k]); });
        fmt::print("\nReconstruction error: {:.6g}\n", lle.reconstruction_error());
    }

    Samples components(const Model& fitted, const Settings& /*settings*/) const override {
        return fitted.as<Lle>().value().embedding();
    }

private:
    LleOptions options_;
};

}  // namespace

std::shared_ptr<Method> lle_method() { return std::make_shared<LleMethod>(); }

}  // namespace lowdim::cli
