// What each kind of result says, and which figures it shows.
#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/wording.hpp"
#include "report/figures.hpp"
#include "report/scatter.hpp"

namespace lowdim::report {
namespace {

std::vector<double> shares_of(std::span<const double> eigenvalues) {
    const double total = std::reduce(eigenvalues.begin(), eigenvalues.end());
    std::vector<double> shares;
    for (const double eigenvalue : eigenvalues) shares.push_back(total > 0 ? eigenvalue / total : 0);
    return shares;
}

/// A PCA of every component that the data has. Nothing, if that would take much longer than a fit of a few.
std::optional<Pca> with_all_components(const Device& device, const Subject& subject, const Pca& pca) {
    const Table& table = subject.table;
    const Index side = std::min(pca.rows(), pca.columns());
    if (pca.n_components() >= side && pca.rotation() == Rotation::none) return pca;
    if (side > 1500 || (table.streamed() && pca.columns() > side) || side * pca.columns() > Index{1} << 22)
        return std::nullopt;
    PcaOptions all{.standardize = pca.standardized(), .seed = subject.seed, .weights = table.weights};
    if (!subject.with_gaps || table.missing_cells == 0) return fit_pca(device, table.samples(), all);
    if (pca.rows() * pca.columns() > 1 << 20) return std::nullopt;
    all.missing = Missing::fit;
    return fit_pca(device, *subject.with_gaps, all);
}

class Writer {
public:
    Writer(const Device& device, const Subject& subject, Index components, const Screening& screening)
        : device_(device),
          subject_(subject),
          names_(subject.table.column_names),
          sample_(draw_sample(subject.table, components, subject.seed, screening.outlier_rows)),
          data_(fmt::format("{} of {}", counted(sample_.rows.columns(), "column"), escaped(subject.name, 80))) {}

    Page page(const Analysis& analysis, std::string_view reduction) const {
        const Dimension& dimension = analysis.dimension;
        const Network& network = analysis.network;
        const bool agree = dimension.spectrum == dimension.network;
        Page page = start(headline(dimension));
        for (const std::string& note : explain(analysis, names_).notes) page.context += " " + escaped(note, 1000);
        if (dimension.manifold)
            page.context +=
                fmt::format(" As a curved surface, the data has about {:.1f} dimensions.", *dimension.manifold);
        if (!reduction.empty()) page.context += fmt::format(" To reduce it: <code>{}</code>", escaped(reduction, 1000));

        const std::span eigenvalues = std::span(analysis.spectrum.eigenvalues)
                                          .first(std::min(network.columns(), network.growth().rows.training - 1));
        std::vector<Mark> marks{
            {dimension.spectrum,
             fmt::format("{}: {}", agree && dimension.value == dimension.spectrum ? "dimension" : "spectrum",
                         dimension.spectrum)}};
        if (!agree) marks.push_back({dimension.network, fmt::format("network: {}", dimension.network)});
        page.sections = {spectrum_section(eigenvalues, shares_of(eigenvalues), marks, true),
                         growth_section(network.growth(), analysis.alignment),
                         manifold_section(analysis.manifold_by_scale, dimension.manifold)};
        page.sections.front().figures.push_back(noise_figure(analysis.noise, std::ssize(eigenvalues)));
        add_linear(page, network, network.decoder(), "node", {}, true);
        return page;
    }

    Page page(const ZScale& model) const {
        Page page = start(fmt::format("The {} are {}variance 1.", data_,
                                      model.centred() ? "z-scaled: each that varies has mean 0 and "
                                                      : "scaled, and not centred: each that varies has "));
        page.sections = {columns_section(sample_, names_, &model)};
        return page;
    }

    Page page(const Pca& pca) const {
        const std::span ratios = pca.explained_variance_ratio();
        Page page = start(fmt::format(
            "{} hold{} {:.1f}% of the variance in the {}.", counted(pca.n_components(), "principal component"),
            pca.n_components() == 1 ? "s" : "", 100 * std::reduce(ratios.begin(), ratios.end()), data_));
        page.context +=
            pca.standardized() ? " The columns are z-scaled." : " The columns are centred, and keep their own units.";
        if (pca.rotation() == Rotation::varimax) page.context += " The components are rotated by varimax.";
        if (!subject_.table.weights.empty()) page.context += " The rows have weights.";
        const std::optional<Pca> whole = with_all_components(device_, subject_, pca);
        const Pca& shown = whole ? *whole : pca;
        page.sections = {spectrum_section(shown.explained_variance(), shown.explained_variance_ratio(),
                                          {{pca.n_components(), fmt::format("kept: {}", pca.n_components())}},
                                          whole.has_value())};
        if (shown.rotation() != Rotation::none) page.sections.front().figures.clear();  // those are no eigenvalues
        page.sections.front().figures.push_back(variance_table(pca.explained_variance(), ratios));
        const Scatter scatter = add_linear(page, pca, pca.components(), "component", ratios, pca.standardized());
        Section together{"Rows and columns together", "What the first two components mean.", {}};
        if (!is_image(subject_.image_shape)) {
            const ColumnShares shares = column_shares(pca);
            together.figures = {scatter.biplot(shares.loadings, names_),
                                scatter.correlation_circle(shares.correlations, names_)};
        }
        page.sections.insert(page.sections.begin() + 2, together);
        page.sections.insert(page.sections.end() - 1, outliers_section(device_, pca, subject_.table, sample_));
        return page;
    }

    Page page(const TruncatedSvd& svd) const {
        const std::span ratios = svd.explained_variance_ratio();
        Page page = start(fmt::format("A truncated SVD takes the {} to {}, with {:.1f}% of the variance.", data_,
                                      counted(svd.n_components(), "component"),
                                      100 * std::reduce(ratios.begin(), ratios.end())));
        page.context += " The columns are not centred, so the first component follows their means.";
        std::vector<double> squares;
        for (const double value : svd.singular_values())
            squares.push_back(value * value / static_cast<double>(svd.rows()));
        page.sections = {spectrum_section(squares, ratios, {}, false)};
        add_linear(page, svd, svd.components(), "component", ratios, false);
        return page;
    }

    Page page(const Network& network) const {
        Page page = start(
            fmt::format("A network reduces the {} to {}.", data_, counted(network.n_components(), "hidden node")));
        page.context += " " + describe_error(network);
        page.sections = {growth_section(network.growth(), {})};
        add_linear(page, network, network.decoder(), "node", {}, true);
        return page;
    }

    Page page(const RandomProjection& model, const Distortion& distortion) const {
        Page page = start(fmt::format(
            "A {} random projection takes the {} to {}{}.", title_of(model.kind()), data_, model.n_components(),
            distortion.pairs == 0 ? ""
                                  : fmt::format(", and keeps {:.1f}% of the squared distances within ±{:.3g}%",
                                                100 * distortion.within_eps, 100 * model.eps())));
        page.sections = {distortion_section(distortion, model.eps()),
                         {"The rows",
                          "No direction of a random projection matters more than another.",
                          {Scatter(sample_.scores(device_, model), sample_, "direction").first_two()}},
                         columns_section(sample_, names_, model.standardized() ? &model : nullptr)};
        return page;
    }

    Page page(const Lle& lle) const {
        Page page = start(fmt::format("A locally linear embedding lays the {} out in {}.", data_,
                                      counted(lle.n_components(), "dimension")));
        page.context += fmt::format(" Each is rebuilt from {}, to a reconstruction error of {:.3g}.",
                                    counted(lle.n_neighbors(), "neighbour"), lle.reconstruction_error());
        add_embedding(page, lle);
        return page;
    }

    Page page(const Umap& umap) const {
        Page page = start(fmt::format("UMAP lays the {} out in {}.", data_, counted(umap.n_components(), "dimension")));
        page.context +=
            fmt::format(" Each keeps close to {}. The sizes of clusters, and the gaps between them, mean little.",
                        counted(umap.n_neighbors() - 1, "neighbour"));
        add_embedding(page, umap);
        return page;
    }

private:
    Page start(std::string answer) const {
        constexpr std::size_t kMostRemarks = 20;
        Page page{.title = "lowdim: " + escaped(subject_.name, 80),
                  .answer = std::move(answer),
                  .context = fmt::format("There are {}.", counted(subject_.table.samples().rows(), "row")),
                  .footer = fmt::format("Made by lowdim {} with <code>{}</code>", version(),
                                        escaped(subject_.command, 1000))};
        const std::vector<std::string>& remarks = subject_.remarks;
        for (const std::string& remark : std::span(remarks).first(std::min(remarks.size(), kMostRemarks)))
            page.remarks.push_back(escaped(remark, 600));
        if (remarks.size() > kMostRemarks)
            page.remarks.push_back(fmt::format("and {} more", remarks.size() - kMostRemarks));
        return page;
    }

    std::string headline(const Dimension& dimension) const {
        const auto [least, most] = dimension.range;
        const std::string value = counted(dimension.value, "dimension");
        if (least == most) return fmt::format("The {} span {}.", data_, value);
        if (dimension.spectrum == 0) return fmt::format("In the {}, no direction stands out of the noise.", data_);
        if (dimension.rule == SpectrumRule::fading)
            return fmt::format("The {} have no clear dimension: {} is a fair choice, in a range of {} to {}.", data_,
                               dimension.value, least, most);
        return fmt::format("The {} span about {}, in a range of {} to {}.", data_, value, least, most);
    }

    static std::string describe_error(const Network& network) {
        const std::vector<double>& mse = network.growth().validation_mse;
        if (mse.front() == 0) return "";
        return fmt::format("With {}, the network gives back {:.1f}% of the variance in the validation rows.",
                           counted(network.n_components(), "node"), 100 * (1 - mse.back() / mse.front()));
    }

    /// Adds the rows, the components and the columns, in that order.
    Scatter add_linear(Page& page, const LinearModel& model, MatrixView<const double> components, std::string_view noun,
                       std::span<const double> shares, bool scaled) const {
        Scatter scatter(sample_.scores(device_, model), sample_, noun, shares);
        std::vector<Figure>& pairs =
            page.sections.emplace_back(Section{"The rows", "", scatter.further_pairs()}).figures;
        pairs.insert(pairs.begin(), scatter.first_two());
        if (is_image(subject_.image_shape)) {
            page.sections.push_back(images_section(device_, model, sample_, subject_.image_shape));
            page.sections.back().figures.push_back(component_images(components, subject_.image_shape, noun, shares));
        } else {
            page.sections.push_back(weights_section(components, names_, noun, shares));
        }
        page.sections.push_back(columns_section(sample_, names_, scaled ? &model : nullptr));
        return scatter;
    }

    void add_embedding(Page& page, const Embedding& model) const {
        const Samples& rows = subject_.table.samples();
        if (const auto recall = model.search_recall())
            page.context +=
                fmt::format(" An approximate search found {} of a sample's true neighbours.", percent(*recall));
        const std::optional<ZScale> scaling =
            model.standardized() ? std::optional(fit_zscale(device_, rows)) : std::nullopt;
        page.sections = {
            {"The embedding",
             "",
             {Scatter(sample_.scores(device_, model), sample_, "component").first_two(Scatter::Marks::names)}},
            columns_section(sample_, names_, scaling ? &*scaling : nullptr)};
        const ScoreOptions options{.n_neighbors = std::min<Index>(10, (rows.rows() - 1) / 2), .seed = subject_.seed};
        if (options.n_neighbors > 0)
            page.sections.front().figures.push_back(score_table(score_neighbors(device_, model, rows, options)));
    }

    const Device& device_;
    const Subject& subject_;
    const std::vector<std::string>& names_;
    Sample sample_;
    std::string data_;  ///< "20 columns of data.csv"
};

}  // namespace

std::string page_for(const Device& device, const Subject& subject, const Analysis& analysis,
                     std::string_view reduction) {
    return to_html(Writer(device, subject, analysis.dimension.network, analysis.screening()).page(analysis, reduction));
}

std::string page_for(const Device& device, const Subject& subject, const Model& model, const Distortion& distortion,
                     const std::optional<SizeChoice>& choice) {
    const Writer writer(device, subject, model.n_components(), model.screening());
    const auto with_choice = [&](Page page) {
        if (choice) page.sections.insert(page.sections.begin(), recall_section(*choice));
        return page;
    };
    if (const auto pca = model.as<Pca>()) return to_html(with_choice(writer.page(*pca)));
    if (const auto svd = model.as<TruncatedSvd>()) return to_html(with_choice(writer.page(*svd)));
    if (const auto network = model.as<Network>()) return to_html(writer.page(*network));
    if (const auto projection = model.as<RandomProjection>()) return to_html(writer.page(*projection, distortion));
    if (const auto lle = model.as<Lle>()) return to_html(writer.page(*lle));
    if (const auto umap = model.as<Umap>()) return to_html(writer.page(*umap));
    return to_html(writer.page(model.as<ZScale>().value()));
}

}  // namespace lowdim::report
