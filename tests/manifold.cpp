#include <cmath>

#include "support/command.hpp"
#include "support/lle_checks.hpp"

namespace test {
namespace {

ManifoldDimension estimate(const Grid& x, const ManifoldOptions& options = {}) {
    return estimate_manifold_dimension(device(), Data<double>(x).samples(), options);
}

}  // namespace

TEST_CASE("the two-neighbour estimate follows its formula", "[manifold]") {
    const Grid x = cloud(50, 4);
    Vector logs;
    for (const std::vector<Index>& pair : brute_neighbors(x, x, 2)) {
        logs.push_back(std::log(distance(x[logs.size()], x[pair[1]]) / distance(x[logs.size()], x[pair[0]])));
    }
    std::ranges::sort(logs);
    std::fill(logs.begin() + 45, logs.end(), logs[44]);
    CHECK(std::abs(estimate(x).dimension.value() - 44 / dot(logs, Vector(50, 1))) < 1e-12);
}

TEST_CASE("a swiss roll is a surface, where its spectrum sees three dimensions", "[manifold]") {
    const Index rows = GENERATE(1000, 20'000);
    const double noise = GENERATE(0.0, 0.2);
    const Analysis analysis = analyze(device(), generate_swiss_roll<float>(Device::cpu(), {rows, noise}).points);
    CHECK(analysis.dimension.network == 3);
    CHECK(analysis.dimension.manifold_rows > 995);
    CHECK(analysis.dimension.manifold_rows <= 1000);
    CHECK(analysis.dimension.manifold.value() > 1.8);
    CHECK(analysis.dimension.manifold.value() < 2.5);
}

TEST_CASE("a larger sample sees the noise", "[manifold]") {
    Data<double> data(swiss_roll(20'000, 0.2));
    const Device searcher = simulated() ? Device::cpu() : device();
    CHECK(estimate_manifold_dimension(searcher, data.samples(), {.sample = 20'000}).dimension.value() > 2.7);
}

TEST_CASE("copies do not count", "[manifold]") {
    const Grid plane = product(cloud(2000, 2), cloud(2, 10, 2));
    const ManifoldDimension found = estimate(stacked(plane, Grid(plane.begin(), plane.begin() + 60)));
    CHECK(std::abs(found.dimension.value() - 2) < 0.2);

    const Grid few(plane.begin(), plane.begin() + 600);
    CHECK(estimate(stacked(few, Data<float>(Grid(few.begin(), few.begin() + 200)).stored())).dimension ==
          estimate(few).dimension);

    const ManifoldDimension among_many = estimate(stacked(plane, Grid(18'000, plane[0])), {.sample = 700});
    CHECK(among_many.rows >= 350);
    CHECK(among_many.rows <= 700);
    CHECK(std::abs(among_many.dimension.value() - 2) < 0.3);
}

TEST_CASE("z-scaling shows a column of small units", "[manifold]") {
    const Grid x = product(cloud(800, 2), {{1, 0}, {0, 1e-9}});
    CHECK(std::abs(estimate(x).dimension.value() - 1) < 0.15);
    CHECK(std::abs(estimate(x, {.standardize = true}).dimension.value() - 2) < 0.25);
}

TEST_CASE("tied distances leave the estimate undefined", "[manifold]") {
    Grid grid;
    for (int i = 0; i < 400; ++i) grid.push_back({0.1 * (i % 20), 0.1 * std::floor(i / 20.0)});
    CHECK(!estimate(grid).dimension);
    CHECK(warns(estimate(grid).warnings, "100% of 400 distinct rows"));
    CHECK(warns(estimate({{1}, {2}, {1}, {2}}).warnings, "needs 3 distinct rows, and found 2"));

    // Z-scaling parts the ties between these columns, which have different lengths.
    Matrix<float> box(Index{14} * 15 * 16, 3);
    for (Index i = 0; i < box.rows(); ++i) std::ranges::copy(std::array{i % 14, i / 14 % 15, i / 210}, &box(i, 0));
    const Scratch folder;
    write_matrix(folder.path() / "grid.npy", box);
    const nlohmann::json result = run_lowdim(folder, "analyze grid.npy --json --device " + device_name()).json();
    CHECK(result["dimension"].at("manifold").is_null());
    CHECK(warns(result["warnings"], "tied distances"));
}

}  // namespace test
