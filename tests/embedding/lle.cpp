#include <cmath>
#include <numbers>

#include "support/lle_checks.hpp"

namespace test {

TEMPLATE_TEST_CASE("a small embedding is the dense one", "[lle]", float, double) {
    const auto [rows, columns, neighbors, components, reg, place] =
        GENERATE(table<Index, Index, Index, Index, double, Place>({
            {4, 1, 2, 1, 1e-3, Place::host},
            {6, 7, 3, 5, 0, Place::source},
            {41, 3, 40, 2, 1e-2, Place::device},
            {60, 70, 8, 9, 1e-3, Place::host},
        }));
    CAPTURE(rows);
    Data<TestType> data(shifted(cloud(rows, columns), 250), place, 1);
    const Lle model = fit_lle(device(), data.samples(), {neighbors, components, reg});
    check_embedding(model, data.stored());
    CHECK(model.warnings().empty());
    CHECK(data.current() == data.stored());
}

TEST_CASE("two rows are enough, and the first wins a tie of signs", "[lle]") {
    const Lle model = lle_of({{5}, {7}}, {1, 1});
    CHECK(largest_difference(to_grid(model.embedding()), {{std::sqrt(0.5)}, {-std::sqrt(0.5)}}) < 1e-15);
    CHECK(std::abs(model.reconstruction_error() - 4) < 1e-14);
}

TEST_CASE("a swiss roll's embedding spans the dense solution's plane", "[roll]") {
    const Grid x = swiss_roll(1000);
    const Lle model = lle_of(x);
    const Grid components = transpose(to_grid(model.embedding()));
    CHECK(outside_span(components, bottom_span(lle_matrix(dense_weights(x, x, 10)), 2)) < 1e-6);
    CHECK(largest_difference(product(components, transpose(components)), {{1, 0}, {0, 1}}) < 1e-12);
}

TEST_CASE("swiss rolls are unrolled", "[roll]") {
    Vector best;
    for (std::uint64_t seed = 0; seed < 21; ++seed) {
        const SwissRoll roll = generate_swiss_roll<float>(device(), {.noise = 0.2, .seed = seed});
        const Grid axes = transpose(to_grid(fit_lle(device(), roll.points).embedding()));
        best.push_back(
            std::max(std::abs(spearman(axes[0], roll.positions)), std::abs(spearman(axes[1], roll.positions))));
    }
    std::ranges::sort(best);
    CHECK(best[best.size() / 2] > 0.99);
}

TEST_CASE("a roll's points lie where their positions say", "[lle]") {
    const SwissRoll clean = generate_swiss_roll<double>(device(), {.rows = 2000});
    const Grid x = to_grid(clean.points);
    Grid expected;
    for (const double t : clean.positions)
        expected.push_back({t * std::cos(t), x[expected.size()][1], t * std::sin(t)});
    CHECK(largest_difference(x, expected) < 1e-12);
    const Grid uniform = transpose({clean.positions, transpose(x)[1]});
    CHECK(largest_difference(means(uniform), {3 * std::numbers::pi, 10.5}) < 0.4);
    CHECK(largest_difference(deviations(uniform), {3 * std::numbers::pi / std::sqrt(12), 21 / std::sqrt(12)}) < 0.2);

    const Vector noisy = transpose(swiss_roll(2000, 0.5))[2];
    CHECK(std::abs(distance(noisy, transpose(x)[2]) / std::sqrt(2000) - 0.5) < 0.03);
}

TEST_CASE("an embedding repeats, whatever the seed, the threads and the unit", "[lle]") {
    const Grid x = swiss_roll(150);
    const Grid embedding = to_grid(lle_of(x).embedding());
    CHECK(to_grid(lle_of(x).embedding()) == embedding);
    CHECK(to_grid(lle_of(times(x, 0x1p900)).embedding()) == embedding);
    const Lle other = fit_lle(Device::cpu({3}), Data<double>(x).samples(), {.seed = 5});
    CHECK(largest_difference(to_grid(other.embedding()), embedding) < 1e-7);
}

TEST_CASE("both vectors of a repeated eigenvalue are found", "[lle]") {
    Grid circle;
    for (int i = 0; i < 90; ++i)
        circle.push_back({std::cos(i * std::numbers::pi / 45), std::sin(i * std::numbers::pi / 45)});
    const Grid components = transpose(to_grid(lle_of(circle, {.n_neighbors = 4}).embedding()));
    CHECK(outside_span(components, transpose(times(circle, 1 / std::sqrt(45)))) < 1e-7);
}

TEST_CASE("a flat sheet is recovered, though its eigenvalues lie below the rounding of M", "[lle]") {
    const Grid sheet = cloud(150, 2);
    const Lle model = lle_of(product(sheet, {{1, 2, 0}, {0, 1, 3}}), {.keep = 3, .reg = 1e-11});
    const Grid components = transpose(to_grid(model.embedding()));
    CHECK(model.eigenvalues()[1] < 1e-18);
    CHECK(model.eigenvalues()[2] > 1e-8);
    CHECK(outside_span(transpose(z_scores(sheet, sheet)), {components[0], components[1]}) < 1e-5);
}

TEST_CASE("a long curve is embedded, though many eigenvalues lie below the shift", "[lle]") {
    Grid helix;
    for (int i = 0; i < (simulated() ? 1500 : 5000); ++i) {
        const double t = 0.006 * i;
        helix.push_back({std::cos(t), std::sin(t), t / 5});
    }
    const Lle model = lle_of(helix, {.reg = 1e-9});
    CHECK(model.eigenvalues()[1] < 1e-14);
    CHECK(largest_difference(to_grid(lle_of(helix, {.reg = 1e-9, .seed = 1}).embedding()), to_grid(model.embedding())) <
          1e-5);
}

TEST_CASE("copies get their row's result, and change no other", "[lle]") {
    Grid x = swiss_roll(80);
    x[7][0] = 0;
    const LleOptions options{.standardize = GENERATE(false, true)};
    Grid expected = to_grid(lle_of(x, options).embedding());
    for (Index copy = 0; copy < 60; ++copy) {
        x.push_back(x[7 * (copy % 3)]);
        expected.push_back(expected[7 * (copy % 3)]);
    }
    x[81][0] = -0.0;
    const Lle model = lle_of(x, options);
    CHECK(model.rows() == 140);
    CHECK(model.distinct_rows() == 80);
    CHECK(to_grid(model.embedding()) == expected);
}

TEST_CASE("a copy is not its row's neighbour", "[lle]") {
    const Grid distinct{{0, 1}, {-1, 2}, {5, 7}, {-3, 2}, {9, 9}};
    const Lle model = lle_of(distinct, {.n_neighbors = 2});
    check_embedding(model, distinct);
    const Grid scores = to_grid(model.embedding());
    CHECK(to_grid(lle_of(stacked({distinct[0]}, distinct), {.n_neighbors = 2}).embedding()) ==
          stacked({scores[0]}, scores));
}

TEST_CASE("z-scaling comes before the search", "[lle]") {
    Data<float> data(product(cloud(50, 3), {{1e6, 0, 0}, {0, 1, 0}, {0, 0, 1e-6}}));
    check_embedding(fit_lle(device(), data.samples(), {.standardize = true}), z_scores(data.stored(), data.stored()));
}

TEST_CASE("several closed groups are an error, or on request a warning", "[lle]") {
    const Grid apart = stacked(cloud(30, 3), shifted(cloud(45, 3, 2), 1000));
    check_error<DataError>([&] { lle_of(apart); },
                           {"2 closed groups", "45 and 30", "raise `n_neighbors`", "`allow_disconnected`"});

    const Lle model = lle_of(apart, {.allow_disconnected = true});
    CHECK(warns(model.warnings(), "45 and 30"));
    const Vector values = eigenpairs(lle_matrix(dense_weights(apart, apart, 10))).values;
    CHECK(largest_difference(to_vector(model.eigenvalues()), {0, values[values.size() - 3]}) < 1e-13);
    CHECK(largest_difference(transpose(to_grid(model.embedding()))[0],
                             transpose(stacked(Grid(30, {std::sqrt(45.0 / 30 / 75)}),
                                               Grid(45, {-std::sqrt(30.0 / 45 / 75)})))[0]) < 1e-7);
}

TEST_CASE("groups are closed by the direction of their edges", "[lle]") {
    const LleOptions options{.n_neighbors = 2, .keep = 1};
    const Grid triple{{0}, {1}, {2.5}};
    // The row between the groups looks to both, but neither looks to it.
    check_error<DataError>([&] { lle_of(stacked(stacked({{51.2}}, triple), shifted(triple, 100)), options); },
                           {"2 closed groups, of 3 and 3 rows;"});
    check_error<DataError>(
        [&] {
            lle_of(stacked(stacked({{-9}, {-10}}, triple), shifted(triple, 100)), options);
        },
        {"of 3 and 3 rows (5 and 3 with"});
    CHECK(lle_of(stacked({{50}, {51}}, triple), options).warnings().empty());

    Grid many;
    for (int group = 0; group < 14; ++group) many = stacked(many, shifted(triple, 100 * group));
    check_error<DataError>([&] { lle_of(many, options); }, {"14 closed groups", "3, 3, ... rows"});
    CHECK(lle_of(many, {.n_neighbors = 2, .keep = 1, .allow_disconnected = true}).reconstruction_error() < 1e-20);
}

TEST_CASE("a fit that cannot be made says why", "[lle]") {
    const Grid x = cloud(10, 3);
    check_error<DataError>([&] { lle_of(x, {.n_neighbors = 12}); }, {"`n_neighbors` is 12", "10 rows"});
    check_error<DataError>([&] { lle_of(stacked(x, x)); }, {"`n_neighbors` is 10", "10 distinct rows (of 20)"});
    check_error<DataError>([&] { lle_of(cloud(3, 5), {2, 3}); }, {"`keep` is 3", "3 rows"});
    check_error<InvalidArgument>([&] { lle_of(x, {4, 4}); }, {"`keep` is 4", "3 columns"});
    check_error<InvalidArgument>([&] { lle_of(x, {4, 0}); }, {"`keep` is 0"});
    check_error<InvalidArgument>([&] { lle_of(x, {0}); }, {"`n_neighbors` is 0"});
    check_error<InvalidArgument>([&] { lle_of(x, {.reg = NAN}); }, {"`reg` is nan"});
    check_error<NumericalError>([&] { lle_of(x, {.n_neighbors = 6, .reg = 0}); }, {"linearly dependent", "`reg` of 0"});
    check_error<DataError>([&] { lle_of(stacked(stacked(x, x), {{1, INFINITY, 1}})); }, {"row 21, column 2"});
    check_error<DataError>([&] { lle_of(stacked(x, {{1, 1e300, 1}}), {4}); }, {"huge outlier"});
}

TEST_CASE("each stage of a fit reports, and can be cancelled", "[lle]") {
    const std::string_view stage = GENERATE("neighbors", "weights", "ordering", "factor", "embedding");
    const ProgressCallback progress = [&](const Progress& now) { return now.stage != stage; };
    check_error<Cancelled>([&] { lle_of(cloud(20, 2), {.progress = progress}); }, {stage});
}

}  // namespace test
