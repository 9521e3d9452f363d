#include "cli/report_output.hpp"
#include "core/wording.hpp"

#include <fmt/ranges.h>

namespace lowdim::cli {

ReportOutput::ReportOutput(const ReportOptions& options, const Input& input, Job& job, const Settings& settings)
    : options_(options), input_(input), job_(job), settings_(settings) {
    Index values = 1;
    for (const Index extent : options.image) values *= extent;
    if (!options.image.empty() && values != job.samples().columns())
        refuse("image", "is {}, which is {} values, but a row has {}", fmt::join(options.image, "x"), values,
               job.samples().columns());
}

report::Subject ReportOutput::subject() const {
    const std::vector<std::filesystem::path>& files = input_.files;
    std::string name = files.empty()          ? "the example"
                       : files.front() == "-" ? "standard input"
                                              : files.front().filename().string();
    if (files.size() > 1) name += fmt::format(" and {} more", files.size() - 1);

    // An array's shape may be that of a few short series, which make no picture.
    const std::vector<Index>& shape = job_.table.row_shape;
    const bool looks_like_image = shape.size() >= 2 && std::min(shape[0], shape[1]) >= 4;
    report::Subject subject{job_.table,
                            name,
                            options_.image.empty() && looks_like_image ? shape : options_.image,
                            job_.warnings,
                            settings_.command_line,
                            settings_.seed,
                            job_.with_gaps};
    for (const std::string& note : job_.table.notes) subject.remarks.push_back(with_flags(note));
    return subject;
}

void ReportOutput::commit() {
    if (!file_ || !options_.path) return;
    file_->commit();
    print_note(settings_, "wrote the report to " + options_.path->string());
}

}  // namespace lowdim::cli
