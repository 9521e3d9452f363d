// What a GPU's time goes to besides its kernels. Only the simulator counts these, so the cases are hidden.
#include "support/simulator.hpp"

namespace test {
namespace {

Index products(const Simulated& run, const char* type) { return run.ledger.at("product_operations").at(type); }

/// Beyond opening the device and uploading the rows, which waits twice, and closing cuBLAS.
Index waits_of_fit(const Simulated& run) { return run["host_waits"] - 3; }

}  // namespace

TEST_CASE("a command makes a bounded number of calls, and uploads its rows once", "[.][calls][cuda]") {
    const auto [command, launches, allocations, waits, copies] =
        GENERATE(table<std::string, Index, Index, Index, Index>({
            {"fit zscale -o y.npy", 3, 10, 4, 1},
            {"fit pca -k 5 --scale -o y.npy", 7, 21, 6, 1},
            {"fit pca -k 5 --solver svd", 4, 13, 6, 1},
            {"fit pca -k 5 --solver randomized", 8, 53, 12, 2},  // so little is left that a sweep measures it
            {"fit pca -k 5 --batch-size 100", 15, 26, 24, 1},
            {"fit network -k 5 -o y.npy", 14, 33, 8, 1},
            {"fit network -k 2 --optimizer sgd --learning-rate 5e-5", 14, 31, 8, 1},
            {"analyze", 14, 30, 8, 1},
            {"fit gaussian -k 5 -o y.npy", 4, 8, 7, 1},
            {"fit sparse -k 5 -o y.npy", 5, 10, 7, 1},
            {"fit lle", 7, 22, 6, 3},  // the lists of neighbours are twice the size of these rows
            {"fit umap --epochs 2", 8, 23, 6, 4},
        }));
    const Simulated run = Simulation({.rows = 1000}).command(command + " --device cuda", "GPUSIM_STATS=1");
    CAPTURE(command);
    CHECK(run["kernel_launches"] <= launches);
    CHECK(run["device_allocations"] <= allocations);
    CHECK(run["host_waits"] <= waits);
    CHECK(run.uploaded() < (2 * copies + 1) * 1000 * 20 * 4 / 2);
    CHECK(contains(run.err, " 0  device bytes held at exit"));
}

TEST_CASE("calls do not grow with the rows of a block, nor with the epochs of a node", "[.][calls][cuda]") {
    const auto check_same = [](const Simulated& few, const Simulated& many) {
        for (const char* what : {"kernel_launches", "device_allocations", "host_waits"}) CHECK(few[what] == many[what]);
    };
    const Simulation small({.rows = 1000});
    const std::string pca = "fit pca -k 5 -o y.npy --device cuda";
    check_same(small.command(pca), Simulation({.rows = 20'000}).command(pca));
    const std::string sgd = "fit network -k 1 --device cuda --optimizer sgd --max-epochs ";
    check_same(small.command(sgd + "3"), small.command(sgd + "30"));
}

TEST_CASE("PCA of resident rows keeps its moments and its bases on the device", "[.][calls][cuda]") {
    constexpr Index kRowBytes = Index{20'000} * 256 * 4;
    constexpr Index kModelBytes = Index{16 + 4} * 256 * 8;
    const Simulation folder({.rows = 20'000, .columns = 256});

    const Simulated exact = folder.scene("resident covariance");
    CHECK(waits_of_fit(exact) <= 4);
    CHECK(exact.downloaded() <= kModelBytes + 65'536);
    CHECK(exact.uploaded() - kRowBytes <= 65'536);
    CHECK(exact.ledger.at("factorisations") == nlohmann::json{{"syevdx", {256}}});

    const Simulated iterated = folder.scene("resident randomized");
    CHECK(waits_of_fit(iterated) <= 2 * std::stoi(iterated.out) + 4);
}

TEST_CASE("the waits of an analysis do not grow with its nodes", "[.][calls][cuda]") {
    const auto [columns, rank] = GENERATE(table<Index, Index>({{20, 2}, {60, 25}, {128, 30}}));
    const Simulated run = Simulation({.rows = 1000, .columns = columns, .rank = rank}).scene("resident analyze");
    REQUIRE(std::stoi(run.out) == rank);

    // The first eigenproblem is that of the training rows, and each other one a round of the noise fit.
    const auto eigenproblems = std::ssize(run.ledger.at("factorisations").value("syevd", std::vector<Index>()));
    CHECK(waits_of_fit(run) <= 12 + std::max<Index>(eigenproblems - 1, 0));
}

TEST_CASE("a transform of a few resident rows is one launch, and nothing else", "[.][calls][cuda]") {
    const Simulation folder({.rows = 100, .columns = 8, .rank = 3});
    const Simulated warm = folder.scene("serve 0");
    const Simulated served = folder.scene("serve 1000");
    CHECK(served["kernel_launches"] - warm["kernel_launches"] == 1000);
    for (const char* what : {"library_calls", "device_allocations", "pinned_allocations", "host_waits"})
        CHECK(served[what] == warm[what]);
    CHECK(served.uploaded() == warm.uploaded());
}

TEST_CASE("the products over the rows are of integers where the card and the shape repay that", "[.][calls][cuda]") {
    const Simulation floats({.rows = 600, .columns = 512});
    const Simulated run = floats.scene("resident auto");
    CHECK(products(run, "f32") + products(run, "f64") + products(run, "tf32") == 0);
    CHECK(products(run, "i8") > 0);

    const auto is_of_integers = [](const Samples& rows, const std::string& card) {
        return products(Simulation(rows).command("fit pca -k 2 --device cuda", card), "i8") > 0;
    };
    const Matrix<double> tall = generate_low_rank<double>(Device::cpu(), {.rows = 260, .columns = 256});
    CHECK(!is_of_integers(tall, ""));
    CHECK(is_of_integers(tall, "GPUSIM_FP64_RATIO=64"));
    CHECK(is_of_integers(generate_low_rank<float>(Device::cpu(), {.rows = 256, .columns = 300}), ""));
    CHECK(!is_of_integers(generate_low_rank<float>(Device::cpu(), {.rows = 300, .columns = 100}), ""));
    CHECK(products(floats.scene("resident auto", "GPUSIM_CC=103"), "i8") == 0);
}

TEST_CASE("a search for neighbours measures few more pairs than it finds", "[.][calls][cuda]") {
    // With every column twice the search takes the same course, and loads more only where it reads rows.
    constexpr Index kRows = 400;
    const Grid columns = transpose(low_rank(kRows, 64, 8, 0.1));
    const auto loaded = [](const Grid& x) {
        return Simulation(Data<float>(x).samples()).scene("resident neighbors")["bytes_loaded_by_kernels"];
    };
    Grid twice = columns;
    twice.insert(twice.end(), columns.begin(), columns.end());
    const Index rows_read = (loaded(transpose(twice)) - loaded(transpose(columns))) / (kRows * 64 * 4);
    CHECK(rows_read <= 2 * 13 + 8);  // two for each pair; the moments and the sketches take the rest
}

}  // namespace test
