// An analysis, and the pages about analyses and models.
#include "python/bridge.hpp"
#include "report/report.hpp"
#include "report/text.hpp"

namespace lowdim::python {
namespace {

using Texts = std::vector<std::string>;

/// What a page says of the rows, beyond their values. Each list may be empty.
struct Captions {
    std::string name;
    std::string call;
    Texts columns;
    Texts rows;
    std::string label_name;
    Texts labels;
    std::vector<Index> numbers;  ///< of the rows in the caller's data, from 1
    std::vector<Index> image;
    std::vector<double> weights;
    std::uint64_t seed;
};

RowTags tags_of(const Captions& captions) {
    RowTags tags{.names = {"name", captions.label_name}};
    if (!captions.labels.empty()) tags.label = 1;
    tags.open = [&captions] {
        return [&captions, row = std::size_t{0}, tag = RowTag()]() mutable -> const RowTag& {
            const auto cell = [&](const Texts& texts) { return texts.empty() ? "" : texts.at(row); };
            tag = {captions.numbers.empty() ? tag.input_row + 1 : captions.numbers.at(row),
                   {cell(captions.rows), cell(captions.labels)}};
            ++row;
            return tag;
        };
    };
    return tags;
}

/// `result` is what `report::page_for` takes.
std::string page_of(const Device& device, const Samples& rows, const Captions& captions, const Texts& warnings,
                    const std::optional<GapModel>& gaps, const auto&... result) {
    const Table table{.values = gaps ? gaps->fill(device, rows) : rows,
                      .column_names = captions.columns,
                      .tags = tags_of(captions),
                      .missing_cells = gaps ? 1 : 0,
                      .weights = captions.weights};
    report::Subject subject{table, captions.name, captions.image, {}, captions.call, captions.seed};
    for (const std::string& warning : warnings) subject.remarks.push_back(in_python_terms(warning));
    if (gaps) subject.with_gaps = rows;
    return report::page_for(device, subject, result...);
}

SizeChoice choice_of(const PlainChoice& plain) {
    const auto size_of = [](const PlainSize& size) {
        const auto [components, recall, error] = size;
        return SizeChoice::Size{components, {recall, error}};
    };
    const auto& [chosen, tried, wanted, n_neighbors, held_out, metric] = plain;
    SizeChoice choice{size_of(chosen), {}, wanted, n_neighbors, held_out, metric};
    std::ranges::transform(tried, std::back_inserter(choice.tried), size_of);
    return choice;
}

std::string page_of_model(const Model& model, const Device& device, const In& data, const Captions& captions,
                          const Texts& warnings, bool has_gaps, const std::optional<PlainChoice>& choice) {
    return on_samples(data, [&](const Samples& rows) {
        const auto projection = model.as<RandomProjection>();
        return page_of(device, rows, captions, warnings,
                       has_gaps ? std::optional(model.as<Pca>().value().gap_model()) : std::nullopt, model,
                       projection ? projection->distortion(device, rows, {.seed = captions.seed}) : Distortion(),
                       choice ? std::optional(choice_of(*choice)) : std::nullopt);
    });
}

nb::dict figures_of(const Analysis& analysis, const Texts& names, bool is_float32) {
    const Dtype dtype = is_float32 ? Dtype::f32 : Dtype::f64;
    Explanation words = explain(analysis, names);
    words.network = in_python_terms(words.network);
    const Dimension& dimension = analysis.dimension;
    nb::dict result;
    result["dimension"] =
        nb::make_tuple(dimension.spectrum, dimension.clear, dimension.network, dimension.manifold, dimension.value,
                       nb::make_tuple(dimension.range[0], dimension.range[1]), dimension.lost_share,
                       name_of(dimension.rule), dimension.manifold_rows, dimension.manifold_too_few_rows);
    nb::list rungs;
    for (const auto& [rows, radius, estimate] : analysis.manifold_by_scale)
        rungs.append(nb::make_tuple(rows, radius, estimate));
    result["manifold_by_scale"] = rungs;
    nb::dict counts;
    for (std::size_t k = 0; const Index count : report::variance_counts(analysis, dtype))
        counts[nb::int_(report::kVariancePercents.at(k++))] = count;
    result["components_for_variance"] = counts;
    result["eigenvalues"] = owned(analysis.spectrum.eigenvalues);
    result["alignment"] = owned(analysis.alignment);
    result["noise_share"] = analysis.noise.share;
    result["noise_edge"] = analysis.noise.edge;
    result["eigenvalues_over_noise"] = owned(analysis.noise.eigenvalues);
    const Screening& screening = analysis.screening();
    result["outlier_rows"] = screening.outlier_rows;
    result["constant_columns"] = screening.constant_columns;
    result["rare_columns"] = screening.rare_columns;
    result["repeated_columns"] = screening.repeated_columns;
    result["independent_columns"] = screening.independent_columns;
    result["notes"] = words.notes;
    result["text"] = report::text_for(analysis, words, dtype);
    return result;
}

}  // namespace

void bind_reports(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<Captions>(module, "Captions")
        .def(nb::init<std::string, std::string, Texts, Texts, std::string, Texts, std::vector<Index>,
                      std::vector<Index>, std::vector<double>, std::uint64_t>(),
             "name"_a, "call"_a, "columns"_a, "rows"_a, "label_name"_a, "labels"_a, "numbers"_a, "image"_a, "weights"_a,
             "seed"_a);
    module.def("page_of_model", page_of_model, "model"_a, "device"_a, "data"_a, "captions"_a, "warnings"_a,
               "has_gaps"_a, "choice"_a.none());
    module.def("relabeled",
               [](const Model& model, const Texts& warnings, const Texts& columns, const std::vector<Index>& numbers) {
                   return relabeled(warnings, model.screening(), columns, numbers);
               });

    nb::class_<Analysis>(module, "Analysis")
        .def_prop_ro("network", [](const Analysis& analysis) { return analysis.network; })
        .def_ro("warnings", &Analysis::warnings)
        .def("figures", figures_of)
        .def("fill",
             [](const Analysis& analysis, const Device& device, const In& data, const Out& to) {
                 on_samples(data, [&, out = view_of(to)](const Samples& rows) {
                     device.copy(analysis.gap_model ? analysis.gap_model->fill(device, rows) : rows, out);
                 });
             })
        .def("page", [](const Analysis& analysis, const Device& device, const In& data, const Captions& captions,
                        const Texts& warnings, const std::string& reduction) {
            return on_samples(data, [&](const Samples& rows) {
                return page_of(device, rows, captions, warnings, analysis.gap_model, analysis, reduction);
            });
        });
    module.def(
        "analyze",
        [](const Device& device, const In& data, const NetworkOptions& options, const Weights& weights, bool fits_gaps,
           std::optional<Index> min_cells) {
            const AnalyzeOptions all{options, span_of(weights), fits_gaps ? Missing::fit : Missing::error, min_cells};
            return on_samples(data, [&](const Samples& rows) { return analyze(device, rows, all); });
        },
        "device"_a, "data"_a, "options"_a, "weights"_a.none(), "fits_gaps"_a, "min_cells"_a.none());
}

}  // namespace lowdim::python
