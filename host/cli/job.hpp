#pragma once

#include <functional>

#include "cli/console.hpp"
#include "cli/json.hpp"

namespace lowdim::cli {

struct Seconds {
    double read = 0;
    double fit = 0;
    double transform = 0;
    double write = 0;
};

/// Adds the time that `work` takes to `seconds`, and returns its result.
template <class Work>
auto timed(double& seconds, const Work& work) {
    struct Lap {
        double& total;
        Stopwatch stopwatch{};
        ~Lap() { total += stopwatch.seconds(); }
    };
    const Lap lap{seconds};
    return work();
}

/// What every command that reads data has: the table, the device, its times and its warnings.
struct Job {
    /// What is wrong with the device is said before a long file is read. `operations` is the work's size, for `auto`.
    static Job start(const Settings& settings, const std::function<Table()>& load,
                     const std::function<double(const Samples&)>& operations);

    Samples samples() const { return table.values; }

    void warn(const std::vector<std::string>& messages);

    /// Writes what `map(values, progress)` makes of the table's values.
    template <class Map>
    void write_mapped(const std::filesystem::path& path, const Settings& settings, const Map& map) {
        const auto map_and_write = [&](const auto& values) {
            const auto result = timed(seconds.transform, [&] {
                ProgressBar bar(settings);
                return map(values, bar.callback());
            });
            timed(seconds.write, [&] { write_matrix(path, result); });
        };
        std::visit(map_and_write, table.values);
    }

    void write_scores(const AnyModel& model, const std::filesystem::path& path, const Settings& settings);

    /// The keys that all such commands print.
    Json to_json() const;

    /// "1000 × 20 in float32"
    std::string describe_data() const;

    /// For after the result, where they are seen last.
    void print_warnings() const;

    Table table;
    Device device;
    Seconds seconds;
    std::vector<std::string> warnings{};
};

template <class Options>
Options with_settings(Options options, const Settings& settings, ProgressBar& bar) {
    options.seed = settings.seed;
    options.progress = bar.callback();
    return options;
}

Table read_with_progress(const std::vector<std::filesystem::path>& files, ReadOptions options,
                         const Settings& settings);

}  // namespace lowdim::cli
