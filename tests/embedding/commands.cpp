#include <fmt/format.h>

#include "support/command.hpp"
#include "support/neighbor_checks.hpp"

namespace test {
namespace {

Grid values_in(const Scratch& folder, std::string_view name) { return values_of(read_table({folder.path() / name})); }

}  // namespace

TEST_CASE("a picture goes from fit to its report, its score and new rows", "[neighbor_commands][cpu]") {
    const Scratch folder;
    const Grid x = swiss_roll(200);
    write_matrix(folder.path() / "x.npy", Data<double>(x).samples());
    const auto fit =
        run_lowdim(folder, "fit umap x.npy --epochs 50 --metric cosine -m model -o y.csv --report r.html --json")
            .json();
    CHECK(fit["n_epochs"] == 50);
    const Kept expected = brute_score(x, values_in(folder, "y.csv"), 10, Metric::cosine);
    const auto score = run_lowdim(folder, "score model x.npy --json").json();
    CHECK(score["recall"].get<double>() == Approx(expected.recall));
    CHECK(score["trustworthiness"].get<double>() == Approx(expected.trustworthiness));
    CHECK(contains(folder.read("r.html"), fmt::format("{:.3f}", expected.trustworthiness)));
    CHECK(contains(run_lowdim(folder, "score model x.npy --sample 50").out, " ± 0.0"));
    CHECK(run_lowdim(folder, "transform model x.npy -o -").out == folder.read("y.csv"));
    CHECK(
        contains(run_lowdim(folder, "info model").out, "UMAP from 3 columns to 2, with 15 neighbours and the cosine"));
    CHECK(contains(run_lowdim(folder, "transform model x.npy -k 1 -o z.npy").err, "--keep cannot shorten"));
    CHECK(run_lowdim(folder, "fit lle x.npy --variant ltsa --json").json()["variant"] == "ltsa");
}

TEST_CASE("vectors are sized by their recall, and written short, at unit length and in float16",
          "[neighbor_commands][cpu]") {
    const Scratch folder;
    write_matrix(folder.path() / "x.npy", Data<float>(low_rank(300, 20, 6, 0)).samples());
    const auto fit =
        run_lowdim(folder, "fit svd x.npy --recall 0.99 --metric dot -m model -o all.npy --report r.html --json")
            .json();
    CHECK(fit["n_components"] == 6);
    CHECK(fit["recall"]["sizes"][0]["recall"] < 0.5);
    CHECK(contains(folder.read("r.html"), "Recall against size"));
    CHECK(contains(run_lowdim(folder, "fit pca x.npy --recall 0.5 --metric dot").err, "the method is svd"));
    CHECK(contains(run_lowdim(folder, "fit pca x.npy --recall 0.9").out, "kept: the fewest that reach 0.9"));

    REQUIRE(run_lowdim(folder, "transform model x.npy -k 2 --unit-length --float16 -o short.npy").status == 0);
    Grid expected;
    for (const Vector& row : values_in(folder, "all.npy"))
        expected.push_back({row[0] / std::hypot(row[0], row[1]), row[1] / std::hypot(row[0], row[1])});
    CHECK(largest_difference(values_in(folder, "short.npy"), expected) < 0x1p-11);
    CHECK(folder.read("short.npy").size() == 128 + 300 * 2 * 2);

    CHECK(contains(run_lowdim(folder, "transform model x.npy --float16 -o short.csv").err, "--float16 needs a .npy"));
    folder.write("big.csv", "0,1\n1,0\n9e4,9e4\n");
    CHECK(contains(run_lowdim(folder, "fit svd big.csv --float16 -o big.npy").err, "row 3 has a result of 127279"));
    CHECK_FALSE(std::filesystem::exists(folder.path() / "big.npy"));
    folder.write("small.csv", "0,1e-9\n1e-9,0\n");
    CHECK(contains(run_lowdim(folder, "fit svd small.csv --float16 -o big.npy").err, "--float16 loses"));
    CHECK(contains(run_lowdim(folder, "score model x.npy --missing fit").err, "no true neighbours"));
    CHECK(run_lowdim(folder, "fit pca x.npy --metric dot").status == 2);
}

}  // namespace test
