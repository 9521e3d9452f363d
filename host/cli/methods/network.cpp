#include "cli/methods/method.hpp"

namespace lowdim::cli {
namespace {

std::optional<Split> to_split(const std::string& text) {
    std::vector<double> shares;
    for (const std::string& piece : CLI::detail::split(text, '/')) {
        const auto percent = to_number<double>(piece);
        if (!percent) return std::nullopt;
        shares.push_back(*percent / 100);
    }
    if (shares.size() != 2 && shares.size() != 3) return std::nullopt;
    return Split{shares[0], shares[1], shares.size() == 3 ? shares[2] : 0};
}

class NetworkMethod final : public Method {
public:
    NetworkMethod() : Method({"network", "A linear auto-associative network, grown one node at a time", "node"}) {}

    void add_options(CLI::App& app) override {
        app.add_flag("--scale")->description("No effect: this method always z-scales");
        add_network(app, options_);
        const auto with_count = [this](const std::string& text) -> std::optional<Index> {
            options_.min_gain = 0;
            return to_number<Index>(text);
        };
        add_parsed(app, "-k,--keep", "N", options_.max_nodes, "Grow this many nodes: --max-nodes N with --min-gain 0",
                   with_count, "a whole number")
            ->excludes("--max-nodes")
            ->excludes("--min-gain");
    }

    void prepare(Input& /*input*/, const Group& ranks) const override { check(options_, ranks); }

    double operations(const Samples& samples, bool /*with_scores*/) const override {
        return fit_operations(samples, options_);
    }

    Model fit(const Job& job, const Settings& settings, ProgressBar& bar) const override {
        return fit_network(*job.group, job.device, job.samples(), with_settings(options_, settings, bar));
    }

    Json describe(const Model& fitted) const override { return to_json(fitted.as<Network>().value().growth()); }

    void print(const Model& fitted) const override {
        const Network network = fitted.as<Network>().value();
        const Growth& growth = network.growth();
        fmt::print("A network from {} to {}\n", counted(network.columns_after_steps(), "z-scaled column"),
                   counted(network.n_components(), "node"));
        fmt::print("fitted on {} training and {} validation rows\n", growth.rows.training, growth.rows.validation);
        fmt::print("\n{:>9}{:>14}{:>16}{}\n", "nodes", "train MSE", "validation MSE",
                   growth.test_mse.empty() ? "" : "      test MSE");
        print_abridged(network.n_components() + 1, [&](Index nodes) {
            return fmt::format("{:>9}{:>14.6g}{:>16.6g}{}", nodes, growth.train_mse[nodes],
                               growth.validation_mse[nodes],
                               growth.test_mse.empty() ? "" : fmt::format("{:>14.6g}", growth.test_mse[nodes]));
        });
    }

    Samples components(const Model& fitted, const Settings& /*settings*/) const override {
        return fitted.as<Network>().value().encoder();
    }

private:
    NetworkOptions options_;
};

}  // namespace

std::shared_ptr<Method> network_method() { return std::make_shared<NetworkMethod>(); }

void add_network(CLI::App& app, NetworkOptions& network) {
    app.option_defaults()->group("Network");
    add_parsed(app, "--split", "A/B[/C]", network.split, "Percent of the rows for training/validation/test [80/20]",
               to_split, "two or three percentages, such as 80/20 or 70/15/15");
    add_number<double>(app, "--min-gain", network.min_gain,
                       "Stop at a node that removes less than this share of the starting validation MSE [where nodes "
                       "no longer help to predict held-out cells]");
    add_number<Index>(app, "--max-nodes", network.max_nodes, "Stop at this many nodes [no cap]");
    add_choice<Optimizer>(app, "--optimizer", network.optimizer, "How a node is trained [conjugate]",
                          {{"conjugate", Optimizer::conjugate}, {"sgd", Optimizer::sgd}});
    add_number<Index>(app, "--max-epochs", network.max_epochs, "The most epochs for one node");
    const CLI::Option* rate =
        add_number<double>(app, "--learning-rate", network.learning_rate, "sgd: the rate per sample");
    const CLI::Option* batch = add_number<Index>(app, "--batch-size", network.batch_size,
                                                 "sgd: rows per step [4096; fewer above 183 columns]");
    app.parse_complete_callback([=, &network] {
        if (network.optimizer != Optimizer::sgd)
            refuse_if_given({rate, batch}, "has no effect without --optimizer sgd");
    });
}

Json to_json(const Growth& growth) {
    Json result{
        {"split",
         {{"training", growth.rows.training}, {"validation", growth.rows.validation}, {"test", growth.rows.test}}},
        {"stop", name_of(growth.stop)},
        {"epochs", Json::array()},
        {"converged", Json::array()},
        {"train_mse", growth.train_mse},
        {"validation_mse", growth.validation_mse}};
    if (!growth.test_mse.empty()) result["test_mse"] = growth.test_mse;
    if (!growth.held_out_mse.empty()) result["held_out_mse"] = growth.held_out_mse;
    for (const NodeTraining& node : growth.nodes) {
        result["epochs"].push_back(node.epochs);
        result["converged"].push_back(node.converged);
    }
    return result;
}

}  // namespace lowdim::cli
