// Public data sets, against answers that NumPy gave in float64.
#include <cmath>
#include <numeric>

#include "support/network_checks.hpp"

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

TEST_CASE("ISOLET's network converges, and stops by itself near 100 nodes", "[isolet]") {
    const Analysis analysis = analyze(device(), isolet().values, {{.max_nodes = simulated() ? 64 : 617}});
    const Vector& mse = analysis.network.growth().validation_mse;
    CHECK(std::abs(mse.at(0) - 617) < 17);
    CHECK(std::abs(mse.at(64) - 103.5) < 2.5);
    CHECK(std::ranges::min(analysis.alignment) >= 0.999);
    CHECK_FALSE(analysis.dimension.clear);
    CHECK_FALSE(warns(analysis.warnings, "converge"));
    if (!simulated()) CHECK(std::abs(analysis.dimension.network - 100) <= 10);
}

TEST_CASE("the Wisconsin breast cancer table", "[datasets]") {
    const Table table = read_table({data_file("tables/wisc_bc_data.csv")}, {.label = "diagnosis", .drop = {"id"}});
    const Vector eigenvalues = eigenvalues_of(table);
    CHECK(largest_difference(times({{eigenvalues[0], eigenvalues[1], eigenvalues[2]}}, 1.0 / 30),
                             {{0.442720, 0.189712, 0.093932}}) < 1e-6);
}

TEST_CASE(".npy files from other writers", "[datasets]") {
    const auto read = [](const std::string& name) {
        return read_table({data_file("npy/" + name)}, {.dtype = Dtype::f64});
    };
    CHECK(Samples(read("bivariate_normal.npy").values).columns() == 15);
    CHECK(Samples(read("matlab_sine_float32.npy").values).rows() *
              Samples(read("matlab_sine_float32.npy").values).columns() ==
          10'000);
    CHECK(to_grid(std::get<1>(read("win64python2.npy").values)) == Grid{{1}, {1}});
    CHECK(to_grid(std::get<1>(read("example_f64_big_endian_fortran.npy").values)) ==
          to_grid(std::get<1>(read("example_f64_little_endian_standard.npy").values)));
}

}  // namespace test
