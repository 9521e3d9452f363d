#include "cli/job.hpp"

#include <cstdio>

#include "cli/device_choice.hpp"

namespace lowdim::cli {

Job Job::start(const Settings& settings, const std::function<Table()>& load,
               const std::function<double(const Samples&)>& operations) {
    std::optional<Device> device;
    if (settings.device != "auto") device = open_device(settings, 0);
    Seconds seconds;
    Table table = timed(seconds.read, load);
    if (!device) device = open_device(settings, operations(table.values));

    Job job{std::move(table), *device, seconds};
    job.warn(job.device.info().warnings);
    job.warn(job.table.warnings);
    return job;
}

void Job::warn(const std::vector<std::string>& messages) {
    for (const std::string& message : messages) warnings.push_back(with_flags(message));
}

void Job::write_scores(const AnyModel& model, const std::filesystem::path& path, const Settings& settings) {
    write_mapped(path, settings, [&](const auto& values, const ProgressCallback& progress) {
        return std::visit([&](const auto& typed) { return typed.transform(device, values, progress); }, model);
    });
}

Json Job::to_json() const {
    return {
        {"rows", samples().rows()},
        {"columns", samples().columns()},
        {"dtype", samples().dtype() == Dtype::f32 ? "f32" : "f64"},
        {"device", device.info().id},
        {"warnings", warnings},
        {"seconds",
         {{"read", seconds.read}, {"fit", seconds.fit}, {"transform", seconds.transform}, {"write", seconds.write}}}};
}

std::string Job::describe_data() const {
    return fmt::format("{} × {} in float{}", samples().rows(), samples().columns(),
                       samples().dtype() == Dtype::f32 ? 32 : 64);
}

void Job::print_warnings() const {
    std::fflush(stdout);
    for (const std::string& warning : warnings) print_warning(warning);
}

Table read_with_progress(const std::vector<std::filesystem::path>& files, ReadOptions options,
                         const Settings& settings) {
    ProgressBar bar(settings);
    options.progress = bar.callback();
    return read_table(files, options);
}

}  // namespace lowdim::cli
