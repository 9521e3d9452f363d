#pragma once

#include <deque>

#include "cli/job.hpp"

namespace lowdim::cli {

/// Files that have a row for each of a job's. None appears before `commit`.
class RowOutputs {
public:
    RowOutputs(Job& job, const Settings& settings) : job_(job), settings_(settings) {}

    /// Writes what `map(block, first_row, progress)` makes of each block of the job's rows. With no names, a CSV file
    /// has a header only if it carries other columns.
    template <class Map>
    void write(const std::filesystem::path& path, Index columns, Dtype dtype, std::vector<std::string> names,
               const Map& map) {
        MatrixWriter& writer = open(path, columns, dtype, std::move(names));
        ProgressBar bar(settings_);
        const ProgressCallback show = bar.callback();
        for_each_block(job_.samples(), block_rows(columns), [&](const auto& block, Index first) {
            const auto show_overall = [&](const Progress& progress) {
                return show({"scores", first + block.rows * progress.done / std::max<Index>(progress.total, 1),
                             job_.samples().rows()});
            };
            const auto result = timed(job_.seconds.transform, [&] {
                try {
                    return map(block, first, show_overall);
                } catch (const RowError& error) {
                    throw RowError(job_.input_number(first + error.row) - 1, error.problem);
                }
            });
            timed(job_.seconds.write, [&] { writer.append(result.view()); });
        });
        timed(job_.seconds.write, [&] { writer.finish().flush(); });
    }

    void write_scores(const AnyModel& model, const std::vector<std::string>& column_names,
                      const std::filesystem::path& path);

    void commit();

private:
    MatrixWriter& open(const std::filesystem::path& path, Index columns, Dtype dtype, std::vector<std::string> names);
    void write_row_numbers(const std::filesystem::path& path);
    Index block_rows(Index output_columns) const;

    Job& job_;
    const Settings& settings_;
    std::deque<MatrixWriter> writers_;
    std::vector<std::string> notes_;
};

/// "PC1", "PC2" and so on. Z-scaling keeps the names of the model's columns.
std::vector<std::string> score_names(const AnyModel& model, const std::vector<std::string>& column_names);

}  // namespace lowdim::cli
