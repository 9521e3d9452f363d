#include <cmath>

#include "core/sparse/rows.hpp"
#include "methods/steps/steps.hpp"

namespace lowdim {
namespace {

using namespace methods;

/// On rank 0.
backend::PartMoments own_moments(Group& group, Backend& cpu, const Samples& share, const StepOptions& options) {
    const SharedRows rows(group, cpu, share, options.progress);
    std::vector<backend::PartMoments> parts = rows.measure(backend::Partition(rows.rows()), backend::Order::columns);
    return rows.is_first() ? std::move(parts.front()) : backend::PartMoments();
}

/// Counts are whole, and scaled ones reach far higher than the logarithm of any does.
bool look_like_logarithms(const backend::PartMoments& moments) {
    constexpr double kLargestLogarithm = 30;
    const auto is_small = [](const backend::ColumnMoments& column) { return column.high <= kLargestLogarithm; };
    const auto is_whole = [](const backend::ColumnMoments& column) { return column.high == std::trunc(column.high); };
    return std::ranges::all_of(moments.columns, is_small) && !std::ranges::all_of(moments.columns, is_whole);
}

/// A dispersion is that of the values before their logarithm, whether a step takes it or the data came so.
void choose_columns(Group& group, const SharedRows& all, const StepOptions& options, Steps& steps) {
    Backend& cpu = all.backend();
    backend::PartMoments moments =
        own_moments(group, cpu, after_steps(cpu, {all.columns(), options.normalize}, all.share()), options);
    if (const auto negative = std::ranges::find_if(moments.columns, [](const auto& column) { return column.low < 0; });
        negative != moments.columns.end())
        fail<DataError>(
            "column {} has the value {:g}, but `top_variable` takes counts or their logarithms; if the data is "
            "scaled already, its counts may be in a `layer`, such as raw",
            negative - moments.columns.begin() + 1, negative->low);
    const bool may_be_logged = !options.normalize && !options.log1p && !options.tfidf;
    if (all.broadcast(std::array{may_be_logged && look_like_logarithms(moments) ? 1.0 : 0.0}).front() > 0) {
        SparseFacts facts = facts_of(all.share());
        facts.dtype = Dtype::f64;
        const auto undo = [](Index, SparseRow& row) {
            for (double& value : row.values) value = std::expm1(value);
        };
        moments = own_moments(group, cpu, rewritten(all.share(), facts, undo), options);
    }

    const Index count = options.top_variable.value_or(0);
    if (all.is_first()) steps.kept = most_variable(moments, count);
    const std::vector<double> kept = all.broadcast(std::vector<double>(steps.kept.begin(), steps.kept.end()));
    steps.kept.assign(kept.begin(), kept.end());
    if (kept.empty()) throw DataError("`top_variable` finds no column that varies and has a mean above 0");
    if (std::ssize(kept) == count) return;
    steps.warnings.push_back(
        fmt::format("`top_variable` keeps {}, and not {}: {}", counted(std::ssize(kept), "column"), count,
                    std::ssize(kept) > count ? "the last of them tie" : "no more vary and have a mean above 0"));
}

/// ln((1 + N) / (1 + the rows that have the column)) + 1
std::vector<double> inverse_frequencies(const SharedRows& all, const Samples& share, const ProgressCallback& progress) {
    std::vector<double> counts(share.columns());
    for_each_sparse_block(share, all.backend().info.cores, [&](const SparseBlock& block, Index first) {
        report(progress, {"moments", first, share.rows()});
        block.with_values([&](const auto* values) {
            for (Index at = block.starts.front(); at < block.starts.back(); ++at)
                counts[block.columns[at]] += static_cast<double>(values[at] != 0);
        });
    });
    const std::vector<double> of_ranks = all.pool(counts);
    std::ranges::fill(counts, 0.0);
    for (std::size_t at = 0; at < of_ranks.size(); ++at) counts[at % counts.size()] += of_ranks[at];
    for (double& count : counts) count = std::log((1 + static_cast<double>(all.rows())) / (1 + count)) + 1;
    return counts;
}

}  // namespace

void check(const StepOptions& options) {
    const double total = options.normalize.value_or(1);
    require(total > 0 && std::isfinite(total), "normalize", total, "a finite number above 0");
    require(options.top_variable.value_or(1) >= 1, "top_variable", options.top_variable.value_or(1), "at least 1");
}

// The rows are made on the host, and these sweeps take less time there than an upload would.
Steps fit_steps(Group& group, const Device& device, const Samples& share, const StepOptions& options) {
    Steps steps{.normalize = options.normalize};
    group.together([&] {
        check(options);
        Backend& cpu = backend_of(device).on_host();
        steps.columns = SharedRows(group, backend_of(device), share).columns();
        const Samples own = share.rows() > 0 ? on_host(backend_of(device), share)
                                             : Samples(nullptr, share.element(), 0, steps.columns, steps.columns);
        const SharedRows all(group, cpu, as_sparse(own));
        if (options.top_variable) choose_columns(group, all, options, steps);
        if (options.tfidf) {
            const Samples chosen = after_steps(cpu, {.columns = steps.columns, .kept = steps.kept}, all.share());
            steps.idf = inverse_frequencies(all, chosen, options.progress);
        }
        steps.log1p = options.log1p;
        if (const auto doubt = steps.doubt_about(device, all.share())) steps.warnings.push_back(*doubt);
    });
    return steps;
}

std::optional<std::string> Steps::doubt_about(const Device& device, const Samples& samples) const {
    if (!normalize || !log1p || samples.rows() == 0) return std::nullopt;
    const Samples start = on_host(backend_of(device), samples.slice_rows(0, std::min<Index>(samples.rows(), 64)));
    const auto parts =
        measure(backend_of(device).on_host(), start, backend::Partition(start.rows()), backend::Order::columns, {});
    if (!look_like_logarithms(parts.front())) return std::nullopt;
    return "the values look like logarithms already, but `normalize` and `log1p` take counts; those may be in a "
           "`layer`";
}

Steps fit_steps(const Device& device, const Samples& samples, const StepOptions& options) {
    return fit_steps(Group::alone(), device, samples, options);
}

}  // namespace lowdim
