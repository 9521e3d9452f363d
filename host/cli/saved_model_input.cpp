#include "cli/saved_model_input.hpp"

#include "cli/methods/method.hpp"

namespace lowdim::cli {
namespace {

/// The means of new rows would make a row's scores depend on its batch, so missing values take those of the fit.
std::vector<double> fill_values(const SavedModel& saved, const std::filesystem::path& path, const ReadOptions& read) {
    if (!saved.fill_values().empty() || read.missing != Missing::mean) return saved.fill_values();
    const std::optional<LinearModel> model = saved.model().as<LinearModel>();
    const bool is_centred =
        !saved.model().as<TruncatedSvd>() && (!saved.model().as<ZScale>() || saved.as<ZScale>().centred());
    if (model && !model->mean().empty() && is_centred && !model->steps().any())
        return {model->mean().begin(), model->mean().end()};
    fail<InvalidArgument>("{} holds no means to fill with; give `missing` mean to its fit", path.string());
}

}  // namespace

Job start_for_model(const SavedModel& saved, const std::filesystem::path& path, Input input, const Settings& settings,
                    const std::function<double(const Samples&)>& operations) {
    const Model& model = saved.model();
    ReadOptions& read = input.read;
    if (const auto pca = model.as<Pca>(); !read.missing && pca && pca->takes_gaps()) read.missing = Missing::fit;
    if (read.missing == Missing::fit && pca_for("missing=fit", model).steps().any())
        refuse("missing", "is fit, but the model's steps need whole rows");
    read.expected = {model.columns(), saved.column_names(), fill_values(saved, path, read)};

    Job job = Job::start(settings, input, operations);
    if (job.missing == Missing::fit) job.fill_gaps(saved.as<Pca>().gap_model());
    if (const auto doubt = model.steps().doubt_about(job.device, job.samples())) job.warn({*doubt});
    return job;
}

}  // namespace lowdim::cli
