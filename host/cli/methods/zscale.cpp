#include "cli/methods/method.hpp"

namespace lowdim::cli {
namespace {

class ZScaleMethod final : public Method {
public:
    ZScaleMethod() : Method({"zscale", "Give every column mean 0 and variance 1", nullptr}) {}

    void add_options(CLI::App& app) override {
        app.add_flag("--scale")->description("No effect: this method always z-scales");
    }

    void prepare(Input& /*input*/, const Group& /*ranks*/) const override {}

    double operations(const Samples& /*samples*/, bool /*with_scores*/) const override { return 0; }

    Model fit(const Job& job, const Settings& /*settings*/, ProgressBar& bar) const override {
        return fit_zscale(*job.group, job.device, job.samples(), {bar.callback()});
    }

    Json describe(const Model& fitted) const override {
        const ZScale model = fitted.as<ZScale>().value();
        return {{"mean", model.mean()}, {"scale", model.scale()}};
    }

    void print(const Model& fitted) const override {
        const ZScale model = fitted.as<ZScale>().value();
        fmt::print("Z-scaling of {} columns\n\n{:>9}{:>14}{:>14}\n", model.columns(), "column", "mean", "scale");
        print_abridged(model.columns(), [&](Index j) {
            return fmt::format("{:>9}{:>14.6g}{:>14.6g}", j + 1, model.mean()[j], model.scale()[j]);
        });
    }

    void write_components(const Model& /*fitted*/, const std::filesystem::path& /*path*/,
                          const Settings& /*settings*/) const override {
        throw InvalidArgument("z-scaling has no `components`: `json` gives its means and scales");
    }
};

}  // namespace

std::shared_ptr<Method> zscale_method() { return std::make_shared<ZScaleMethod>(); }

}  // namespace lowdim::cli
