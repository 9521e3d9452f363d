// The page that --report writes.
#include "support/command.hpp"
#include "support/files.hpp"

namespace test {
namespace {

std::string report_of(const Scratch& folder, const std::string& arguments) {
    const Outcome outcome = run_lowdim(folder, arguments + " --report page.html --device " + device_name());
    CAPTURE(arguments, outcome.err);
    REQUIRE(outcome.status == 0);
    const std::string page = folder.read("page.html");
    for (const char* unwanted : {"<script", "src=", "href=", "url(", "@import", "nan", "inf\"", "inf "})
        CHECK_FALSE(contains(page, unwanted));
    CHECK(page.size() < 2'000'000);
    return page;
}

}  // namespace

TEST_CASE("a report opens with the answer, and shows what applies", "[report]") {
    const auto [arguments, phrases] = GENERATE(table<std::string, Strings>({
        {"analyze",
         {"<h1>The 12 columns of x.csv span 3 dimensions.", "dimension: 3", "Cumulative variance", "validation",
          "Alignment with the eigenvectors", "before and after z-scaling"}},
        {"fit zscale", {"<h1>The 12 columns of x.csv are z-scaled", "before and after z-scaling"}},
        {"fit pca -k 2", {"<h1>2 principal components hold", "kept: 2", "The first two scores", "component 2"}},
        {"fit network -k 1", {"to 1 hidden node.", "Error against hidden nodes", "The one score"}},
        {"fit gaussian -k 6", {"<h1>A Gaussian random projection", "pairs of rows"}},
        {"fit lle", {"<h1>A locally linear embedding", "The embedding"}},
    }));
    const Scratch folder;
    folder.write("x.csv", csv_of(low_rank(300, 12, 3, 0.01)));
    const std::string page = report_of(folder, arguments + " x.csv");
    for (const std::string& phrase : phrases) {
        CAPTURE(arguments, phrase);
        CHECK(contains(page, phrase));
    }
}

TEST_CASE("a report's share of the variance is the true one", "[report]") {
    const Scratch folder;
    folder.write("x.csv", "3,0\n-3,0\n0,1\n0,-1\n");
    CHECK(contains(report_of(folder, "fit pca x.csv -k 1"), "1 principal component holds 90.0% of the variance"));
}

TEST_CASE("names and labels stay text in a report, which stays small however many there are", "[usage][cpu]") {
    std::string text = "<script>a,b&c,\"k\"\"ind\"\n";
    for (int i = 0; i < 8000; ++i) text += fmt::format("{},{},<script>{}{}\n", i % 17, i % 5, i, std::string(300, '<'));
    const Scratch folder;
    folder.write("<script>.csv", text);
    const std::string page = report_of(folder, "fit pca '<script>.csv' --label last");
    for (const char* phrase : {"&#60;script&#62;a", "b&#38;c", "coloured by k&#34;ind", "a sample of 3000 rows"})
        CHECK(contains(page, phrase));
}

TEST_CASE("a report shows images beside their reconstructions", "[usage][cpu]") {
    std::string pixels;
    for (Index i = 0; i < Index{6} * 300 * 300; ++i) pixels += static_cast<char>(i * i % 251);
    const Scratch folder;
    folder.write("x.npy", npy("|u1", "6, 300, 300", pixels));
    CHECK(contains(report_of(folder, "fit pca x.npy -k 2"), "class=\"pairs\""));
}

TEST_CASE("a report survives data with no spread, or a huge one", "[usage][cpu]") {
    const Scratch folder;
    folder.write("x.csv", GENERATE("1,2\n1,2\n1,2\n", "1e100,1e-100\n-1e100,0\n5,2e-100\n"));
    CHECK(contains(report_of(folder, "fit zscale x.csv"), "<h1>"));
}

}  // namespace test
