#include "support/command.hpp"

#include <cmath>

namespace test {

TEST_CASE("the example has dimension 5 both ways, with either optimiser", "[command]") {
    const std::string optimizer = GENERATE("conjugate", "sgd");
    const Scratch folder;
    std::string arguments = "analyze --json --device " + device_name() + " --optimizer " + optimizer;
    if (simulated() && optimizer == "sgd") {  // a fortieth of the rows, at forty times the rate
        run_lowdim(folder, "generate low-rank --rows 2500 -o small.npy");
        arguments += " small.npy --learning-rate 4e-5";
    }
    const nlohmann::json result = run_lowdim(folder, arguments).json();
    CHECK(result["dimension"]["spectrum"] == 5);
    CHECK(result["dimension"]["network"] == 5);
    CHECK(result["dimension"]["clear"] == true);
    CHECK(std::abs(result["dimension"]["manifold"].get<double>() - 5) < 0.5);
    CHECK(result["device"] == device().info().id);
    CHECK(result["columns"] == 20);
    CHECK(result["eigenvalues"].size() == 20);
    CHECK(result["train_mse"].size() == 6);
    CHECK(std::abs(result["validation_mse"][5].get<double>() - 0.0135) < 0.001);
    CHECK(largest_difference(result["alignment"].get<Vector>(), Vector(5, 1.0)) < 1e-3);
    CHECK(result["seconds"]["fit"] > 0);
    CHECK_FALSE(result.contains("test_mse"));
}

TEST_CASE("generated files are analyzed, stacked and split three ways", "[command]") {
    const Scratch folder;
    const std::string on_device = " --device " + device_name();
    const std::string generate = "generate low-rank --rows 500 --columns 9 --rank 2 --seed 4" + on_device;
    CHECK(run_lowdim(folder, generate + " -o a.npy --json").json()["rows"] == 500);
    CHECK(run_lowdim(folder, generate + " -o b.csv --quiet").err.empty());

    const Outcome outcome =
        run_lowdim(folder, "analyze --drop 1,2 a.npy b.csv --split 70/15/15 --max-nodes 1 --json" + on_device);
    const nlohmann::json result = outcome.json();
    CHECK(result["rows"] == 1000);
    CHECK(result["columns"] == 7);
    CHECK(result["split"] == nlohmann::json{{"training", 700}, {"validation", 150}, {"test", 150}});
    CHECK(result["test_mse"].size() == 2);
    CHECK(result["stop"] == "max_nodes");
    CHECK(contains(result["warnings"].dump(), "stopped by --max-nodes at 1"));
    CHECK(contains(outcome.err, "warning: the network was stopped by --max-nodes"));
}

TEST_CASE("the text result gives the answer, the nodes and the plots", "[usage][cpu]") {
    const Scratch folder;
    const Outcome outcome = run_lowdim(folder, "analyze");
    CHECK(outcome.status == 0);
    CHECK(contains(outcome.out, "Intrinsic dimension: 5, both ways"));
    CHECK(contains(outcome.out, "Components for 90%, 95%, 99% of the variance: 5, 5, 5"));
    CHECK(contains(outcome.out, "|cos|"));
    CHECK(contains(outcome.out, "^5"));
    CHECK(contains(outcome.err, "using the CPU"));

    folder.write("constant.csv", "1,2\n1,2\n1,2\n1,2\n");
    CHECK(contains(run_lowdim(folder, "analyze constant.csv").out, "Intrinsic dimension: 0"));
}

TEST_CASE("help, version and devices", "[usage][cpu]") {
    const Scratch folder;
    CHECK(run_lowdim(folder, "--version").out == "lowdim " + std::string(version()) + "\n");
    CHECK(contains(run_lowdim(folder, "--help").out, "analyze"));
    CHECK(contains(run_lowdim(folder, "analyze --help").out, "--min-gain"));
    CHECK(run_lowdim(folder, "devices --threads 1 --json").json()["devices"][0]["cores"] == 1);
    CHECK(contains(run_lowdim(folder, "devices").out, "cuda"));
}

TEST_CASE("wrong usage exits with 2 and a failure with 1, and neither prints a result", "[usage][cpu]") {
    const auto [arguments, status, phrase] = GENERATE(table<std::string, int, std::string>({
        {"", 2, "analyze"},
        {"analyse", 2, "analyse"},
        {"analyze --split 80", 2, "--split is '80'"},
        {"analyze missing.csv --split 80/30", 2, "--split is 80% / 30%"},
        {"analyze --max-nodes 0", 2, "--max-nodes is 0"},
        {"analyze --min-gain lots", 2, "must be a number"},
        {"analyze --seed -1", 2, "--seed is '-1'"},
        {"analyze --threads -2", 2, "--threads is -2"},
        {"analyze --device gpu", 2, "auto, cpu, cuda"},
        {"analyze --learning-rate 0.1", 2, "--optimizer sgd"},
        {"analyze --label last", 2, "no DATA"},
        {"generate low-rank", 2, "--output"},
        {"generate low-rank --rows 10 -o x.txt", 2, ".npy, .csv"},
        {"analyze missing.csv", 1, "cannot open missing.csv"},
        {"analyze one.csv", 1, "only 1 row"},
        {"analyze .", 1, "directory"},
        {"analyze --device cuda:999", 1, "error: "},
        {"analyze --optimizer sgd --learning-rate 0.01", 1, "diverged"},
        {"analyze --json >/dev/full", 1, "cannot write"},
    }));
    const Scratch folder;
    folder.write("one.csv", "1,2,3\n");
    const Outcome outcome = run_lowdim(folder, arguments);
    CAPTURE(arguments, outcome.err);
    CHECK(outcome.status == status);
    CHECK(contains(outcome.err, phrase));
    CHECK(outcome.out.empty());
}

}  // namespace test
