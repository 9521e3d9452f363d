#include "cli/methods/embedding.hpp"

namespace lowdim::cli {
namespace {

class UmapMethod final : public EmbeddingMethod {
public:
    UmapMethod() : EmbeddingMethod({"umap", "UMAP, which draws a picture that keeps neighbours together", "UMAP"}) {}

    void add_options(CLI::App& app) override {
        app.option_defaults()->group("UMAP");
        add_number<Index>(app, "-k,--keep", options_.keep, "Dimensions");
        add_number<Index>(app, "--neighbors,--n-neighbors", options_.n_neighbors,
                          "Counting the row itself; more keep more of the large structure");
        add_named(app, "--metric", options_.metric, "The distance between rows", {Metric::euclidean, Metric::cosine});
        add_number<double>(app, "--min-dist", options_.min_dist, "How close neighbours come");
        add_number<double>(app, "--spread", options_.spread, "The distance over which their likeness fades");
        add_number<Index>(app, "--epochs,--n-epochs", options_.n_epochs,
                          "Of the layout [1200, falling to 200 for many rows]");
        add_number<double>(app, "--learning-rate", options_.learning_rate, "In the first epoch");
        add_number<double>(app, "--repulsion-strength", options_.repulsion_strength, "Of rows that are no neighbours");
        add_number<Index>(app, "--negative-sample-rate", options_.negative_sample_rate,
                          "The rows that push a row away, for each that pulls it");
        add_named(app, "--init", options_.init, "The first positions", {UmapInit::spectral, UmapInit::random});
        add_scale_and_search(app, options_);
    }

    void prepare(Input& input, const Group& ranks) const override {
        hold_all_rows(input, ranks);
        check(options_);
    }

    double operations(const Samples& samples, bool /*with_scores*/) const override {
        return fit_operations(samples, options_);
    }

    Model fit(const Job& job, const Settings& settings, ProgressBar& bar) const override {
        return fit_umap(job.device, job.samples(), with_settings(options_, settings, bar));
    }

    Json describe(const Model& fitted) const override {
        const Umap umap = fitted.as<Umap>().value();
        const UmapOptions& options = umap.options();
        return describe_embedding(umap, {{"metric", name_of(options.metric)},
                                         {"min_dist", options.min_dist},
                                         {"spread", options.spread},
                                         {"n_epochs", options.n_epochs.value()},
                                         {"seed", options.seed},
                                         {"pieces", umap.pieces()}});
    }

    void print(const Model& fitted) const override {
        const Umap umap = fitted.as<Umap>().value();
        print_embedding(umap, "UMAP", fmt::format("the {} distance", name_of(umap.metric())),
                        "in " + counted(umap.options().n_epochs.value(), "epoch"));
        if (umap.pieces() > 1)
            fmt::print("The neighbours form {} separate pieces, between which distances mean little.\n", umap.pieces());
    }

private:
    UmapOptions options_;
};

}  // namespace

std::shared_ptr<Method> umap_method() { return std::make_shared<UmapMethod>(); }

}  // namespace lowdim::cli
