#include <array>

#include "cli/methods/method.hpp"

namespace lowdim::cli {
namespace {

class ProjectionMethod final : public Method {
public:
    ProjectionMethod(ProjectionKind kind, const Names& own) : Method(own), kind_(kind) {}

    void add_options(CLI::App& app) override {
        app.option_defaults()->group("Projection");
        add_number<Index>(app, "-k,--keep", options_.keep, "Dimensions [as many as --eps needs]");
        add_number<double>(app, "--eps", options_.eps, "The share by which a squared distance may change");
        if (kind_ == ProjectionKind::sparse) {
            add_number<double>(app, "--density", options_.density,
                               "The share of the entries that are not 0 [1/√columns, or more if the data needs it]");
        }
        app.add_flag("--scale,--standardize", options_.standardize, "Z-scale the columns first");
    }

    void prepare(Input& /*input*/, const Group& ranks) const override {
        check_alone(ranks);
        check(options_);
    }

    double operations(const Samples& samples, bool with_scores) const override {
        return with_scores ? fit_transform_operations(samples, options_, kind_) : 0;
    }

    Model fit(const Job& job, const Settings& settings, ProgressBar& bar) const override {
        constexpr std::array kFits{fit_gaussian, fit_sparse, fit_hadamard};
        return kFits.at(static_cast<std::size_t>(kind_))(job.device, job.samples(),
                                                         with_settings(options_, settings, bar));
    }

    std::optional<Distortion> distortion(const Model& fitted, Job& job) const override try {
        const RandomProjection model = fitted.as<RandomProjection>().value();
        return model.distortion(job.device, job.samples(), {.seed = model.seed()});
    } catch (const Error& error) {  // the model is sound all the same
        job.warn({fmt::format("the distortion could not be measured: {}", error.what())});
        return Distortion();
    }

    Json describe(const Model& fitted) const override {
        const RandomProjection model = fitted.as<RandomProjection>().value();
        Json result{{"rows", model.rows()},
                    {"seed", model.seed()},
                    {"eps", model.eps()},
                    {"standardize", model.standardized()}};
        if (model.kind() == ProjectionKind::sparse) result["density"] = model.density();
        return result;
    }

    void print(const Model& fitted) const override {
        const RandomProjection model = fitted.as<RandomProjection>().value();
        const bool sparse = model.kind() == ProjectionKind::sparse;
        fmt::print("A {} random projection from {}{} columns to {}, with seed {}{}\n", title_of(model.kind()),
                   model.columns_after_steps(), model.standardized() ? " z-scaled" : "", model.n_components(),
                   model.seed(), sparse ? fmt::format(" and density {:.3g}", model.density()) : "");
    }

    Samples components(const Model& fitted, const Settings& settings) const override {
        const auto matrix = std::make_shared<const Matrix<double>>(
            fitted.as<RandomProjection>().value().components(open_device(settings, 0)));
        return Samples(*matrix).held_by(matrix);
    }

private:
    ProjectionKind kind_;
    ProjectionOptions options_;
};

}  // namespace

std::shared_ptr<Method> projection_method(ProjectionKind kind) {
    constexpr std::array<Method::Names, 3> kNames{{
        {"gaussian", "Gaussian random projection", "RP"},
        {"sparse", "Sparse random projection: far faster, and as good on dense data", "RP"},
        {"hadamard", "Hadamard random projection: far faster, and as good on any data", "RP"},
    }};
    return std::make_shared<ProjectionMethod>(kind, kNames.at(static_cast<std::size_t>(kind)));
}

Json to_json(const Distortion& distortion) {
    const auto measured = [&](double value) { return distortion.pairs > 0 ? Json(value) : Json(); };
    return {{"pairs", distortion.pairs},
            {"median", measured(distortion.median)},
            {"worst", measured(distortion.worst)},
            {"within_eps", measured(distortion.within_eps)}};
}

void print_distortion(const Distortion& distortion, const Model& model) {
    if (distortion.pairs == 0)
        return fmt::print("\nNo pair of different rows was measured, so the distortion is unknown.\n");
    fmt::print("\nDistortion of squared distances, over {} of rows\n", counted(distortion.pairs, "pair"));
    fmt::print("  median {:>8.2f}%\n  worst  {:>8.2f}%\n", 100 * distortion.median, 100 * distortion.worst);
    fmt::print("  {:.2f}% of the pairs are within the --eps of {}\n", 100 * distortion.within_eps,
               model.as<RandomProjection>().value().eps());
}

}  // namespace lowdim::cli
