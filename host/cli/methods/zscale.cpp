#include "cli/methods/method.hpp"

namespace lowdim::cli {
namespace {

class ZScaleMethod final : public Method {
public:
    ZScaleMethod() : Method({"zscale", "Give every column mean 0 and variance 1", nullptr, true}) {}

    void add_options(CLI::App& app) override {
        app.add_flag("--scale")->description("No effect: this method always z-scales");
        app.add_flag("--no-center", leaves_zeros_,
                     "Only divide by the deviations, so that sparse rows stay sparse in .mtx or .h5ad");
    }

    void prepare(Input& /*input*/, const Group& /*ranks*/) const override {}

    double operations(const Samples& /*samples*/, bool /*with_scores*/) const override { return 0; }

    Model fit(const Job& job, const Settings& /*settings*/, ProgressBar& bar) const override {
        return fit_zscale(*job.group, job.device, job.samples(), {bar.callback(), !leaves_zeros_, job.table.weights});
    }

    Json describe(const Model& fitted) const override {
        const ZScale model = fitted.as<ZScale>().value();
        return {{"center", model.centred()}, {"mean", model.mean()}, {"scale", model.scale()}};
    }

    void print(const Model& fitted) const override {
        const ZScale model = fitted.as<ZScale>().value();
        fmt::print("Z-scaling of {} columns{}\n\n{:>9}{:>14}{:>14}\n", model.columns_after_steps(),
                   model.centred() ? "" : ", with no centring", "column", "mean", "scale");
        print_abridged(model.columns_after_steps(), [&](Index j) {
            return fmt::format("{:>9}{:>14.6g}{:>14.6g}", j + 1, model.mean()[j], model.scale()[j]);
        });
    }

    Samples components(const Model& /*fitted*/, const Settings& /*settings*/) const override {
        throw InvalidArgument("z-scaling has no `components`: `json` gives its means and scales");
    }

private:
    bool leaves_zeros_ = false;
};

}  // namespace

std::shared_ptr<Method> zscale_method() { return std::make_shared<ZScaleMethod>(); }

}  // namespace lowdim::cli
