// What LLE and UMAP share: their need of all the rows, their search, and the account of both.
#pragma once

#include "cli/methods/method.hpp"

namespace lowdim::cli {

class EmbeddingMethod : public Method {
public:
    using Method::Method;

    bool holds_scores() const override { return true; }
    Samples components(const Model& fitted, const Settings& /*settings*/) const override {
        return fitted.as<Embedding>().value().embedding();
    }

protected:
    static void add_scale_and_search(CLI::App& app, auto& options) {
        app.add_flag("--scale,--standardize", options.standardize, "Z-scale the columns first");
        add_named(app, "--search", options.search, "For neighbours; auto is approximate where that saves much time",
                  {Search::exact, Search::approximate, Search::automatic});
    }

    void hold_all_rows(Input& input, const Group& ranks) const {
        check_alone(ranks);
        if (input.memory) fail<InvalidArgument>("{} needs all the rows at once, so it takes no `memory`", names.scores);
        input.read.memory = SIZE_MAX;
    }

    static Json describe_embedding(const Embedding& model, const Json& more) {
        Json result{{"rows", model.rows()},
                    {"distinct_rows", model.distinct_rows()},
                    {"n_neighbors", model.n_neighbors()},
                    {"standardize", model.standardized()}};
        if (const auto recall = model.search_recall()) result["search_recall"] = *recall;
        result.update(more);
        return result;
    }

    /// `how` and `outcome` end its first two lines.
    static void print_embedding(const Embedding& model, std::string_view title, std::string_view how,
                                std::string_view outcome) {
        fmt::print("{} from {} to {}, with {} and {}\n", title,
                   counted(model.columns_after_steps(), model.standardized() ? "z-scaled column" : "column"),
                   model.n_components(), counted(model.n_neighbors(), "neighbour"), how);
        fmt::print("fitted on {} rows{}, {}\n", model.rows(),
                   model.distinct_rows() < model.rows() ? fmt::format(" ({} distinct)", model.distinct_rows()) : "",
                   outcome);
        if (const auto recall = model.search_recall())
            fmt::print("An approximate search found {:.1f}% of a sample's true neighbours.\n", 100 * *recall);
    }
};

}  // namespace lowdim::cli
