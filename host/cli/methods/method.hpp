#pragma once

#include "cli/job.hpp"
#include "cli/option_groups.hpp"
#include "core/wording.hpp"

namespace lowdim::cli {

/// All that the commands know of one method. It holds its own options.
class Method {
public:
    struct Names {
        const char* kind;  ///< of its models, and its subcommand
        const char* help;
        const char* scores;  ///< what their numbers follow, as in "PC1"; null if they keep the columns' names
        bool takes_weights = false;
        bool takes_gaps = false;
    };

    explicit Method(const Names& own) : names(own) {}
    virtual ~Method() = default;

    virtual void add_options(CLI::App& app) = 0;

    /// Refuses what no data could make valid, before any is read. It may change how that is done.
    virtual void prepare(Input& input, const Group& ranks) const = 0;

    virtual double operations(const Samples& samples, bool with_scores) const = 0;

    /// Settles the size of the fit by trials, if it was asked to.
    virtual std::optional<SizeChoice> choose_size(const Job& /*job*/, const Settings& /*settings*/,
                                                  ProgressBar& /*bar*/) {
        return {};
    }
    virtual Model fit(const Job& job, const Settings& settings, ProgressBar& bar) const = 0;

    /// Whether a model holds the scores of the rows that it was fitted on.
    virtual bool holds_scores() const { return false; }

    /// How a model changes the distances among the job's rows, if the method promises to keep them.
    virtual std::optional<Distortion> distortion(const Model& /*model*/, Job& /*job*/) const { return {}; }

    /// A model of this kind, as JSON and as text.
    virtual Json describe(const Model& model) const = 0;
    virtual void print(const Model& model) const = 0;

    /// What follows that, and any doubt about the fit. The names are those of the model's columns, if they have any.
    virtual void print_meaning(const Model& /*model*/, const std::vector<std::string>& /*names*/) const {}
    virtual std::optional<std::string> doubt(const Model& /*model*/, const std::vector<std::string>& /*names*/) const {
        return {};
    }

    /// What `--components` writes.
    virtual Samples components(const Model& model, const Settings& settings) const = 0;

    Names names;
};

std::shared_ptr<Method> zscale_method();
std::shared_ptr<Method> pca_method();
std::shared_ptr<Method> svd_method();
std::shared_ptr<Method> network_method();
std::shared_ptr<Method> projection_method(ProjectionKind kind);
std::shared_ptr<Method> lle_method();
std::shared_ptr<Method> umap_method();

inline std::vector<std::shared_ptr<Method>> all_methods() {
    using enum ProjectionKind;
    return {zscale_method(),
            pca_method(),
            svd_method(),
            network_method(),
            projection_method(gaussian),
            projection_method(sparse),
            projection_method(hadamard),
            lle_method(),
            umap_method()};
}

std::shared_ptr<const Method> method_of(const Model& model);

/// The keys that `fit` and `info` print for any model, which has these steps or is to get them.
Json to_json(const Model& model, const Steps& steps);

/// A model as text, after a line on its steps if it has any.
void print_model(const Model& model, const Steps& steps, const std::vector<std::string>& names);

/// The model as a PCA. Throws `InvalidArgument` for the `option` that needs one, if it is none.
Pca pca_for(std::string_view option, const Model& model);

/// A column's name, or else "column 3".
std::string name_or_number(const std::vector<std::string>& names, Index column);

/// "PC1", "PC2" and so on.
std::vector<std::string> score_names(const Model& model, const std::vector<std::string>& column_names);

/// Prints `line(i)` for the first lines of a table, and for its last.
void print_abridged(Index lines, const std::function<std::string(Index)>& line);

/// Throws `InvalidArgument` unless there is one rank, for a method that needs the rows themselves.
void check_alone(const Group& ranks);

// What other commands share with a method.
void add_network(CLI::App& app, NetworkOptions& network);
Json to_json(const Growth& growth);
Json to_json(const Distortion& distortion);
void print_distortion(const Distortion& distortion, const Model& model);

}  // namespace lowdim::cli
