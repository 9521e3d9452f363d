// Public data sets, against answers that NumPy gave in float64.
#include <cmath>
#include <fstream>
#include <numeric>

#include "support/command.hpp"
#include "support/pca_checks.hpp"
#include "support/projection_checks.hpp"

namespace test {
namespace {

const Table& isolet() {
    static const Table kTable = read_table({data_file("isolet.data.gz")}, {.label = "last"});
    return kTable;
}

Vector eigenvalues_of(const Table& table) {
    return decompose(device(), compute_moments(device(), table.values).correlation(), 0).eigenvalues;
}

}  // namespace

TEST_CASE("ISOLET's spectrum", "[isolet]") {
    const Vector eigenvalues = eigenvalues_of(isolet());
    CHECK(largest_difference(Vector(eigenvalues.begin(), eigenvalues.begin() + 3), {119.68837, 54.382936, 33.145706}) <
          1e-5);
    CHECK(std::abs(std::reduce(eigenvalues.begin() + 64, eigenvalues.end()) - 100.618925) < 1e-6);
    CHECK(components_for_variance(eigenvalues, 0.90) == 114);
    CHECK(components_for_variance(eigenvalues, 0.95) == 203);
    CHECK(components_for_variance(eigenvalues, 0.99) == 404);
    CHECK(estimate_dimension(eigenvalues, 7797).dimension == 102);
}

TEST_CASE("ISOLET's network converges, and its spectrum only fades", "[isolet]") {
    const Analysis analysis = analyze(device(), isolet().values, {{.max_nodes = simulated() ? 64 : 617}});
    const Vector& mse = analysis.network.growth().validation_mse;
    CHECK(std::abs(mse.at(0) - 617) < 17);
    CHECK(std::abs(mse.at(64) - 103.5) < 2.5);
    CHECK(std::ranges::min(analysis.alignment) >= 0.999);
    CHECK(analysis.dimension.rule == SpectrumRule::fading);
    CHECK(analysis.screening().outlier_rows.empty());
    CHECK(analysis.screening().rare_columns.empty());
    CHECK_FALSE(warns(analysis.warnings, "converge"));
    if (simulated()) return;
    CHECK(analysis.network.growth().stop == StopReason::held_out);
    CHECK(std::abs(fit_network(device(), isolet().values, {.min_gain = 0.001}).n_components() - 100) <= 10);
}

TEST_CASE("faces that differ in two angles and their light are a surface of about three dimensions",
          "[datasets][cpu]") {
    const Table faces = read_table({data_file("images/isomap-faces-32x32.npy.gz")});
    CHECK(estimate_manifold_dimension(device(), faces.values, {.standardize = true}).dimension.value() ==
          Approx(3.5).margin(1));
}

TEST_CASE("ISOLET's principal components, by every solver", "[isolet]") {
    const auto fit = [](const Device& on, Keep keep, PcaSolver solver) {
        return fit_pca(on, isolet().values, {.keep = keep, .standardize = true, .solver = solver, .tolerance = 1e-10});
    };
    const Pca expected = fit(Device::cpu(), Variance{0.90}, PcaSolver::automatic);
    REQUIRE(expected.n_components() == 114);
    for (const PcaSolver solver : {PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized}) {
        const Pca pca = fit(device(), 64, solver);
        CHECK(largest_difference(times({first(to_vector(pca.explained_variance()), 3)}, 7796.0 / 7797),
                                 {{119.68837, 54.382936, 33.145706}}) < 1e-5);
        CHECK(std::abs(pca.noise_variance() * (617 - 64) * 7796 / 7797 - 100.618925) < 1e-6);
        CHECK(largest_difference(to_grid(pca.components()), to_grid(expected.components().slice_rows(0, 64))) < 1e-7);
    }
}

TEST_CASE("random projections keep every distance between ISOLET's rows", "[isolet]") {
    const MatrixView<const double> rows = isolet().samples().view<double>().slice_rows(0, 300);
    const ProjectionKind kind = GENERATE(ProjectionKind::gaussian, ProjectionKind::sparse);
    const RandomProjection model = fit_projection(kind, rows, {.eps = 0.45});
    const Grid x = to_grid(rows);
    const Grid scores = to_grid(model.transform(device(), rows));
    const auto squared_distance = [](const Vector& a, const Vector& b) {
        return dot(a, a) + dot(b, b) - 2 * dot(a, b);
    };
    Vector distortions;
    for (Index a = 0; a < rows.rows; ++a) {
        for (Index b = 0; b < a; ++b) {
            distortions.push_back(std::abs(squared_distance(scores[a], scores[b]) / squared_distance(x[a], x[b]) - 1));
        }
    }
    std::ranges::sort(distortions);
    CHECK(model.n_components() == 321);
    CHECK(distortions.back() < 0.45);

    const Distortion sampled = model.distortion(device(), rows);
    CHECK(sampled.pairs == 2000);
    CHECK(sampled.within_eps == 1);
    CHECK(std::abs(sampled.median / distortions[distortions.size() / 2] - 1) < 0.15);
}

TEST_CASE("MNIST", "[mnist]") {
    const Table images = read_table({data_file("mnist-train-images-idx3-ubyte.gz")});
    const Pca pca = fit_pca(device(), images.values, {.keep = Variance{0.95}});
    const std::span ratios = pca.explained_variance_ratio();
    CHECK(pca.n_components() == 154);
    CHECK(std::abs(std::reduce(ratios.begin(), ratios.end()) - 0.950196) < 1e-6);
    CHECK(largest_relative_difference(pca.explained_variance().first(2), {332724.667, 243283.939}) < 2e-6);

    if (!simulated()) CHECK(fit_pca(device(), images.values).warnings().empty());
    const Pca by_svd = fit_pca(device(), images.values, {.keep = Variance{0.95}, .solver = PcaSolver::svd});
    CHECK(largest_difference(to_grid(pca.components()), to_grid(by_svd.components())) < 1e-3);
}

TEST_CASE("MNIST's edge pixels do not sway the network", "[mnist]") {
    if (simulated()) return;
    const Table images = read_table({data_file("mnist-train-images-idx3-ubyte.gz")});
    const Network network = fit_network(device(), images.values, {.max_nodes = 2});
    CHECK(network.growth().validation_mse.front() == Approx(network.growth().train_mse.front()).epsilon(0.1));
    CHECK(network.screening().outlier_rows.empty());
    CHECK(network.screening().rare_columns.size() > 50);
}

TEST_CASE("Fashion-MNIST", "[fashion][cpu]") {
    const std::filesystem::path file = "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz";
    if (!std::filesystem::exists(file)) skip("Debian's dataset-fashion-mnist is not installed");
    const Pca pca = fit_pca(device(), read_table({file}).values, {.keep = Variance{0.95}});
    CHECK(pca.n_components() == 187);
    CHECK(largest_relative_difference(pca.explained_variance().first(1), {1288132.61}) < 2e-6);
}

TEST_CASE("the Wisconsin breast cancer table", "[datasets][cpu]") {
    const Table table = read_table({data_file("tables/wisc_bc_data.csv")}, {.label = "diagnosis", .drop = {"id"}});
    const Vector eigenvalues = eigenvalues_of(table);
    CHECK(largest_difference(times({{eigenvalues[0], eigenvalues[1], eigenvalues[2]}}, 1.0 / 30),
                             {{0.442720, 0.189712, 0.093932}}) < 1e-6);
}

TEST_CASE("the penguins, as published and as a German spreadsheet saves them", "[datasets][cpu]") {
    std::ifstream file(data_file("tables/penguins.csv"));
    std::string text(std::istreambuf_iterator<char>(file), {});
    if (GENERATE(false, true)) {
        std::ranges::replace(text, ',', ';');
        std::ranges::replace(text, '.', ',');
        text = "Pinguine, 2007 bis 2009\n" + text;
    }
    const Scratch folder;
    folder.write("penguins.csv", text);
    const auto result =
        run_lowdim(folder, "fit pca penguins.csv --scale -k 2 --missing drop --drop year --json").json();
    CHECK(result["rows"] == 342);
    CHECK(largest_difference(result["explained_variance_ratio"].get<Vector>(), {0.688439, 0.193129}) < 1e-6);
}

TEST_CASE(".npy files from other writers", "[datasets][cpu]") {
    const std::filesystem::path folder = data_file("npy");
    const auto read = [&](const std::string& name) { return read_table({folder / name}, {.dtype = Dtype::f64}); };
    CHECK(Samples(read("bivariate_normal.npy").values).columns() == 15);
    CHECK(Samples(read("matlab_sine_float32.npy").values).rows() *
              Samples(read("matlab_sine_float32.npy").values).columns() ==
          10'000);
    CHECK(to_grid(read("win64python2.npy").samples().view<double>()) == Grid{{1}, {1}});
    CHECK(to_grid(read("example_f64_big_endian_fortran.npy").samples().view<double>()) ==
          to_grid(read("example_f64_little_endian_standard.npy").samples().view<double>()));
}

}  // namespace test
