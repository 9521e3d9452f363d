#include "cli/model_output.hpp"

#include "cli/methods/method.hpp"

namespace lowdim::cli {
namespace {

/// A column of text that names each row.
RowTags naming_rows(std::string heading, std::vector<std::string> names) {
    RowTags tags{.names = {std::move(heading)}, .first_names_rows = true};
    tags.open = [all = std::make_shared<const std::vector<std::string>>(std::move(names))] {
        return RowTags::Reader([all, tag = RowTag()]() mutable -> const RowTag& {
            tag.cells = {all->at(tag.input_row++)};
            return tag;
        });
    };
    return tags;
}

/// A row for each column, with its four figures for each component in turn.
std::pair<Matrix<double>, WriteOptions> loadings_table(const Pca& pca, const std::vector<std::string>& names) {
    const ColumnShares shares = column_shares(pca);
    const std::array parts{std::pair("_loading", &shares.loadings), std::pair("_correlation", &shares.correlations),
                           std::pair("_contribution", &shares.contributions), std::pair("_cos2", &shares.cos2)};
    Matrix<double> table(pca.columns_after_steps(), std::ssize(parts) * pca.n_components());
    WriteOptions options;
    for (Index k = 0; const std::string& score : score_names(pca, {})) {
        for (const auto& [suffix, values] : parts) {
            for (Index j = 0; j < table.rows(); ++j) table(j, std::ssize(options.column_names)) = (*values)(k, j);
            options.column_names.push_back(score + suffix);
        }
        ++k;
    }
    std::vector<std::string> row_names;
    for (Index j = 0; j < table.rows(); ++j) row_names.push_back(name_or_number(names, j));
    options.tags = naming_rows("column", std::move(row_names));
    return {std::move(table), std::move(options)};
}

}  // namespace

ModelOutputs::ModelOutputs(const MatrixFiles& wanted, const Model& model, const std::vector<std::string>& names,
                           const Settings& settings)
    : settings_(settings) {
    if (settings.group->rank() > 0) return;
    if (wanted.components) {
        const bool has_names = !names.empty() && model.has_inverse();
        write(*wanted.components, "components", method_of(model)->components(model, settings),
              has_names ? WriteOptions{names, naming_rows("component", score_names(model, {}))} : WriteOptions());
    }
    if (wanted.loadings) {
        const auto [table, options] = loadings_table(pca_for("loadings", model), names);
        write(*wanted.loadings, "loadings", table, options);
    }
}

void ModelOutputs::write(const std::filesystem::path& path, std::string_view what, const Samples& matrix,
                         const WriteOptions& options) {
    writers_.emplace_back(path, matrix, options).finish().flush();
    notes_.push_back(fmt::format("wrote the {} to {}", what, path.string()));
}

void ModelOutputs::commit() {
    for (MatrixWriter& writer : writers_) writer.finish().commit();
    for (const std::string& note : notes_) print_note(settings_, note);
}

}  // namespace lowdim::cli
