#pragma once

#include "cli/job.hpp"

namespace lowdim::cli {

/// `Job::start` for rows that a saved model is to take: with its columns, and with missing values as its fit had them.
Job start_for_model(const SavedModel& saved, const std::filesystem::path& path, Input input, const Settings& settings,
                    const std::function<double(const Samples&)>& operations);

}  // namespace lowdim::cli
