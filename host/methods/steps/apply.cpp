#include <cmath>
#include <numeric>

#include "core/sparse/rows.hpp"
#include "methods/steps/steps.hpp"

namespace lowdim {
namespace methods {
namespace {

void refuse_value(Index row, const SparseRow& entries, const Steps& steps) {
    for (Index at = 0; at < entries.size(); ++at) {
        const double value = entries.values[at];
        const auto error = [&](std::string why) { return RowError(row, std::move(why), entries.columns[at]); };
        if (!std::isfinite(value)) throw error("(counting from 1) is NaN or infinite");
        if (steps.normalize && value < 0) throw error(fmt::format("is {:g}, but `normalize` takes counts", value));
        if (steps.log1p && value <= -1) throw error(fmt::format("is {:g}, but `log1p` takes values above -1", value));
    }
}

/// ln(1 + factor · x). Most counts are among the first few, so each of those is computed once.
void take_logarithms(std::span<double> values, double factor) {
    std::array<double, 32> known{};
    for (double& value : values) {
        const auto count = static_cast<std::size_t>(std::clamp(value, 0.0, known.size() - 1.0));
        if (static_cast<double>(count) != value) {
            value = std::log1p(factor * value);
            continue;
        }
        if (known[count] == 0) known[count] = std::log1p(factor * value);
        value = known[count];
    }
}

void apply_steps(const Steps& steps, std::span<const SparseColumn> places, Index row, SparseRow& entries) {
    double total = 0;
    int is_suspect = 0;
#pragma omp simd reduction(+ : total) reduction(| : is_suspect)
    for (Index at = 0; at < entries.size(); ++at) {
        total += entries.values[at];
        is_suspect |= static_cast<int>(entries.values[at] < 0);
    }
    if (is_suspect != 0 || !std::isfinite(total)) refuse_value(row, entries, steps);
    if (steps.normalize && !std::isfinite(total)) throw RowError(row, "has a total that overflows float64");

    if (!places.empty()) entries.move_columns(places);
    const double factor = steps.normalize && total > 0 ? *steps.normalize / total : 1;
    steps.log1p ? take_logarithms(entries.values, factor) : multiply(entries.values, factor);
    if (steps.idf.empty()) return;
    const double prescale = prescale_for(largest_magnitude(entries.values), Dtype::f64);
    for (Index at = 0; at < entries.size(); ++at) entries.values[at] *= prescale * steps.idf[entries.columns[at]];
    normalize(entries.values);
}

bool is_sound(const Steps& steps) {
    const bool is_in_order = std::ranges::adjacent_find(steps.kept, std::greater_equal()) == steps.kept.end();
    const Index kept = steps.kept.empty() ? steps.columns : std::ssize(steps.kept);
    return is_in_order && (steps.kept.empty() || (steps.kept.front() >= 0 && steps.kept.back() < steps.columns)) &&
           (steps.idf.empty() || std::ssize(steps.idf) == kept) && steps.normalize.value_or(1) > 0;
}

}  // namespace

Samples after_steps(Backend& backend, const Steps& steps, const Samples& samples) {
    if (!steps.any()) return samples;
    check_reachable(backend, samples);
    check_columns(samples.columns(), steps.columns);
    const Samples rows = as_sparse(on_host(backend, samples));

    SparseFacts facts = facts_of(rows);
    facts.dtype = samples.dtype();
    std::vector<SparseColumn> places = places_of(steps.kept, steps.kept.empty() ? 0 : steps.columns);
    if (!places.empty()) {
        facts.columns = std::ssize(steps.kept);
        facts.nonzeros = (facts.nonzeros / steps.columns + 1) * facts.columns;
    }
    return rewritten(rows, facts, [steps, places = std::move(places)](Index row, SparseRow& entries) {
        apply_steps(steps, places, row, entries);
    });
}

void exchange_steps(Archive& archive, Steps& steps, Index columns) {
    if (!archive.has("input_columns", steps.any())) return;
    archive.number("input_columns", steps.columns, columns, kMostSparseColumns);
    if (archive.has("normalize", steps.normalize.has_value()))
        archive.field("normalize", steps.normalize ? *steps.normalize : steps.normalize.emplace());
    archive.field("log1p", steps.log1p);
    if (archive.has("kept_columns", !steps.kept.empty())) {
        std::vector<double> kept(steps.kept.begin(), steps.kept.end());
        archive.vector("kept_columns", kept, columns, 0);
        const auto is_column = [&](double j) { return j == std::trunc(j) && j < static_cast<double>(steps.columns); };
        archive.require(std::ranges::all_of(kept, is_column), "its 'kept_columns' are not among its 'input_columns'");
        if (archive.restores()) steps.kept.assign(kept.begin(), kept.end());
    }
    if (archive.has("idf", !steps.idf.empty())) archive.vector("idf", steps.idf, columns, 0);
    if (archive.has("step_warnings", !steps.warnings.empty())) archive.field("step_warnings", steps.warnings);
    archive.require(steps.any() && is_sound(steps) && (!steps.kept.empty() || steps.columns == columns),
                    "its steps do not lead to its {} columns", columns);
}

}  // namespace methods

std::vector<std::string> Steps::names_after(const std::vector<std::string>& names) const {
    if (kept.empty() || names.empty()) return names;
    std::vector<std::string> own;
    for (const Index j : kept) own.push_back(names.at(j));
    return own;
}

Samples Steps::apply(const Device& device, const Samples& samples) const {
    if (!methods::is_sound(*this)) throw InvalidArgument("the steps do not agree with their `columns`");
    return methods::after_steps(backend_of(device), *this, samples);
}

}  // namespace lowdim
