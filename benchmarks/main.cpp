#include <fmt/format.h>

#include <fstream>

#include "options.hpp"
#include "output.hpp"

namespace bench {
namespace {

/// What a workload is run on: the suite's shape, or each of a sweep's.
std::vector<DataSpec> specs_for(const Entry& entry, const Options& options) {
    const Shape& usual = entry.shapes[static_cast<int>(options.suite)];
    const bool own_columns = options.columns.empty() || entry.source == Source::roll;
    std::vector<DataSpec> specs;
    for (const Index columns : own_columns ? std::vector{usual.columns} : options.columns) {
        for (const Index rows : options.rows.empty() ? std::vector{usual.rows} : options.rows) {
            specs.push_back({entry.source, rows, columns, options.read.dtype.value_or(entry.dtype())});
        }
    }
    return specs;
}

/// Holds one data set at a time: the user's, or else the last that was asked for.
class CurrentData {
public:
    explicit CurrentData(const Options& options) {
        if (!options.files.empty()) data_ = read_data(options.files, options.read);
    }

    const Data& get(const DataSpec& spec) {
        if (data_.from_user || spec == spec_) return data_;
        data_ = {};
        data_ = make_data(spec_.emplace(spec));
        return data_;
    }

    void save(const std::filesystem::path& path) const { write_matrix(path, data_.values); }

private:
    std::optional<DataSpec> spec_;
    Data data_;
};

/// A file is run once by each workload that differs from those before it in more than its data.
bool repeats_another(const Entry& entry, std::span<const Result> results) {
    return std::ranges::any_of(results, [&](const Result& result) { return result.entry->make == entry.make; });
}

std::string formatted(const Options& options, const std::filesystem::path& extension, const Machine& machine,
                      std::span<const Result> results) {
    if (extension == ".md") return to_markdown(results);
    return (extension == ".json" ? to_json : to_csv)(machine, options.repeats, results);
}

/// The files are written after every result, so that a run that is cut short leaves what it has.
void write_files(const Options& options, const Machine& machine, std::span<const Result> results) {
    for (const std::filesystem::path& path : options.outputs) {
        if (!(std::ofstream(path) << formatted(options, path.extension(), machine, results) << std::flush))
            throw IoError("cannot write " + path.string());
    }
}

/// Names each result that is not right, and returns the exit status.
int report_failures(std::span<const Result> results) {
    std::fflush(stdout);
    for (const Result& result : results) {
        if (!result.right())
            fmt::print(stderr, "error: {}: {}\n", result.entry->name,
                       result.failure.empty() ? "the result is wrong" : result.failure);
    }
    return std::ranges::all_of(results, &Result::right) ? 0 : 1;
}

/// Returns the exit status.
int run(const Options& options) {
    if (options.save_input) check_matrix_path(*options.save_input);
    CurrentData current(options);
    const Machine machine = Machine::open(options.device, options.threads,
                                          options.suite == Suite::small ? std::optional<Index>(64) : std::nullopt);
    for (const std::string& warning : machine.cpu.device.info().warnings) fmt::print(stderr, "warning: {}\n", warning);

    const bool as_table = !options.json && !options.csv;
    if (as_table) print_heading(machine, options.repeats);
    std::vector<Result> results;
    for (const Entry* entry : options.entries) {
        if (!options.files.empty() && repeats_another(*entry, results)) continue;
        for (const DataSpec& spec : specs_for(*entry, options)) {
            const Data& data = current.get(spec);
            const Index usual = entry->count_for(options.suite, data);
            results.push_back(
                measure(*entry, data, usual > 0 ? options.count.value_or(usual) : 0, machine, options.repeats));
            if (as_table) print_row(results.back(), machine, options.stages);
            write_files(options, machine, results);
        }
    }
    if (!as_table) fmt::print("{}", formatted(options, options.json ? ".json" : ".csv", machine, results));
    if (options.save_input) current.save(*options.save_input);
    return report_failures(results);
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) try {
    const std::variant parsed = bench::parse_options(count, arguments);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    return bench::run(std::get<bench::Options>(parsed));
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
}
