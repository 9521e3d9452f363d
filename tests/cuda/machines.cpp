// Machines with several GPUs, busy ones, old ones and crowded ones. Only the simulator has them, so the cases are
// hidden.
#include "support/simulator.hpp"

namespace test {

TEST_CASE("only the GPU that was asked for is touched", "[.][machines][cuda]") {
    const Simulation folder({.rows = 200});
    const std::string machine = GENERATE("GPUSIM_DEVICES=3", "GPUSIM_DEVICES=3 GPUSIM_BUSY=0");
    CHECK(folder.command("fit pca -k 2 -o y.npy --device cuda:1", machine).ledger["devices_with_context"] ==
          std::vector{1});
    CHECK(folder.command("analyze --device cuda:2,1", machine).ledger["devices_with_context"] == std::vector{1, 2});
}

TEST_CASE("the caller's current device is restored, and a device may outlive main", "[.][machines][cuda]") {
    const Simulation folder({.rows = 200});
    CHECK(folder.scene("current 0", "GPUSIM_DEVICES=3").ledger["devices_with_context"] == std::vector{0, 1});
    CHECK(folder.scene("current 2", "GPUSIM_DEVICES=3").ledger["devices_with_context"] == std::vector{1, 2});
}

TEST_CASE("auto passes over a GPU that does not work, and an explicit device gives the reason", "[.][machines][cuda]") {
    const auto [machine, chosen, reason] = GENERATE(table<std::string, std::string, std::string>({
        {"GPUSIM_DEVICES=2 GPUSIM_BUSY=0", "cuda:1", "busy"},
        {"GPUSIM_DEVICES=2 GPUSIM_BUSY=0,1", "cpu", "busy"},
        {"GPUSIM_CC=61", "cpu", "no kernels for compute capability 6.1"},
        {"GPUSIM_OLD_DRIVER=1", "cpu", "the driver is too old"},
    }));
    CAPTURE(machine);
    const Simulation folder({.rows = 50});
    const Simulated automatic = folder.scene("auto", machine);
    CHECK(automatic.out.starts_with(chosen + ": cuda:0 cannot be used"));
    CHECK(contains(automatic.out, reason));
    CHECK(contains(automatic.err, reason) == (chosen == "cpu"));

    const Simulated named = folder.run("lowdim", "fit zscale x.npy --device cuda:0", machine);
    CHECK(named.status != 0);
    CHECK(contains(named.err, reason));
}

TEST_CASE("no bit of a result depends on how much memory is free", "[.][machines][cuda]") {
    const Simulation folder({.rows = 3000, .columns = 24});
    const Simulated roomy = folder.scene("crowd 2000000", "GPUSIM_MEMORY_MB=2");
    for (const std::string bytes_left : {"900000", "100000"}) {
        const Simulated crowded = folder.scene("crowd " + bytes_left, "GPUSIM_MEMORY_MB=2");
        CHECK(crowded.uploaded() > 2 * roomy.uploaded());
        CHECK((crowded.out == roomy.out));
    }
}

TEST_CASE("a transform can be captured in the caller's graph", "[.][machines][cuda]") {
    const Simulated run = Simulation({.rows = 200}).scene(GENERATE("graph 32", "graph 100"));
    CHECK(run["graph_launches"] == 4);
    for (const char* phrase : {"once before the capture", "use `transform_async`", "a queued transform met"})
        CHECK(contains(run.out, phrase));
}

TEST_CASE("each of four cards takes a quarter of the rows, and the result is that of one", "[.][machines][cuda]") {
    constexpr Index kBytes = Index{4000} * 20 * 4;
    const Simulation folder({.rows = 4000});
    const std::string fit =
        GENERATE("fit zscale", "fit pca -k 5 --scale", "fit pca -k 5 --solver svd", "fit pca -k auto");
    CAPTURE(fit);
    const Simulated one = folder.command(fit + " -o one.npy --device cuda");
    const Simulated four = folder.command(fit + " -o four.npy --device cuda:all --json", "GPUSIM_DEVICES=4");
    CHECK(four.json()["device"] == "cuda:0,1,2,3");
    CHECK(four.ledger["devices_with_context"].size() == 4);
    CHECK(four.uploaded() < kBytes + kBytes / 4);
    const Grid expected = values_of(read_table({folder.path() / "one.npy"}));
    CHECK(largest_difference(values_of(read_table({folder.path() / "four.npy"})), expected) <
          1e-5 * std::ranges::max(deviations(expected)));
}

}  // namespace test
