#pragma once

#include <deque>

#include "cli/job.hpp"

namespace lowdim::cli {

/// Samples on the host, in this precision.
AnyMatrix copy_of(const Samples& samples, Dtype dtype);

/// Files that have a row for each of a job's. None appears before `commit`.
class RowOutputs {
public:
    RowOutputs(Job& job, const Settings& settings) : job_(job), settings_(settings) {}

    /// Writes what `map(block, first_row, progress)` makes of each block of the job's rows. With no names, a CSV file
    /// has a header only if it carries other columns.
    using Map = std::function<AnyMatrix(const Samples& block, Index first_row, const ProgressCallback& progress)>;
    void write(const std::filesystem::path& path, Index columns, Dtype dtype, std::vector<std::string> names,
               const Map& map, WriteOptions options = {});

    /// Columns of text, whose cells `map` sets for each block. A format that takes no text as it comes goes without.
    struct Remarks {
        std::vector<std::string> names;
        std::deque<std::vector<std::string>> cells{};
    };
    void write_with_remarks(const std::filesystem::path& path, std::vector<std::string> names, const Map& map,
                            Remarks& remarks);

    void write_scores(const Model& model, const std::vector<std::string>& column_names,
                      const std::filesystem::path& path, const ScoreStyle& style);

    /// Says this at `commit`.
    void note(std::string message) { notes_.push_back(std::move(message)); }
    void commit();

private:
    void write_blocks(const std::filesystem::path& path, Index columns, Dtype dtype, const WriteOptions& options,
                      const Map& map);
    void write_sparse(const ZScale& model, std::vector<std::string> names, const std::filesystem::path& path);
    /// Notes a file that is about to be written, and adds the job's tags and group to its options.
    WriteOptions announce(const std::filesystem::path& path, Index columns, WriteOptions options);
    void write_row_numbers(const std::filesystem::path& path);
    Index block_rows(Index output_columns) const;

    Job& job_;
    const Settings& settings_;
    std::deque<MatrixWriter> writers_;
    std::vector<std::string> notes_;
};

}  // namespace lowdim::cli
