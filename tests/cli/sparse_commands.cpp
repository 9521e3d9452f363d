// The command on sparse files, and the right answers for the real ones.
#include <fstream>

#include "support/command.hpp"
#include "support/files.hpp"
#include "support/pca_checks.hpp"

namespace test {
namespace {

nlohmann::json fitted(const std::string& method, std::string_view file, const std::string& options) {
    const std::filesystem::path path = data_file(file);
    return run_lowdim(Scratch(),
                      fmt::format("fit {} '{}' {} --json --device {}", method, path.string(), options, device_name()))
        .json();
}

void check_values(const nlohmann::json& found, const Vector& expected) {
    CHECK(largest_relative_difference(found.get<Vector>(), expected) < 1e-6);
}

}  // namespace

TEST_CASE("each small sparse or single-cell file has its known shape and variance", "[cells]") {
    std::ifstream answers(data_file("answers.json"));
    Index tried = 0;
    for (const nlohmann::json& answer : nlohmann::json::parse(answers)) {
        const std::string file = answer["file"];
        if ((!file.starts_with("sparse/") && !file.starts_with("single-cell/")) || answer["columns"] > 1000) continue;
        CAPTURE(file);
        const Table table = read_table({data_file(file)});
        CHECK(std::pair(table.values.rows(), table.values.columns()) ==
              std::pair<Index, Index>(answer["rows"], answer["columns"]));
        // The simulator is slow, and a file's other forms would take the same route.
        if (simulated() && table.values.nonzeros() > 2000 && !file.ends_with("10x-v3.h5")) continue;
        check_values(fit_pca(device(), table.values, {.keep = 1}).explained_variance(), {answer["top_variance"]});
        ++tried;
    }
    CHECK(tried >= 10);
}

TEST_CASE("PBMC 3k, from its counts to scores", "[pbmc]") {
    check_values(fitted("pca", "single-cell/pbmc3k_raw.h5ad", "--normalize 10000 --log1p -k 3")["explained_variance"],
                 {88.7278955, 31.4429133, 22.4786903});
    if (simulated()) return;
    check_values(fitted("pca", "single-cell/pbmc3k_raw.h5ad", "-k 3 --memory 8M")["explained_variance"],
                 {4825.74925, 3806.76399, 1027.06351});
}

TEST_CASE("20 Newsgroups, centred and not", "[newsgroups]") {
    check_values(fitted("svd", "sparse/20news-train.mtx.gz", "-k 3")["singular_values"],
                 {4945.16768, 1016.90163, 864.764999});
    if (simulated()) return;
    check_values(fitted("pca", "sparse/20news-train.mtx.gz", "-k 3")["explained_variance"],
                 {1787.96664, 91.6506557, 65.132323});
}

TEST_CASE("layers, genomes and the columns of obs", "[cells][cpu]") {
    const auto file = [](std::string_view name) { return std::vector{data_file("single-cell") / name}; };
    const auto refused = [&](std::string_view name, const ReadOptions& options,
                             std::initializer_list<std::string_view> phrases) {
        check_error<Error>([&, paths = file(name)] { read_table(paths, options); }, phrases);
    };
    refused("anndata-0.11.4-no-x.h5ad", {}, {"no X", "save it again"});
    refused("10x-v2-multiple-genomes.h5", {}, {"'another_genome', 'hg19_chr21'", "`genome`"});
    refused("anndata-0.7.8-csr.h5ad", {.layer = "counts"}, {"`layer` is 'counts'", "'sparse'"});
    refused("pbmc68k-reduced-modern.h5ad", {.label = "type"}, {"`label` is 'type'", "'bulk_labels'"});
    check_values(
        fitted("pca", "single-cell/10x-v2-multiple-genomes.h5", "--genome another_genome -k 1")["explained_variance"],
        {0.340909091});
    check_values(
        fitted("pca", "single-cell/pbmc68k-reduced-anndata-0.6.h5ad", "--layer raw -k 1")["explained_variance"],
        {62.2789575});

    const auto tags = [&](std::string_view name, const char* label) {
        return tags_of(read_table(file(name), {.label = label}));
    };
    CHECK(tags("pbmc68k-reduced-modern.h5ad", "bulk_labels").front() == "1:AAAGCCTGGCTAAC-1|CD14+ Monocyte");
    CHECK(tags("pbmc68k-reduced-anndata-0.6.h5ad", "bulk_labels") ==
          tags("pbmc68k-reduced-modern.h5ad", "bulk_labels"));
    CHECK(tags("10x-v3-anndata-0.6.22-h5sparse.h5ad", "depth") == tags("10x-v3-anndata-0.12-csc.h5ad", "depth"));
    CHECK(read_table(file("10x-v3")).column_names == read_table(file("10x-v3.h5")).column_names);
}

TEST_CASE("a model with steps gives new counts the scores of its fit", "[command]") {
    const Scratch folder;
    folder.write("x.csv", "cell,a,b,c,d\n=1+1,1,0,3,9\nq,0,2,5,1\nr,4,4,0,1\ns,7,0,1,2\n");
    folder.write("new.csv", "d,c,cell,b,a\n18,6,=1+1,0,2\n");
    const std::string on = " --device " + device_name();
    const auto fit =
        run_lowdim(folder,
                   "fit svd x.csv --normalize 10 --log1p --top-variable 3 -m m -o a.h5ad --report a.html --json" + on)
            .json();
    CHECK(fit["columns"] == 4);
    CHECK(run_lowdim(folder, "info m --json").json()["steps"] == fit["steps"]);
    CHECK(run_lowdim(folder, "transform m new.csv -o b.csv" + on).status == 0);
    CHECK(folder.read("b.csv").starts_with("cell,SV1,SV2\n'=1+1,"));
    const Grid scores = values_of(read_table({folder.path() / "a.h5ad"}, {.layer = "X_svd"}));
    CHECK(largest_difference(values_of(read_table({folder.path() / "b.csv"})), first(scores, 1)) < 1e-12);
    CHECK(run_lowdim(folder, "inverse m a.h5ad -o c.npy" + on).status == 0);
    CHECK(read_table({folder.path() / "c.npy"}).values.columns() == fit["steps"]["columns_kept"]);

    folder.write("y.svm", "1 1:2 2:1\n0 2:5\n");
    CHECK(run_lowdim(folder, "fit zscale y.svm --no-center -o y.mtx" + on).status == 0);
    CHECK(values_of(read_table({folder.path() / "y.mtx"})) == Grid{{2, 0.5}, {0, 2.5}});
}

}  // namespace test
