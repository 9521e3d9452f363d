// The linear estimates on noisy data.
#include <fmt/ranges.h>

#include <numeric>

#include "support/command.hpp"
#include "support/factor_data.hpp"
#include "support/network_checks.hpp"

namespace test {

TEMPLATE_TEST_CASE("a rank is found through uneven noise", "[noise]", float, double) {
    const auto [rows, columns, rank, noise] = GENERATE(table<Index, Index, Index, double>(
        {{2000, 20, 5, 0.2}, {2000, 20, 5, 0.4}, {500, 60, 8, 0.7}, {60, 140, 4, 0.5}, {300, 12, 3, 0.3}}));
    const unsigned seed = GENERATE(1, 2);
    CAPTURE(rows, columns, noise, seed);
    Data<TestType> data(factors_and_noise(rows, columns, rank, noise, seed), seed == 1 ? Place::device : Place::source);
    const Analysis analysis = analyze(device(), data.samples());
    check_rank(analysis, rank);
    CHECK(analysis.screening().outlier_rows.empty());
    CHECK(analysis.noise.eigenvalues[rank - 1] > analysis.noise.edge);
    CHECK(analysis.noise.eigenvalues[rank] < 1.05 * analysis.noise.edge);
    const Vector& held_out = analysis.network.growth().held_out_mse;
    CHECK(std::ranges::min_element(held_out) - held_out.begin() == rank);
    CHECK(held_out.front() == analysis.network.growth().validation_mse.front());
}

TEST_CASE("the noise's share and the loss are those that were planted", "[noise]") {
    const Grid x = factors_and_noise(4000, 20, 4, 0.5);
    const Vector clean = deviations(factors_and_noise(4000, 20, 4, 0));
    const Vector noisy = deviations(x);
    double share = 0;
    for (Index j = 0; j < 20; ++j) share += (1 - std::pow(clean[j] / noisy[j], 2)) / 20;
    const Analysis analysis = analysis_of(x);
    CHECK(analysis.noise.share == Approx(share).margin(0.01));
    const Vector values = eigenpairs(second_moments(scaled_part(x, {}, Part::training))).values;
    CHECK(analysis.dimension.lost_share == Approx(std::reduce(values.begin() + 4, values.end()) / 20).epsilon(1e-9));
}

TEST_CASE("the held-out error is that of leaving each cell out in turn", "[noise]") {
    // With so few rows every column has the same weight, and one node predicts cell j as vⱼ Σ vᵢzᵢ / Σ vᵢ², over i ≠ j.
    const Grid x = factors_and_noise(30, 40, 1, 0.3);
    const Network network = analysis_of(x, {.max_nodes = 1, .min_gain = 0}).network;
    const Vector v = to_grid(network.decoder())[0];
    const auto predict = [&](const Vector& z, Index j) {
        return v[j] * (dot(v, z) - v[j] * z[j]) / (dot(v, v) - v[j] * v[j]);
    };
    const Grid training = scaled_part(x, {}, Part::training);
    const Grid validation = scaled_part(x, {}, Part::validation);
    double error = 0;
    for (Index j = 0; j < 40; ++j) {
        double products = 0;
        double squares = 0;
        for (const Vector& z : training) {
            products += z[j] * predict(z, j);
            squares += predict(z, j) * predict(z, j);
        }
        const double slope = (1 + std::clamp(products / squares, 0.0, 1.0)) / 2;
        for (const Vector& z : validation) error += std::pow(z[j] - slope * predict(z, j), 2) / 6;
    }
    CHECK(network.growth().held_out_mse[1] == Approx(error).epsilon(1e-10));
}

TEST_CASE("one strong common factor hides none of the others", "[noise]") {
    const double strength = GENERATE(6.0, 100.0);
    const Grid weak = product(cloud(2000, 3), cloud(3, 16, 2));
    const Grid rest = cloud(2000, 17, 3);
    Grid x = weak;
    for (std::size_t i = 0; i < x.size(); ++i) {
        for (Index j = 0; j < 16; ++j) x[i][j] += strength * rest[i][16] + 0.5 * rest[i][j];
    }
    check_rank(analysis_of(x), 4);
}

TEST_CASE("sgd stops where its nodes no longer help", "[noise]") {
    const Grid x = factors_and_noise(200, 10, 2, 0.4);
    const Network network =
        fit_network(device(), Data<double>(x).samples(),
                    {.optimizer = Optimizer::sgd, .max_epochs = simulated() ? 150 : 100'000, .learning_rate = 5e-4});
    CHECK(network.n_components() == 2);
    CHECK(network.growth().stop == StopReason::held_out);
}

TEST_CASE("a clear gap counts even where nearly every column has a direction", "[noise]") {
    const auto [rank, columns] = GENERATE(table<Index, Index>({{2, 3}, {5, 8}, {15, 20}}));
    const Analysis analysis = analysis_of(factors_and_noise(1000, columns, rank, GENERATE(0.0, 0.002)));
    CAPTURE(columns);
    check_rank(analysis, rank);
    CHECK(analysis.dimension.clear);
}

TEST_CASE("independent columns are named, and each is kept", "[noise]") {
    const double noise = GENERATE(0.01, 0.5);
    const Grid x = beside(factors_and_noise(3000, 20, 5, noise), cloud(3000, 3, 9));
    const Analysis analysis = analysis_of(x);
    CHECK(analysis.dimension.spectrum == (noise < 0.1 ? 8 : 5));
    if (noise < 0.1) CHECK(analysis.dimension.network == 8);
    CHECK(analysis.dimension.value == 8);
    CHECK(analysis.screening().independent_columns == Indices{20, 21, 22});
    CHECK(warns(explain(analysis).notes, "Columns 21, 22, 23 share nothing"));
    CHECK(fit_pca(device(), Data<double>(x).samples(), {.keep = Auto{}}).n_components() == 8);
}

TEST_CASE("a gap above the independent columns does not drop them", "[noise]") {
    const Grid x = beside(factors_and_noise(1500, 60, 2, 0.5), cloud(1500, 2, 9));
    const Pca pca = fit_pca(device(), Data<double>(x).samples(), {.keep = Auto{}});
    CHECK(std::ranges::includes(pca.screening().independent_columns, Indices{60, 61}));
    CHECK(pca.n_components() == 2 + std::ssize(pca.screening().independent_columns));
}

TEST_CASE("wide noise keeps every component that its rows have", "[noise]") {
    const Pca pca = fit_pca(device(), Data<double>(cloud(30, 90)).samples(), {.keep = Auto{}});
    CHECK(pca.n_components() == 29);
    CHECK(warns(pca.warnings(), "nothing can be dropped"));
}

TEST_CASE("noise alone has no direction, and nothing can be dropped", "[noise]") {
    const Grid x = cloud(2000, 30);
    const Analysis analysis = analysis_of(x);
    CHECK(analysis.dimension.spectrum == 0);
    CHECK(analysis.dimension.network == 0);
    CHECK(analysis.noise.share == Approx(1).margin(0.01));
    CHECK(warns(explain(analysis).notes, "independent, as far as correlations show, so nothing can be dropped"));
    const Pca pca = fit_pca(device(), Data<double>(x).samples(), {.keep = Auto{}});
    CHECK(pca.n_components() == 30);
    CHECK(warns(pca.warnings(), "nothing can be dropped"));
}

TEST_CASE("few columns and few rows say what they cannot tell", "[noise]") {
    const Analysis narrow = analysis_of(factors_and_noise(300, 4, 1, 0.7));
    CHECK(narrow.dimension.rule == SpectrumRule::few_columns);
    CHECK(narrow.dimension.range == std::array<Index, 2>{1, 4});
    CHECK(narrow.dimension.lost_share < 0.1);
    CHECK(warns(explain(narrow).notes, "cannot be told whether the rest is noise"));
    CHECK(warns(explain(analysis_of(factors_and_noise(50, 150, 3, 0.5))).notes, "too few to show weak directions"));
}

TEST_CASE("Minka's count is not swayed by a constant, copied or total column", "[noise]") {
    Grid x = product(cloud(2000, 3), cloud(3, 19, 2));
    const Grid errors = cloud(2000, 19, 3);
    const int kind = GENERATE(0, 1, 2);
    for (std::size_t i = 0; i < x.size(); ++i) {
        for (Index j = 0; j < 19; ++j) x[i][j] += 0.2 * errors[i][j];
        x[i].push_back(std::array{14.62, x[i][4], std::reduce(x[i].begin(), x[i].end())}.at(kind));
    }
    CHECK(fit_pca(device(), Data<double>(x).samples(), {.keep = Mle{}}).n_components() == 3);
}

TEST_CASE("the command that analyze prints reduces the data to its answer", "[noise]") {
    const Scratch folder;
    Grid x = factors_and_noise(1000, 12, 3, 0.3);
    x[40][2] = -9999;
    std::string text = "id,a,b,c,d,e,f,g,h,i,j,k,l,flat\n";
    for (std::size_t i = 0; i < x.size(); ++i) {
        text += i == 7 ? "7,,1,1,1,1,1,1,1,1,1,1,1,1\n" : fmt::format("{},{},1\n", i, fmt::join(x[i], ","));
    }
    folder.write("my data.csv", text);
    const nlohmann::json result =
        run_lowdim(folder, "analyze 'my data.csv' --drop id --missing drop --json --device " + device_name()).json();
    CHECK(result["dimension"]["range"] == nlohmann::json{3, 3});
    CHECK(result["outlier_rows"] == nlohmann::json{41});
    CHECK(result["constant_columns"] == nlohmann::json{"flat"});
    CHECK(warns(result["warnings"], "row 41 is far"));

    const std::string command = result["command"];
    const nlohmann::json fit =
        run_lowdim(folder, command.substr(command.find(' ')) + " -m m --json --device " + device_name()).json();
    CHECK(warns(run_lowdim(folder, "info m --json").json()["warnings"], "row 41 is far"));
    CHECK(fit["n_components"] == 3);
    CHECK(fit["standardize"] == true);
    CHECK(warns(fit["warnings"], "row 41 is far"));
    CHECK(warns(fit["warnings"], "column 'flat' is constant"));
    CHECK(std::ranges::count(folder.read("scores.csv"), '\n') == 1000);
}

}  // namespace test
