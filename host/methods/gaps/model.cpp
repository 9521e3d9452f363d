#include "methods/gaps/model.hpp"

namespace lowdim {
namespace methods {
namespace {

using Sums = backend::GapTask::Sums;

Matrix<double> system_terms(MatrixView<const double> loadings, backend::GapSystem system) {
    Matrix<double> terms = zeros<double>(loadings.rows + 1, round_up(system.summed(), backend::GapTask::kPadding));
    const std::span whole = terms.row(loadings.rows);
    for (Index a = 0; a < system.factors; ++a) whole[backend::packed(a) + a] = 1;
    for (Index j = 0; j < loadings.rows; ++j) {
        for (Index a = 0; a < system.factors; ++a)
            add_multiple(terms.row(j).subspan(backend::packed(a)), -loadings(j, a), loadings.row(j).first(a + 1));
        add_multiple(whole, -1, terms.row(j));
    }
    return terms;
}

/// Gaps come at random, so they are found with no branch to mispredict.
void for_each_gap(std::span<const double> row, const auto& visit) {
    for (Index first = 0; first < std::ssize(row); first += 64) {
        std::uint64_t gaps = 0;
        for (Index j = std::min(first + 64, std::ssize(row)) - 1; j >= first; --j)
            gaps = 2 * gaps + static_cast<std::uint64_t>(std::isnan(row[j]));
        for (; gaps != 0; gaps &= gaps - 1) visit(first + std::countr_zero(gaps));
    }
}

/// A row that the model might have made, less its mean.
std::vector<double> simulated_row(backend::HostBackend& cpu, const GapModel& model, std::uint64_t seed, Index row) {
    std::vector<double> values(model.columns() + model.factors());
    cpu.draw_normals(seed, stream(Purpose::drawn_gaps, row), as_row(values));
    for (Index j = 0; j < model.columns(); ++j)
        values[j] =
            model.noise[j] * values[j] + dot(loadings_of(model).row(j), std::span(values).subspan(model.columns()));
    return values;
}

}  // namespace

backend::GapSums expect(Backend& backend, const GapModel& model, const Samples& samples,
                        std::span<const double> weights, Sums sums, MatrixView<double> scores,
                        const ProgressCallback& progress) {
    const auto width = static_cast<double>(backend::packed(model.factors() + 1));
    check_host_memory(8 * width * static_cast<double>((model.columns() + 64) * (backend.on_host().info.cores + 2)),
                      fmt::format("the sums of {} factors over the gaps", model.factors()), "`keep` fewer components");
    const Stage stage(backend, "gaps",
                      sweep_of(backend, samples, 4 * static_cast<double>(model.factors()), Dtype::f64));
    backend::Scaling scaling;
    Matrix<double> loadings = zeros<double>(model.columns(), model.factors() + 1);
    for (Index j = 0; j < model.columns(); ++j) {
        scaling.push_back({.origin = model.mean[j], .gain = model.noise[j] > 0 ? 1 / model.noise[j] : 0});
        add_multiple(loadings.row(j), scaling[j].gain, loadings_of(model).row(j));
    }
    const auto tell = [&](Index done, Index total) { report(progress, {"gaps", done, total}); };
    const Matrix<double> terms = system_terms(loadings, {model.factors()});
    return backend.expect({{samples, scaling, Dtype::f64, tell}, loadings, terms, weights, sums, scores});
}

Matrix<double> scores_of(Backend& backend, const GapModel& model, const Samples& samples) {
    Matrix<double> scores(samples.rows(), model.factors() + 1);
    expect(backend, model, samples, {}, Sums::none, scores);
    return scores;
}

Samples with_expected_gaps(Backend& backend, const GapModel& model, const Samples& samples, Matrix<double> scores) {
    const auto kept = std::make_shared<const std::pair<GapModel, Matrix<double>>>(model, std::move(scores));
    return edited(backend, samples, samples.dtype(), [kept](Index i, std::span<double> row) {
        for_each_gap(row, [&](Index j) { row[j] = expected_cell(kept->first, j, kept->second.row(i)); });
    });
}

// Matheron's rule: a simulated row, plus the expected value of its difference from the real one.
Samples with_drawn_gaps(Backend& backend, const GapModel& model, const Samples& samples, std::uint64_t seed) {
    backend::HostBackend& cpu = backend.on_host();
    const Samples differences = edited(backend, samples, Dtype::f64, [&](Index i, std::span<double> row) {
        if (std::isnan(dot(row, row)))
            add_multiple(row, -1, std::span(simulated_row(cpu, model, seed, i).data(), row.size()));
    });
    const auto kept =
        std::make_shared<const std::pair<GapModel, Matrix<double>>>(model, scores_of(backend, model, differences));
    const Samples drawn = edited(backend, samples, samples.dtype(), [kept, &cpu, seed](Index i, std::span<double> row) {
        if (!std::isnan(dot(row, row))) return;
        const std::vector<double> simulated = simulated_row(cpu, kept->first, seed, i);
        for_each_gap(row, [&](Index j) { row[j] = expected_cell(kept->first, j, kept->second.row(i)) + simulated[j]; });
    });
    const bool has_room = 32 * static_cast<double>(samples.rows() * samples.columns()) < free_host_bytes();
    return samples.may_be_held() && has_room ? owning(copy_to_host(backend, drawn)) : drawn;
}

Samples filled(Backend& backend, const GapModel& model, const Samples& samples) {
    check_reachable(backend, samples);
    check_columns(samples.columns(), model.columns());
    if (samples.rows() == 0 || !backend.nearest_to(samples).find_non_finite(samples)) return samples;
    const std::vector<Index> cells = count_cells(backend, samples);
    if (const auto empty = std::ranges::find(cells, 0); empty != cells.end())
        throw RowError(empty - cells.begin(), "is empty, and so has no scores: leave it out");
    return with_expected_gaps(backend, model, samples, scores_of(backend, model, samples));
}

void exchange_gap_model(Archive& archive, GapModel& model, Index columns) {
    archive.vector("gap_mean", model.mean, columns);
    archive.vector("gap_noise", model.noise, columns, 0);
    archive.vector("gap_loadings", model.loadings, Archive::kAny);
    archive.require(std::ssize(model.loadings) == model.factors() * columns && model.factors() <= columns,
                    "its 'gap_loadings' do not suit its {} columns", columns);
}

}  // namespace methods

Samples GapModel::fill(const Device& device, const Samples& samples) const {
    if (noise.size() != mean.size() || std::ssize(loadings) != factors() * columns())
        throw InvalidArgument("the gap model's `mean`, `loadings` and `noise` do not agree in size");
    return methods::filled(backend_of(device), *this, samples);
}

}  // namespace lowdim
