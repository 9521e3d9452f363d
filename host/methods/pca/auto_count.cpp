#include "methods/pca/auto_count.hpp"

#include "backend/wording.hpp"
#include "methods/dimension/factors.hpp"
#include "methods/dimension/screen.hpp"
#include "methods/moments.hpp"
#include "methods/pca/summary.hpp"
#include "methods/screening.hpp"

namespace lowdim::methods::pca {

AutoCount::AutoCount(const SharedRows& all, PcaOptions given) : rows(all), options(std::move(given)) {
    const Screened screened = screen(all, {.seed = options.seed, .progress = options.progress});
    rows = screened.rows;

    // The count, and then each rare column with its mean.
    std::vector<double> found;
    if (const auto& data = screened.data) {
        screening = data->screening;
        found.push_back(static_cast<double>(count_linear(*data).keep));
        for (const Index j : screening.rare_columns)
            found.insert(found.end(), {static_cast<double>(j), mean_of(data->training_columns, j)});
    }
    found = rows.broadcast(found);
    options.keep = std::max<Index>(static_cast<Index>(found.front()), 1);
    options.standardize = true;
    if (found.size() == 1) return;
    RowSubset filled{std::vector(rows.share().rows(), true)};
    for (std::size_t i = 1; i < found.size(); i += 2)
        filled.fills.emplace_back(static_cast<Index>(found[i]), found[i + 1]);
    rows = rows.subset(std::move(filled));
}

Pca AutoCount::annotated(const Pca& pca) const {
    LinearMap map = pca.map();
    PcaSummary summary = pca.summary();
    for (const std::string& warning : warnings_about(map.screening)) std::erase(summary.warnings, warning);
    map.screening = screening;
    add_warnings(summary.warnings, screening);
    const Index varying = pca.columns() - std::ssize(screening.constant_columns) - std::ssize(screening.rare_columns);
    if (pca.n_components() == std::min(varying, pca.rows() - 1)) {
        summary.warnings.push_back(
            fmt::format("nothing can be dropped, so all are kept: {}", counted(pca.n_components(), "component")));
    }
    return {std::make_shared<const LinearMap>(std::move(map)), std::make_shared<const PcaSummary>(std::move(summary))};
}

}  // namespace lowdim::methods::pca
