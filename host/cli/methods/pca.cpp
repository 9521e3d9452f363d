#include <numeric>

#include "cli/methods/method.hpp"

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
        std::vector<std::pair<std::string, PcaSolver>> solvers;
        for (const auto solver : {PcaSolver::automatic, PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized}) {
            solvers.emplace_back(name_of(solver), solver);
        }
        add_choice(app, "--solver", options_.solver, "auto picks by shape and cost [auto]", solvers);
        const CLI::Option* tolerance = add_number<double>(
            app, "--tolerance", options_.tolerance, "randomized: the residual to reach [1e-4 for f32, 1e-6 for f64]");
        const CLI::Option* sweeps =
            add_number<Index>(app, "--max-sweeps", options_.max_sweeps, "randomized: the most passes over the data");
        add_number<Index>(app, "--batch-size", batch_size_, "Fit incrementally, this many rows at a time");
        app.parse_complete_callback([=, this] {
            const PcaSolver solver = options_.solver;
            if (!batch_size_ && (solver == PcaSolver::automatic || solver == PcaSolver::randomized)) return;
            refuse_if_given({tolerance, sweeps}, "has no effect on an exact fit");
        });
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
        for_each_block(job.samples(), *batch_size_, [&](const Samples& batch, Index first) {
            progress({"moments", first, job.rows});
            accumulator.partial_fit(batch);
        });
        return accumulator.fit();
    }

    Json describe(const Model& fitted) const override {
        const Pca pca = fitted.as<Pca>().value();
        Json result{{"rows", pca.rows()},
                    {"solver", name_of(pca.solver())},
                    {"standardize", pca.standardized()},
                    {"whiten", pca.whitened()},
                    {"noise_variance", pca.noise_variance()}};
        if (const auto convergence = pca.convergence()) {
            result["residual"] = convergence->residual;
            result["sweeps"] = convergence->sweeps;
        }
        result["explained_variance"] = pca.explained_variance();
        result["explained_variance_ratio"] = pca.explained_variance_ratio();
        result["singular_values"] = pca.singular_values();
        return result;
    }

    void print(const Model& fitted) const override {
        const Pca pca = fitted.as<Pca>().value();
        const std::span ratios = pca.explained_variance_ratio();
        std::vector<double> cumulative(ratios.size());
        std::partial_sum(ratios.begin(), ratios.end(), cumulative.begin());
        fmt::print("PCA from {} to {}, with {:.2f}% of the variance\n",
                   counted(pca.columns(), pca.standardized() ? "z-scaled column" : "centred column"),
                   counted(pca.n_components(), pca.whitened() ? "whitened component" : "component"),
                   100 * cumulative.back());
        fmt::print("fitted on {} rows by the {} solver", pca.rows(), name_of(pca.solver()));
        if (const auto convergence = pca.convergence()) {
            fmt::print(", to a residual of {:.1e} in {} sweeps", convergence->residual, convergence->sweeps);
        }
        fmt::print("\n\n{:>9}{:>14}{:>10}{:>12}\n", "component", "variance", "share", "cumulative");
        print_abridged(pca.n_components(), [&](Index k) {
            return fmt::format("{:>9}{:>14.6g}{:>9.2f}%{:>11.2f}%", k + 1, pca.explained_variance()[k], 100 * ratios[k],
                               100 * cumulative[k]);
        });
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
