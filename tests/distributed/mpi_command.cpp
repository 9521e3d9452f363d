// lowdim-mpi, under Open MPI's launcher.
#include "support/files.hpp"
#include "support/simulator.hpp"

namespace test {
namespace {

std::string launcher(int ranks) {
    return fmt::format(
        "timeout 120 mpirun --quiet --allow-run-as-root --oversubscribe --mca btl self,vader --mca pml ob1 -n {}",
        ranks);
}

Outcome run_ranks(int ranks, const Scratch& folder, const std::string& arguments) {
    return run_program("lowdim-mpi", folder, arguments + " --device " + device_name(), launcher(ranks));
}

}  // namespace

TEST_CASE("lowdim-mpi gives what lowdim does", "[.][mpi]") {
    const Scratch folder;
    const Grid x = low_rank(2000, 8, 3, 0.01);
    write_matrix(folder.path() / "a.npy", Data<double>(Grid(x.begin(), x.begin() + 1990)).view());
    folder.write("b.csv", csv_of(Grid(x.begin() + 1990, x.end())));
    const auto scores = [&](const char* name) { return values_of(read_table({folder.path() / name})); };

    const auto [ranks, fit] = GENERATE(table<int, std::string>({{3, "fit pca -k 3 --whiten a.npy b.csv"},
                                                                {2, "fit network a.npy b.csv --seed 3"},
                                                                {3, "fit zscale b.csv"},
                                                                {3, "fit pca -k 3 --solver svd a.npy b.csv"},
                                                                {2, "fit pca -k 2 a.npy --memory 50K"}}));
    const auto one = run_lowdim(folder, fit + " -o one.npy --json").json();
    const auto many = run_ranks(ranks, folder, fit + " -o many.npy -m model --json").json();
    CHECK(many["ranks"] == ranks);
    CHECK(many["rows"] == one["rows"]);
    CHECK(many["bytes_sent"] < 4000);
    CHECK(largest_difference(scores("many.npy"), scores("one.npy")) < 1e-6);

    CHECK(run_ranks(2, folder, "transform model b.csv a.npy -o many.csv").status == 0);
    CHECK(run_lowdim(folder, "transform model b.csv a.npy -o one.csv").status == 0);
    CHECK(largest_difference(scores("many.csv"), scores("one.csv")) < 1e-12);
}

TEST_CASE("a rank whose GPU is of no use takes another, or the CPU", "[.][ranks][cuda]") {
    const Simulation folder({.rows = 100});
    const auto fit = [&](const std::string& machine) {
        return run_program("lowdim-mpi", folder, "fit zscale x.npy --json", machine + " " + launcher(2)).json();
    };
    CHECK(fit("GPUSIM_DEVICES=2 GPUSIM_BUSY=0")["device"] == "cuda:1");
    const nlohmann::json old = fit("GPUSIM_OLD_DRIVER=1");
    CHECK(old["device"] == "cpu");
    CHECK(warns(old["warnings"], "the driver is too old"));
}

TEST_CASE("lowdim-mpi analyzes, but not the manifold", "[.][mpi]") {
    const Scratch folder;
    write_matrix(folder.path() / "x.npy", Data<float>(low_rank(2000, 8, 3, 0.01)).view());
    const nlohmann::json dimension = run_ranks(3, folder, "analyze x.npy --json").json()["dimension"];
    CHECK(dimension["range"] == nlohmann::json{3, 3});
    CHECK(dimension["clear"] == true);
    CHECK_FALSE(dimension.contains("manifold"));
}

TEST_CASE("lowdim-mpi ends on every rank with one message, and writes nothing", "[.][mpi]") {
    const auto [arguments, status, phrase] = GENERATE(table<std::string, int, std::string>({
        {"fit pca good.csv bad.csv", 1, "bad.csv: row 3, column 2"},
        {"fit pca good.csv none.csv", 1, "cannot open none.csv"},
        {"fit lle good.csv", 2, "fit this with lowdim"},
        {"fit network good.csv --optimizer sgd", 2, "--optimizer is sgd"},
        {"fit pca good.csv --report r.html", 2, "--report"},
    }));
    const Scratch folder;
    folder.write("good.csv", "1,2\n3,5\n6,4\n");
    folder.write("bad.csv", "1,2\n3,5\n6,x\n");
    const Outcome outcome = run_ranks(3, folder, arguments + " -m model -o out.npy");
    CAPTURE(arguments, outcome.err);
    CHECK(outcome.status == status);
    CHECK(contains(outcome.err, phrase));
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    CHECK(files_in(folder) == 4);  // with stdout and stderr
}

TEST_CASE("lowdim-mpi passes on what another rank has to say", "[.][mpi]") {
    const Scratch folder;
    folder.write("a.csv", csv_of(awkward(30, 3)));
    folder.write("b.csv", csv_of(awkward(30, 3)) + "Source: us\n");
    const Outcome outcome = run_ranks(2, folder, "fit zscale a.csv b.csv");
    CHECK(contains(outcome.err, "b.csv: skipped 1 line"));
    CHECK(outcome.err.find("nothing is written") == outcome.err.rfind("nothing is written"));
}

}  // namespace test
