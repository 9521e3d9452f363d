// The command loses no file, and garbles no message.
#include "support/command.hpp"
#include "support/files.hpp"

namespace test {

TEST_CASE("a data file in the place of a page or a model is left alone", "[usage][cpu]") {
    const Scratch folder;
    const std::string data = csv_of(awkward(30, 3));
    folder.write("a.csv", data);
    folder.write("b.csv", data);
    CHECK(contains(run_lowdim(folder, "analyze --report a.csv").err, "end in .html"));
    CHECK(contains(run_lowdim(folder, "fit pca -m a.csv b.csv").err, "no lowdim model"));
    CHECK(folder.read("a.csv") == data);
    for (int run = 0; run < 2; ++run) CHECK(run_lowdim(folder, "fit pca b.csv -m model").status == 0);
}

TEST_CASE("a closed or full stream neither spoils an output nor aborts", "[usage][cpu]") {
    const Scratch folder;
    folder.write("x.csv", "a\n1\n3\n");
    const auto [streams, status] =
        GENERATE(table<std::string, int>({{">&-", 1}, {"2>&-", 0}, {"2>/dev/full", 0}, {"<&- >&- 2>&-", 1}}));
    CHECK(run_lowdim(folder, "fit zscale x.csv -o z.csv " + streams).status == status);
    CHECK(folder.read("z.csv") == "a\n-1\n1\n");
    CHECK(run_lowdim(folder, "fit zscale absent.csv " + streams).status == 1);
}

TEST_CASE("an output is written through a symbolic link", "[usage][cpu]") {
    const Scratch folder;
    folder.write("x.csv", "a\n1\n3\n");
    std::filesystem::create_directory(folder.path() / "far");
    std::filesystem::create_symlink("far/z.csv", folder.path() / "z.csv");
    if (GENERATE(false, true)) folder.write("far/z.csv", "older");
    CHECK(run_lowdim(folder, "fit zscale x.csv -o z.csv").status == 0);
    CHECK(std::filesystem::is_symlink(folder.path() / "z.csv"));
    CHECK(folder.read("far/z.csv") == "a\n-1\n1\n");
}

TEST_CASE("the user's text stays text in a message", "[usage][cpu]") {
    const Scratch folder;
    folder.write("a `drop` b.csv", "a `label` b,\x1B[2J\n1,2\nx,3\n4,5\n");
    const std::string message = run_lowdim(folder, "fit pca 'a `drop` b.csv'").err;
    CHECK(contains(message, "a `drop` b.csv: row 2, column 1 (line 3, 'a `label` b')"));
    CHECK(contains(message, "--carry or --drop"));
    CHECK(!contains(run_lowdim(folder, "fit pca *.csv --label '\x1B[31m'").err, "\x1B"));
    CHECK(contains(run_lowdim(folder, "fit pca '\x1B[31m'").err, "\\x1b[31m"));
}

TEST_CASE("a network with no nodes turns its scores back into the mean", "[usage][cpu]") {
    const Scratch folder;
    folder.write("x.csv", csv_of(Grid(12, {2.5, 7})));
    const std::string scores = GENERATE("scores.csv", "scores.npy");
    REQUIRE(run_lowdim(folder, "fit network x.csv -m model --json -o " + scores).json()["n_components"] == 0);
    CHECK(run_lowdim(folder, "inverse model -o back.csv " + scores).status == 0);
    CHECK(values_of(read_table({folder.path() / "back.csv"})) == Grid(12, {2.5, 7}));
}

TEST_CASE("a row whose scores overflow is named as the input numbers it", "[usage][cpu]") {
    const Scratch folder;
    folder.write("x.csv", "a,b\n0.001,0.004\n0.003,0.002\n");
    Grid rows(5000, {0.5, 1.5});
    rows[7][0] = NAN;
    rows[4321][1] = 1e38;
    folder.write("new.csv", csv_of(rows));
    CHECK(run_lowdim(folder, "fit zscale x.csv -m model").status == 0);
    CHECK(contains(run_lowdim(folder, "transform model new.csv --dtype f32 --missing drop --memory 20K -o z.csv").err,
                   "row 4322 is so large"));
}

}  // namespace test
