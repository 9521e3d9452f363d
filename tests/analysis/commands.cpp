// The command's gaps, weights, labels and diagnostics.
#include "support/command.hpp"
#include "support/files.hpp"
#include "support/pca_reference.hpp"

namespace test {
namespace {

/// Columns a to e, after a name and a kind. `edit` may change each cell's text.
std::string named_csv(const Grid& x, const std::function<std::string(Index, Index, std::string)>& edit = {}) {
    std::string text = "name,kind,a,b,c,d,e\n";
    for (Index i = 0; i < std::ssize(x); ++i) {
        text += fmt::format("r{},{}", i + 1, i % 2 == 0 ? "even" : "odd");
        for (Index j = 0; j < 5; ++j)
            text += "," + (edit ? edit(i, j, fmt::to_string(x[i][j])) : fmt::to_string(x[i][j]));
        text += '\n';
    }
    return text;
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

Table opened(const Scratch& folder, std::string_view name) { return read_table({folder.path() / name}); }

void check_fails(const Scratch& folder, const std::string& arguments, const Strings& phrases) {
    const Outcome outcome = run_lowdim(folder, arguments);
    CAPTURE(arguments, outcome.err);
    CHECK(outcome.status != 0);
    for (const std::string& phrase : phrases) CHECK(contains(outcome.err, phrase));
}

}  // namespace

TEST_CASE("a fit names its loadings, and the columns that put a row outside", "[diagnostics][cpu]") {
    Grid x = low_rank(200, 5, 2, 0.05);
    const Scratch folder;
    folder.write("x.csv", named_csv(x));
    const Outcome fit = run_lowdim(
        folder, "fit pca x.csv -k 2 -m model --components c.csv --loadings l.tsv --errors e.npy --row-shares s.csv");
    CHECK(contains(fit.out, "The leading loadings\n      PC1  +"));
    const Eigenpairs axes = principal_axes(scaled(x, false));
    CHECK(opened(folder, "c.csv").column_names == Strings{"a", "b", "c", "d", "e"});
    CHECK(largest_difference(values_of(opened(folder, "c.csv")), first(axes.vectors, 2)) < 1e-9);
    CHECK(first_line(folder.read("l.tsv")).starts_with("column\t"));
    CHECK(values_of(opened(folder, "l.tsv"))[3][0] == Approx(axes.vectors[0][3] * std::sqrt(axes.values[0])));
    CHECK(means(values_of(opened(folder, "e.npy")))[0] ==
          Approx((axes.values[2] + axes.values[3] + axes.values[4]) * 199 / 200));
    CHECK(tags_of(opened(folder, "s.csv"))[1] == "2:r2|odd");

    x[6][3] += 2;
    folder.write("new.csv", named_csv(x));
    const nlohmann::json result = run_lowdim(folder, "transform model new.csv --outliers o.csv --json").json();
    CHECK(result["outliers"]["rows"] < 10);
    const Table outliers = opened(folder, "o.csv");
    CHECK(outliers.column_names == Strings{"t2", "t2_limit", "q", "q_limit", "outside"});
    CHECK(values_of(outliers)[6][4] == 1);
    CHECK(tags_of(outliers)[6].starts_with("7:r7|even||d"));
}

TEST_CASE("gaps are filled in fitted and new rows, and other cells stay as they are", "[diagnostics][cpu]") {
    const Grid x = low_rank(120, 5, 2, 1e-3);
    const Scratch folder;
    folder.write("x.csv",
                 named_csv(x, [](Index i, Index j, const std::string& cell) { return i % 9 == j ? "NA" : cell; }));
    check_fails(folder, "fit pca x.csv", {"line 2", "--missing", "fit"});
    check_fails(folder, "fit lle x.csv --missing fit", {"--missing", "pca"});
    CHECK(run_lowdim(folder, "analyze x.csv --missing fit --json").json()["dimension"]["value"] == 2);
    REQUIRE(run_lowdim(folder, "fit pca x.csv -k 2 --filled f.csv -m model -o fitted.csv").status == 0);
    const Grid filled = values_of(opened(folder, "f.csv"));
    CHECK(first_line(folder.read("f.csv")) == "name,kind,a,b,c,d,e");
    CHECK(largest_difference(filled, x) < 0.05);
    CHECK(filled[0][1] == x[0][1]);

    const Outcome piped = run_lowdim(folder, "transform model x.csv -o - --filled g.csv");
    CHECK(piped.out == folder.read("fitted.csv"));
    CHECK(largest_difference(values_of(opened(folder, "g.csv")), filled) < 1e-12);
}

TEST_CASE("a column of weights is no feature, and a bad weight is named", "[diagnostics][cpu]") {
    const Scratch folder;
    folder.write("x.csv", "a,n,b\n0,2,5\n1,1,5\n4,1,5\n");
    const nlohmann::json fit = run_lowdim(folder, "fit pca x.csv --weights n --json").json();
    CHECK(fit["columns"] == 2);
    CHECK(fit["effective_rows"] == 4);
    CHECK(fit["explained_variance"][0].get<double>() == Approx(43. / 12));
    check_fails(folder, "fit gaussian x.csv -k 1 --weights n", {"--weights"});
    folder.write("x.csv", fmt::format("a,n,b\n0,2,5\n1,{},5\n4,1,5\n", GENERATE("-1", "", "many")));
    check_fails(folder, "fit zscale x.csv --weights n", {"row 2", "weight"});
}

TEST_CASE("labels come from a file of their own, by place or by name", "[diagnostics][cpu]") {
    const Scratch folder;
    folder.write("x.csv", "name,a,b\np,1,2\nq,,1\nr,3,7\ns,0,0\n");
    const std::string labels =
        GENERATE(std::string("7\n8\n9\n7\n"), "digit\n7\n8\n9\n7\n", "name,digit\ns,7\nr,9\nq,8\nt,1\np,7\n",
                 ",name,digit\n0,S,7\n1,R,9\n2,Q,8\n3,P,7\n", "digit\n7\n\n9\n7\n", npy("|u1", "4,", "\7\10\11\7"));
    const Table table =
        read_table({folder.path() / "x.csv"}, {.missing = Missing::drop, .labels = folder.write("labels", labels)});
    CHECK(tags_of(table) == Strings{"1:p|7", "3:r|9", "4:s|7"});
    CHECK(table.tags.label == 1);
}

TEST_CASE("labels that may belong to other rows are refused", "[diagnostics][cpu]") {
    const auto [labels, phrase] = GENERATE(table<std::string, std::string>({
        {"1\n2\n3\n", "3 lines, but the data has 4 rows"},
        {"digit\n1\n2\n3\n", "3 lines below 'digit'"},
        {"name,digit\ns,1\nr,2\nq,3\nq,4\np,5\n", "gives 'q' more than one label"},
        {"name,digit\ns,1\nr,2\nq,3\nt,4\n", "but not 'p'"},
    }));
    const Scratch folder;
    folder.write("x.csv", ",site,name,a,b\n0,u,p,1,2\n1,u,q,5,1\n2,v,r,3,7\n3,v,s,0,0\n");
    folder.write("labels", labels);
    check_fails(folder, "fit pca x.csv --labels labels", {phrase});
}

TEST_CASE("weights count in the means that fill gaps, and in a row's contribution", "[diagnostics][cpu]") {
    const Scratch folder;
    folder.write("x.csv", "a,n,b\n0,3,5\n8,1,1\n,1,2\n9999,0,3\n");
    const Table table = read_table({folder.path() / "x.csv"}, {.missing = Missing::mean, .weights = "n"});
    CHECK(values_of(table)[2][0] == Approx(2));
    REQUIRE(run_lowdim(folder, "fit pca x.csv -k 1 --weights n --missing mean --row-shares s.npy").status == 0);
    CHECK(4 * means(values_of(opened(folder, "s.npy")))[0] == Approx(1));
}

TEST_CASE("the Kamyr and fertility tables run, or say what to leave out", "[tables][cpu]") {
    const Scratch folder;
    const auto fit = [](std::string_view name) {
        return fmt::format("fit pca '{}' -k 2 --scale --missing fit --json", data_file(name).string());
    };
    CHECK(run_lowdim(folder, fit("missing/kamyr.csv")).json()["rows"] == 96);
    const std::string fertility = fit("missing/fertility.csv");
    check_fails(folder, fertility, {"'2012', '2013'", "--drop", "--min-cells"});
    CHECK(run_lowdim(folder, fertility + " --drop 2012,2013 --min-cells 2").json()["columns"] == 52);
}

}  // namespace test
