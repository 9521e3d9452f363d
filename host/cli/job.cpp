#include "cli/job.hpp"

#include <sys/resource.h>

#include <cmath>
#include <cstdio>
#include <iterator>
#include <sstream>

#include "core/wording.hpp"

namespace lowdim::cli {
namespace {

std::size_t peak_bytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
}

/// OpenBLAS waits for ever for a buffer that it cannot map, so a limit that leaves no room is refused here.
std::size_t memory_budget(const Settings& settings, const Input& input) {
    const std::size_t free = free_host_memory({settings.threads});
    if (free == 0) {
        throw OutOfMemory(
            "no memory is free. Under ulimit -d or -v, allow 270 MB for each thread, most of which OpenBLAS maps and "
            "never uses: raise the limit, or lower OMP_NUM_THREADS");
    }
    return input.memory.value_or(free / settings.local_ranks);
}

/// A choice of columns leaves a few sweeps, of the file and of a small part of it. Holding either gains little.
ReadOptions reading(const Input& input, const Settings& settings, std::size_t memory, ProgressBar& bar) {
    constexpr std::size_t kWorthHolding = std::size_t{256} << 20;
    ReadOptions options = input.read;
    options.memory = options.memory.value_or(input.steps.top_variable ? std::min(memory, kWorthHolding) : memory);
    options.threads = settings.threads;
    options.group = settings.group;
    options.progress = bar.callback();
    return options;
}

/// Lists in this form can be joined by appending.
std::string as_words(const std::vector<Index>& numbers) { return fmt::format("{} ", fmt::join(numbers, " ")); }

std::vector<Index> from_words(const std::string& words) {
    std::istringstream text(words);
    return {std::istream_iterator<Index>(text), {}};
}

/// The numbers in the input of these rows, which rank 0 has. They count from 1, and include the rows that were dropped.
std::vector<Index> input_numbers(const Table& table, Group* group, Index before, std::vector<Index> rows) {
    if (!table.tags.rows_dropped) {
        for (Index& row : rows) ++row;
        return rows;
    }
    rows = from_words(group->broadcast(as_words(rows)));
    const Index own = table.samples().rows();
    const RowTags::Reader next = table.tags.open();
    std::vector<Index> numbers;
    for (Index row = before; row < before + own && !rows.empty(); ++row) {
        const Index number = next().input_row;
        if (std::ranges::binary_search(rows, row)) numbers.push_back(number);
    }

    return from_words(
        group->reduce(as_words(numbers), [](std::string& lower, std::string_view higher) { lower += higher; }));
}

RowTag tag_of(const Table& table, Index row) {
    const RowTags::Reader next = table.tags.open();
    for (Index i = 0; i < row; ++i) next();
    return next();
}

/// On rank 0, what each other rank has to say of itself, unless rank 0 says the same.
std::vector<std::string> said_by_other_ranks(Group& group, const std::vector<std::string>& own) {
    const auto append = [](std::string& lower, std::string_view higher) { lower.append(",").append(higher); };
    const std::string all = group.reduce(Json(own).dump(-1, ' ', false, Json::error_handler_t::replace), append);
    const std::vector<std::vector<std::string>> lists = Json::parse("[" + all + "]");
    std::vector<std::string> said;
    for (std::size_t rank = 1; rank < lists.size(); ++rank) {
        for (const std::string& message : lists[rank]) {
            if (std::ranges::count(own, message) == 0) said.push_back(fmt::format("rank {}: {}", rank, message));
        }
    }
    return said;
}

}  // namespace

Device open_device(const Settings& settings, double operations) {
    const auto [device, reason] = choose_device({.name = settings.device,
                                                 .operations = settings.first_gpu ? HUGE_VAL : operations,
                                                 .cpu = {settings.threads},
                                                 .first_gpu = settings.first_gpu.value_or(0)});
    if (settings.device != "auto") return device;
    const DeviceInfo& info = device.info();
    print_note(settings, fmt::format("using {}{}{}", info.id == "cpu" ? "the CPU" : info.id + ", " + info.name,
                                     reason.empty() ? "" : ": ", reason));
    return device;
}

Job Job::start(const Settings& settings, const Input& input, const std::function<double(const Samples&)>& operations,
               const std::function<Table()>& load) {
    check(input.steps);
    if (input.steps.any() && input.read.missing == Missing::fit)
        throw InvalidArgument(
            "the steps need whole rows, so `missing=fit` and `filled` need a run of their own before them");
    if ((input.steps.top_variable || input.steps.tfidf) && input.read.weights)
        refuse("weights", "is given, but `top_variable` and `tfidf` count every row alike");
    std::optional<Device> device;
    if (settings.device != "auto") device = open_device(settings, 0);
    const std::size_t memory = memory_budget(settings, input);
    const std::size_t peak_at_start = peak_bytes();
    Seconds seconds;
    Table table = timed(seconds.read, [&] {
        if (load) return load();
        ProgressBar bar(settings);
        return read_table(input.files, reading(input, settings, memory / 2, bar));  // results take a quarter
    });
    for (const std::string& note : table.notes) print_note(settings, with_flags(note));

    const Group::Place place = settings.group->place(table.samples().rows());
    Job job{
        std::move(table), Device::cpu({settings.threads}), seconds, memory, peak_at_start, settings.group, place.total,
        place.before};
    if (input.read.missing == Missing::fit)
        std::tie(job.missing, job.min_cells) = std::pair(Missing::fit, input.read.min_cells);
    job.input_names = job.table.column_names;
    if (input.steps.any()) timed(job.seconds.read, [&] { job.take_steps(input, settings); });
    job.nonzeros = settings.group->place(job.samples().nonzeros()).total;
    job.device = device ? *device : open_device(settings, operations(job.samples()));
    job.warn(job.device.info().warnings);
    job.warn(job.table.warnings);
    return job;
}

void Job::take_steps(const Input& input, const Settings& settings) try {
    ProgressBar bar(settings);
    StepOptions options = input.steps;
    options.progress = bar.callback();
    steps = fit_steps(*group, device, samples(), options);
    table.values = cache_sparse(steps.apply(device, samples()), reading(input, settings, memory / 4, bar));
    table.column_names = steps.names_after(table.column_names);
    if (!steps.kept.empty()) table.row_shape.clear();
    warn(steps.warnings);
} catch (const RowError& error) {
    throw error.at(input_number(error.row.value_or(0)) - 1);
}

std::string Job::describe(const TooFewCells& error) const {
    const auto row_name = [&](Index row) {
        if (!table.tags.open) return std::to_string(row + 1);
        const RowTag tag = tag_of(table, row);
        return fmt::format("{}{}", tag.input_row, tag.cells.empty() ? "" : " (" + in_quotes(tag.cells.front()) + ")");
    };
    return error.worded(row_name, [&](Index j) {
        const bool has_name = !table.column_names.empty() && !table.column_names[j].empty();
        return has_name ? in_quotes(table.column_names[j]) : std::to_string(table.column_numbers.at(j));
    });
}

void Job::fill_gaps(const GapModel& model) try {
    with_gaps = samples();
    table.values = timed(seconds.transform, [&] { return model.fill(device, samples()); });
} catch (const RowError& error) {
    throw RowError(input_number(error.row.value_or(0)) - 1, error.problem + (error.column ? "" : " with `min_cells=1`"),
                   error.column);
}

void Job::warn(const std::vector<std::string>& messages) {
    for (const std::string& message : messages) warnings.push_back(with_flags(message));
}

void Job::warn(std::vector<std::string> messages, const Screening& screened) {
    screening = screened;
    screening.outlier_rows = input_numbers(table, group, rows_before, screened.outlier_rows);
    warn(relabeled(std::move(messages), screened, table.column_names, screening.outlier_rows));
}

void Job::account(const Input& input) {
    constexpr std::size_t kBufferBytes = std::size_t{24} << 20;
    const std::size_t peak = peak_bytes() - peak_at_start;
    std::vector<std::string> about_rank = device.info().warnings;
    if (input.memory && device.info().id == "cpu" && peak > memory + kBufferBytes) {
        about_rank.push_back(
            fmt::format("the run took {} MB, which exceeds `memory`: only rows are streamed, and not their names, a "
                        "file's buffers, or a fit's own matrices, which grow with the {} columns",
                        peak >> 20, samples().columns()));
        warn({about_rank.back()});
    }

    bytes_sent = std::ranges::max(group->gather(group->bytes_sent()));
    warn(said_by_other_ranks(*group, about_rank));
}

Index Job::input_number(Index row) const {
    return table.tags.rows_dropped ? tag_of(table, row).input_row : rows_before + row + 1;
}

Json Job::screening_json() const {
    const auto named = [&](const std::vector<Index>& columns) {
        Json entries = Json::array();
        for (const Index j : columns)
            entries.push_back(table.column_names.empty() ? Json(j + 1) : Json(table.column_names[j]));
        return entries;
    };
    return {{"outlier_rows", screening.outlier_rows},
            {"constant_columns", named(screening.constant_columns)},
            {"rare_columns", named(screening.rare_columns)},
            {"repeated_columns", named(screening.repeated_columns)},
            {"independent_columns", named(screening.independent_columns)}};
}

Json Job::to_json() const {
    Json result{
        {"rows", rows},
        {"columns", steps.any() ? steps.columns : samples().columns()},
        {"dtype", name_of(samples().dtype())},
        {"device", device.info().id},
        {"streamed", table.streamed()},
        {"carried", table.tags.names},
        {"missing", {{"cells", table.missing_cells}, {"rows", table.incomplete_rows}}},
        {"warnings", warnings},
        {"seconds",
         {{"read", seconds.read}, {"fit", seconds.fit}, {"transform", seconds.transform}, {"write", seconds.write}}}};
    if (samples().is_sparse()) result["nonzeros"] = nonzeros;
    const Json lists = screening_json();
    for (const auto& [key, list] : lists.items()) {
        if (!list.empty()) result[key] = list;
    }
    if (group != &Group::alone()) {
        result["ranks"] = group->size();
        result["bytes_sent"] = bytes_sent;
    }
    return result;
}

std::string Job::describe_data() const {
    return fmt::format("{} × {} in float{}{}", rows, samples().columns(), samples().dtype() == Dtype::f32 ? 32 : 64,
                       samples().is_sparse() ? fmt::format(", sparse with {} entries", nonzeros) : "");
}

void Job::print_warnings() const {
    std::fflush(stdout);
    for (const std::string& warning : warnings) print_warning(warning);
}

}  // namespace lowdim::cli
