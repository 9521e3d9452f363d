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

/// Opens what --device names, for a job of this size, and says what `auto` chose.
Device open_device(const Settings& settings, double operations);

/// What every command that reads data has: the table, the device, its times and its warnings.
struct Job {
    /// What is wrong with the device is said before a long file is read. `operations` is the work's size, for `auto`.
    /// `load` makes the table, and by default reads the input.
    static Job start(const Settings& settings, const Input& input,
                     const std::function<double(const Samples&)>& operations, const std::function<Table()>& load = {});

    const Samples& samples() const { return table.samples(); }

    /// Fits the input's steps, and puts the table's rows through them.
    void take_steps(const Input& input, const Settings& settings);

    /// Runs a fit, whose error about too few cells is to name rows and columns as the input does.
    auto fit(const auto& work) try { return timed(seconds.fit, work); } catch (const TooFewCells& error) {
        throw DataError(describe(error));
    }
    std::string describe(const TooFewCells& error) const;

    /// Runs work on all the rows, whose error about one of them is to number it as the input does.
    auto numbering_rows(const auto& work) const try { return work(); } catch (const RowError& error) {
        throw error.at(input_number(error.row.value_or(0)) - 1);
    }

    /// Puts the expected values in place of the table's gaps, for all that follows.
    void fill_gaps(const GapModel& model);

    void warn(const std::vector<std::string>& messages);

    /// Keeps a fit's warnings. Those about its screening get the columns' names, and the rows' numbers in the input.
    /// Every rank calls it.
    void warn(std::vector<std::string> messages, const Screening& screened);

    /// After the work. It warns of a given budget that was exceeded, as a model's own matrices can make it, and adds
    /// what other ranks have to say. Every rank calls it.
    void account(const Input& input);

    /// The number in the input, from 1, of one of this rank's rows.
    Index input_number(Index row) const;

    /// Each list of the screening, with columns by name, or else numbered from 1.
    Json screening_json() const;

    /// The keys that all such commands print, with those lists that are not empty.
    Json to_json() const;

    /// "1000 × 20 in float32"
    std::string describe_data() const;

    /// Prints the warnings. It is called after the result, where they are seen last.
    void print_warnings() const;

    Table table;
    Device device;
    Seconds seconds;
    std::size_t memory;         ///< the budget
    std::size_t peak_at_start;  ///< of resident memory
    Group* group;
    Index rows;            ///< of all the ranks
    Index rows_before;     ///< of the lower ranks
    Index nonzeros = 0;    ///< of all the ranks
    Index bytes_sent = 0;  ///< by the rank that sent most
    std::vector<std::string> warnings{};
    Steps steps{};                           ///< that the table has been through
    std::vector<std::string> input_names{};  ///< of the columns before them
    Screening screening{};                   ///< with its rows as the input numbers them, from 1
    Missing missing = Missing::error;        ///< as a fit takes it
    std::optional<Index> min_cells{};
    std::optional<Samples> with_gaps{};  ///< the rows as they were before `fill_gaps`
    bool needs_limits = false;           ///< whether a PCA's outliers may be asked for
};

template <class Options>
Options with_settings(Options options, const Settings& settings, ProgressBar& bar) {
    options.seed = settings.seed;
    options.progress = bar.callback();
    return options;
}

}  // namespace lowdim::cli
