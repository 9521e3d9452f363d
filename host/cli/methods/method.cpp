#include "cli/methods/method.hpp"

namespace lowdim::cli {

std::shared_ptr<const Method> method_of(const Model& model) {
    const auto methods = all_methods();
    return *std::ranges::find(methods, model.kind(), [](const auto& method) { return method->names.kind; });
}

Json to_json(const Model& model, const Steps& steps) {
    Json result{{"columns", steps.any() ? steps.columns : model.columns()},
                {"n_components", model.n_components()},
                {"kind", model.kind()}};
    if (steps.any()) {
        result["steps"] = {{"normalize", steps.normalize ? Json(*steps.normalize) : Json()},
                           {"log1p", steps.log1p},
                           {"columns_kept", model.columns_after_steps()},
                           {"tfidf", !steps.idf.empty()}};
    }
    result.update(method_of(model)->describe(model));
    return result;
}

void print_model(const Model& model, const Steps& steps, const std::vector<std::string>& names) {
    std::vector<std::string> done;
    if (steps.normalize) done.push_back(fmt::format("each row scaled to a total of {}", *steps.normalize));
    if (steps.log1p) done.emplace_back("log1p");
    if (!steps.kept.empty())
        done.push_back(fmt::format("the {} most variable of {} columns", steps.kept.size(), steps.columns));
    if (!steps.idf.empty()) done.emplace_back("tf-idf");
    if (steps.any()) fmt::print("First: {}\n", fmt::join(done, "; "));
    method_of(model)->print(model);
    method_of(model)->print_meaning(model, names);
}

Pca pca_for(std::string_view option, const Model& model) {
    if (const std::optional<Pca> pca = model.as<Pca>()) return *pca;
    refuse(option, "needs a PCA, but the model is of the kind {}", model.kind());
}

std::string name_or_number(const std::vector<std::string>& names, Index column) {
    return names.empty() || names[column].empty() ? fmt::format("column {}", column + 1) : names[column];
}

std::vector<std::string> score_names(const Model& model, const std::vector<std::string>& column_names) {
    const char* prefix = method_of(model)->names.scores;
    if (prefix == nullptr && !column_names.empty()) return column_names;
    std::vector<std::string> names;
    for (Index k = 1; k <= model.n_components(); ++k)
        names.push_back(fmt::format("{}{}", prefix != nullptr ? prefix : "x", k));
    return names;
}

void print_abridged(Index lines, const std::function<std::string(Index)>& line) {
    constexpr Index kMostLines = 20;
    for (Index i = 0; i < lines; ++i) {
        if (i == kMostLines - 2 && lines > kMostLines) {
            fmt::print("{:>9}\n", "...");
            i = lines - 1;
        }
        fmt::print("{}\n", line(i));
    }
}

void check_alone(const Group& ranks) {
    if (ranks.size() > 1)
        throw InvalidArgument(
            "ranks share only sums, which give zscale, pca, svd and network: fit this with lowdim, and transform here");
}

}  // namespace lowdim::cli
