#include "methods/pca/solvers.hpp"

#include "methods/dimension/factors.hpp"
#include "methods/pca/state.hpp"

namespace lowdim::methods::pca {

std::shared_ptr<PcaState> fit_with_auto_count(Screened screened, PcaOptions options) {
    SharedRows& rows = screened.rows;
    Screening screening;

    // The count, and then each rare column with its mean.
    std::vector<double> found;
    if (const auto& data = screened.data) {
        screening = data->screening;
        found.push_back(static_cast<double>(count_linear(*data).keep));
        for (const Index j : screening.rare_columns)
            found.insert(found.end(), {static_cast<double>(j), mean_of(data->training_columns, j)});
    }
    screened.data.reset();
    found = rows.broadcast(found);
    options.keep = std::max<Index>(static_cast<Index>(found.front()), 1);
    options.standardize = true;
    if (found.size() > 1) {
        RowSubset filled{std::vector(rows.share().rows(), true)};
        for (std::size_t i = 1; i < found.size(); i += 2)
            filled.fills.emplace_back(static_cast<Index>(found[i]), found[i + 1]);
        rows = rows.subset(std::move(filled));
    }

    std::shared_ptr<PcaState> state = solve_together(rows, options);
    if (!state) return nullptr;
    state->screening = screening;
    const Index varying =
        state->columns() - std::ssize(screening.constant_columns) - std::ssize(screening.rare_columns);
    if (state->n_components() == std::min(varying, state->rows - 1))
        state->warnings.push_back(
            fmt::format("nothing can be dropped, so all are kept: {}", counted(state->n_components(), "component")));
    return state;
}

}  // namespace lowdim::methods::pca
