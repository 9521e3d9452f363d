// fit, transform, inverse and info.
#include "support/command.hpp"
#include "support/files.hpp"
#include "support/pca_checks.hpp"
#include "support/random_reference.hpp"

namespace test {
namespace {

Grid read_grid(const std::filesystem::path& path) {
    return to_grid(read_table({path}, {.dtype = Dtype::f64}).samples().view<double>());
}

}  // namespace

TEST_CASE("a model goes from fit to transform to inverse", "[command]") {
    const auto [method, kind, count] = GENERATE(table<std::string, std::string, Index>({
        {"zscale", "zscale", 6},
        {"pca --variance 0.999 --scale --whiten", "pca", 2},
        {"pca -k mle --solver svd", "pca", 2},
        {"pca -k 2 --batch-size 7", "pca", 2},
        {"network -k 2", "network", 2},
    }));
    CAPTURE(method);
    const Scratch folder;
    const std::string tail = " --json --device " + device_name();
    Data<double> data(offset_low_rank(101, 6, 2, 1e-4));
    write_matrix(folder.path() / "x.csv", data.view());

    const nlohmann::json fit = run_lowdim(folder, "fit " + method + " x.csv -m model -o fitted.npy" + tail).json();
    CHECK(fit["rows"] == 101);
    CHECK(fit["columns"] == 6);
    CHECK(fit["n_components"] >= count);
    CHECK(fit["device"] == device().info().id);
    CHECK(fit["warnings"].empty());
    CHECK(fit["seconds"]["transform"] > 0);

    const nlohmann::json info = run_lowdim(folder, "info model --json").json();
    CHECK(info["kind"] == kind);
    CHECK(info["format_version"] == 1);
    CHECK(info["n_components"] == fit["n_components"]);
    CHECK(contains(run_lowdim(folder, "info model").out, "6 "));

    CHECK(run_lowdim(folder, "transform model x.csv -o scores.csv --errors errors.npy" + tail).json()["rows"] == 101);
    CHECK(read_grid(folder.path() / "scores.csv") == read_grid(folder.path() / "fitted.npy"));
    CHECK(largest_difference(read_grid(folder.path() / "errors.npy"), Grid(101, {0})) < 1e-5);
    CHECK(run_lowdim(folder, "inverse model scores.csv -o back.npy" + tail).status == 0);
    CHECK(largest_difference(read_grid(folder.path() / "back.npy"), data.stored()) < 2e-3);
}

TEST_CASE("fit pca reports its variances and its solver", "[command]") {
    const Scratch folder;
    folder.write("x.csv", "name,a,b\np,3,0\nq,-3,0\nr,0,1\ns,0,-1\n");
    const std::string fit = "fit pca x.csv --label name --device " + device_name();
    const nlohmann::json result = run_lowdim(folder, fit + " --json").json();
    CHECK(result["solver"] == "covariance");
    CHECK(largest_difference(result["explained_variance"].get<Vector>(), {6, 2.0 / 3}) < 1e-12);
    CHECK(largest_difference(result["explained_variance_ratio"].get<Vector>(), {0.9, 0.1}) < 1e-12);
    CHECK(result["seconds"]["transform"] == 0);
    const Outcome text = run_lowdim(folder, fit + " -k 1 --solver randomized");
    CHECK(contains(text.out, "1 component, with 90.00% of the variance"));
    CHECK(contains(text.out, "by the randomized solver, to a residual"));
}

TEST_CASE("a projection goes through every command, and repeats byte for byte", "[command]") {
    const std::string kind = GENERATE("gaussian", "sparse", "hadamard");
    const Scratch folder;
    const std::string tail = " --json --device " + device_name();
    Data<double> data(low_rank(20, 200, 5, 1));
    write_matrix(folder.path() / "x.npy", data.view());
    const std::string fit = "fit " + kind + " x.npy --eps 0.6 --seed 4294967299 -m model -o scores.npy" + tail;

    const nlohmann::json result = run_lowdim(folder, fit).json();
    CHECK(result["n_components"] == 110);
    CHECK(result["distortion"]["pairs"] == 190);
    CHECK(result["distortion"]["within_eps"] == 1);
    CHECK(result["distortion"]["median"] < result["distortion"]["worst"]);
    CHECK(result["seconds"]["distortion"] > 0);
    const Grid matrix = kind == "sparse"     ? sparse_matrix(4294967299, 110, 200, 1 / std::sqrt(200))
                        : kind == "gaussian" ? gaussian_matrix(4294967299, 110, 200)
                                             : hadamard_matrix(4294967299, 110, 200);
    CHECK(largest_difference(read_grid(folder.path() / "scores.npy"), product(data.stored(), transpose(matrix))) <
          1e-4);

    const std::string bytes = folder.read("scores.npy") + folder.read("model");
    CHECK(run_lowdim(folder, fit).status == 0);
    CHECK(run_lowdim(folder, "transform model x.npy -o again.npy" + tail).status == 0);
    CHECK(folder.read("again.npy") + folder.read("model") == bytes);

    CHECK(run_lowdim(folder, "info model --components matrix.npy" + tail).json()["kind"] == kind);
    CHECK(largest_difference(read_grid(folder.path() / "matrix.npy"), matrix) < 1e-6);
    CHECK(run_lowdim(folder, "inverse model scores.npy -o back.npy" + tail).status == 0);
    CHECK(largest_difference(product(read_grid(folder.path() / "back.npy"), transpose(matrix)),
                             read_grid(folder.path() / "scores.npy")) < 1e-4);
    CHECK(contains(run_lowdim(folder, "fit " + kind + " x.npy -k 9").out, "of the pairs are within the --eps of 0.1"));
}

TEST_CASE("a distortion that cannot be measured costs no model", "[usage][cpu]") {
    const Scratch folder;
    Data<float> data({Vector(500, 3e38), Vector(500, 1)});
    write_matrix(folder.path() / "x.npy", data.view());
    const nlohmann::json result = run_lowdim(folder, "fit gaussian x.npy -k 3 -m model --json").json();
    CHECK(result["distortion"]["within_eps"].is_null());
    CHECK(warns(result["warnings"], "could not be measured"));
    CHECK(load<RandomProjection>(folder.path() / "model").n_components() == 3);
}

TEST_CASE("transform holds a file to the fit's column names", "[usage][cpu]") {
    const Scratch folder;
    const std::string rows = "1,2\n4,6\n9,7\n";
    const auto transform = [&](const std::string& header) {
        folder.write("new.csv", header + rows);
        return run_lowdim(folder, "transform model new.csv -o out.csv --quiet");
    };
    folder.write("x.csv", "a,b\n" + rows);
    REQUIRE(run_lowdim(folder, "fit pca x.csv -m model").status == 0);
    CHECK(run_lowdim(folder, "info model --json").json()["column_names"] == nlohmann::json{"a", "b"});
    CHECK(transform("").err.empty());
    CHECK(transform("a,b\n").err.empty());
    CHECK(folder.read("out.csv").starts_with("PC1,PC2\n"));
    CHECK(contains(transform("a,c\n").err, "error: the model needs the column 'b'"));

    folder.write("swapped.csv", "b,a\n2,1\n6,4\n7,9\n");
    CHECK(run_lowdim(folder, "transform model swapped.csv -o swapped_scores.csv --quiet").err.empty());
    CHECK(folder.read("swapped_scores.csv") == folder.read("out.csv"));
}

TEST_CASE("a command that cannot do its work says why, and writes nothing", "[usage][cpu]") {
    const auto [arguments, status, phrase] = GENERATE(table<std::string, int, std::string>({
        {"fit x.csv", 2, "subcommand: zscale, pca"},
        {"fit pca x.csv --solver svd --tolerance 0.1", 2, "--tolerance has no effect"},
        {"fit pca", 2, "DATA"},
        {"fit pca x.csv -k 0.95", 2, "--variance"},
        {"fit pca x.csv -k 2 --variance 0.9", 2, "excludes"},
        {"fit pca missing.csv --variance 95", 2, "--variance is 95"},
        {"fit pca x.csv -k 4 -m out", 2, "from 1 to 3"},
        {"fit pca x.csv --solver randomized", 2, "must be a count"},
        {"fit pca x.csv --batch-size 0", 2, "--batch-size is 0"},
        {"fit pca missing.csv --batch-size 2 --solver svd", 2, "--solver is svd"},
        {"fit pca x.csv -m out -o scores.txt", 2, ".npy, .csv"},
        {"fit pca x.csv -m out -o none/scores.csv", 1, "cannot write none/scores.csv"},
        {"fit pca x.csv -o ./x.csv", 2, "would replace it"},
        {"fit pca x.csv --report x.csv", 2, "end in .html"},
        {"fit lle x.csv --memory 1G", 2, "--memory"},
        {"fit network x.csv -k 2 --max-nodes 3", 2, "excludes"},
        {"fit gaussian x.csv -m out", 2, "no --eps reduces it, so choose a count with --keep"},
        {"fit gaussian x.csv -k 2 --density 0.5", 2, "--density"},
        {"fit sparse missing.csv --density 0", 2, "--density is 0"},
        {"transform model x.csv", 2, "give -o"},
        {"transform model x.csv --drop 1 -o out.csv", 1, "has 2 columns, but the model takes 3"},
        {"transform x.csv model -o out.csv", 1, "not a model file"},
        {"inverse model x.csv -o out.csv", 1, "has 3 columns, but the model takes 2"},
        {"info missing", 1, "cannot open missing"},
    }));
    const Scratch folder;
    folder.write("x.csv", "1,2,3\n4,6,5\n9,7,8\n2,0,5\n");
    Data<double> data(awkward(5, 3));
    save(fit_pca(device(), data.samples(), {.keep = 2}), folder.path() / "model");
    const Outcome outcome = run_lowdim(folder, arguments);
    CAPTURE(arguments, outcome.err);
    CHECK(outcome.status == status);
    CHECK(contains(outcome.err, phrase));
    CHECK(outcome.out.empty());
    CHECK(files_in(folder) == 4);  // with stdout and stderr
}

}  // namespace test
