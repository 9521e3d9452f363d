// The benchmark driver, and the profiles that it is built on.
#include <cmath>

#include "support/command.hpp"

namespace test {
namespace {

Outcome run_bench(const Scratch& folder, const std::string& arguments) {
    return run_program("lowdim-bench", folder, "--suite small --device " + device_name() + " " + arguments);
}

}  // namespace

TEST_CASE("every workload is right, and its record is whole", "[bench]") {
    device();
    const Scratch folder;
    const std::string chosen =
        simulated() ? "zscale moments eigensolver pca serving conjugate pipeline-20 projection neighbors lle" : "";
    const nlohmann::json report = run_bench(folder, chosen + " --json --repeats " + (simulated() ? "1" : "3")).json();
    CHECK(contains(report["build"]["flags"].get<std::string>(), "-ffp-contract"));
    CHECK(report[on_gpu() ? "gpu" : "cpu"]["ceilings"]["f32_operations"] > 0);
    CHECK(report["results"].size() == (simulated() ? 27 : 33));
    for (const nlohmann::json& result : report["results"]) {
        CAPTURE(result["workload"]);
        const nlohmann::json& run = result.at(on_gpu() ? "gpu_from_host" : "cpu");
        CHECK(run["error"] <= result["tolerance"]);
        CHECK(run["seconds"] == run["runs"][run["runs"].size() / 2]);
        CHECK(run["first_seconds"] > 0);
        double in_stages = 0;
        for (const nlohmann::json& stage : run["stages"]) in_stages += std::abs(stage["seconds"].get<double>());
        CHECK(std::abs(in_stages - run["seconds"].get<double>()) < 1e-9);
        CHECK(result.contains("gpu_alternative") == (on_gpu() && !result["alternative"].is_null()));
        if (result.contains("gpu_alternative"))
            CHECK(result["gpu_alternative"] == result["gpu_alternatives"].at(result["alternative"].get<std::string>()));
        CHECK((result["calls"] > 1) == result["workload"].get<std::string>().starts_with("serving"));
    }
}

TEST_CASE("the driver sweeps sizes, and writes each format", "[bench]") {
    device();
    const Scratch folder;
    const Outcome outcome = run_bench(
        folder, "zscale --rows 50,900 --columns 7,3000 --dtype f64 --repeats 1 --stages -o a.json -o a.csv -o a.md");
    CHECK(contains(outcome.out, "900 × 7 f64"));
    CHECK(contains(outcome.out, "moments"));
    const nlohmann::json results = nlohmann::json::parse(folder.read("a.json"))["results"];
    REQUIRE(results.size() == 4);
    const nlohmann::json& peak = results[3][on_gpu() ? "gpu" : "cpu"]["peak_bytes"];
    CHECK((peak.is_null() || std::abs(peak.get<double>() / (900 * 3000 * 8) - 1) < 0.3));  // the scores
    CHECK(folder.read("a.csv").starts_with("workload,data,rows,columns,"));
    CHECK(std::ranges::count(folder.read("a.csv"), '\n') == (on_gpu() ? 9 : 5));
    CHECK(contains(folder.read("a.md"), "\n| zscale | 900 × 3000 f64"));
}

TEST_CASE("the driver takes a user's file, and fails for a workload that cannot run", "[bench]") {
    device();
    const Scratch folder;
    Grid x = awkward(60, 8);
    for (Vector& row : x) row[2] = 7;
    x[9] = x[3];
    write_matrix(folder.path() / "x.csv", Data<double>(x).view());
    const nlohmann::json report = run_bench(folder, "--data x.csv --drop last --repeats 1 --json").json();
    CHECK(report["results"][0]["columns"] == 7);

    const Outcome failed = run_bench(folder, "pca-svd zscale --data x.csv -k 9");
    CHECK(failed.status == 1);
    CHECK(contains(failed.out, "FAILED"));
    CHECK(contains(failed.err, "error: pca-svd"));
    CHECK(run_bench(folder, "--data x.csv -o x.csv").status == 2);
    CHECK(run_bench(folder, "lle-roll --rows 12,20 --repeats 1").status == 0);
    CHECK(run_bench(folder, "tsne").status == 2);
}

TEST_CASE("a profile has the stages of its own thread and lifetime, with their work", "[device]") {
    Data<float> data(cloud(300, 10));
    fit_zscale(device(), data.samples());
    const Profile profile;
    for (int call = 0; call < 2; ++call)
        fit_pca(device(), data.samples(), {.keep = 2, .solver = PcaSolver::covariance});
    {
        const Profile inner;
        fit_zscale(device(), data.samples());
        CHECK(inner.stages().size() == 1);
    }
    REQUIRE(profile.stages().size() == 2);
    const StageTime& moments = profile.stages().front();
    CHECK(moments.name == "moments");
    CHECK(moments.device == device().info().id);
    CHECK(moments.calls == 2);
    CHECK(moments.work.operations == 2 * 300 * 10 * 10);
    CHECK(moments.work.bytes == 2 * 300 * 10 * 4);
    CHECK(moments.work.transferred == (on_gpu() ? moments.work.bytes : 0));

    take_peak_memory(device());
    device().allocate<double>(10, 100);
    CHECK(take_peak_memory(device()) == (on_gpu() ? std::optional<std::size_t>(8000) : std::nullopt));
    CHECK(measure_ceilings(device(), 16).upload_bytes.has_value() == on_gpu());
}

}  // namespace test
