// What a GPU's time goes to besides its kernels. Only the simulator counts these, so the cases are hidden.
#include <cstdlib>
#include <map>
#include <sstream>

#include "support/command.hpp"

namespace test {
namespace {

using Counts = std::map<std::string, Index>;

/// Of a command on 1,000 generated float32 rows of 20 columns, or as many as are asked for.
Counts count_calls(const std::string& command, Index rows = 1000) {
    if (!simulated()) skip("only the simulator counts calls");
    const Scratch folder;
    write_matrix(folder.path() / "x.npy", generate_low_rank<float>(Device::cpu(), {.rows = rows}));
    setenv("GPUSIM_STATS", "1", 1);
    const Outcome outcome = run_lowdim(folder, command + " x.npy --device cuda --quiet");
    unsetenv("GPUSIM_STATS");
    REQUIRE(outcome.status == 0);

    Counts counts;
    std::istringstream lines(outcome.err);
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        std::string source;
        std::string what;
        Index count = 0;
        if (words >> source >> count >> std::ws && std::getline(words, what)) counts[what] = count;
    }
    return counts;
}

}  // namespace

TEST_CASE("a fit makes a bounded number of calls, and uploads its rows once for each sweep", "[.][calls][cuda]") {
    const auto [command, launches, allocations, waits, sweeps] =
        GENERATE(table<std::string, Index, Index, Index, Index>({
            {"fit zscale -o y.npy", 3, 9, 5, 2},
            {"fit pca -k 5 --scale", 4, 12, 8, 1},
            {"fit pca -k 5 --solver svd", 4, 12, 6, 1},
            {"fit pca -k 5 --solver randomized", 7, 33, 16, 2},  // so little is left that a sweep measures it
            {"fit pca -k 5 --batch-size 100", 14, 22, 27, 1},
            {"fit network -k 5", 25, 57, 38, 1},
            {"fit network -k 2 --optimizer sgd --learning-rate 5e-5", 26, 51, 30, 1},
            {"analyze", 28, 99, 69, 1},
            {"fit gaussian -k 5 -o y.npy", 5, 10, 8, 2},
            {"fit sparse -k 5 -o y.npy", 5, 10, 8, 2},
            {"fit lle", 7, 18, 6, 3},  // the lists of neighbours are twice the size of these rows
        }));
    const Counts counts = count_calls(command);
    CAPTURE(command);
    CHECK(counts.at("kernel launches") <= launches);
    CHECK(counts.at("device allocations") <= allocations);
    CHECK(counts.at("host waits") <= waits);
    CHECK(counts.at("bytes copied host to device") < (2 * sweeps + 1) * 1000 * 20 * 4 / 2);
    CHECK(counts.at("device bytes held at exit") == 0);
}

TEST_CASE("calls do not grow with the rows of a block, nor with the epochs of a node", "[.][calls][cuda]") {
    const auto check_same = [](const Counts& few, const Counts& many) {
        for (const char* what : {"kernel launches", "device allocations", "host waits"})
            CHECK(few.at(what) == many.at(what));
    };
    check_same(count_calls("fit pca -k 5 -o y.npy"), count_calls("fit pca -k 5 -o y.npy", 50'000));
    const std::string sgd = "fit network -k 1 --optimizer sgd --max-epochs ";
    check_same(count_calls(sgd + "3"), count_calls(sgd + "30"));
}

}  // namespace test
