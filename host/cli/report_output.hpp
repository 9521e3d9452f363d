#pragma once

#include "cli/job.hpp"
#include "report/report.hpp"

namespace lowdim::cli {

/// The page that `--report` asks for, if it does. It does not appear before `commit`.
class ReportOutput {
public:
    /// Refuses an `--image` that does not fit the rows, so make it before the work.
    ReportOutput(const ReportOptions& options, const Input& input, Job& job, const Settings& settings);

    /// `result` is what `report::page_for` takes.
    void write(const auto&... result) {
        if (!options_.path) return;
        timed(job_.seconds.write, [&] {
            file_.emplace(*options_.path).write(report::page_for(job_.device, subject(), result...));
            file_->flush();
        });
    }

    void commit();

private:
    report::Subject subject() const;

    const ReportOptions& options_;
    const Input& input_;
    Job& job_;
    const Settings& settings_;
    std::optional<OutputFile> file_;
};

}  // namespace lowdim::cli
