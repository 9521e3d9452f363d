#include <numbers>

#include "support/neighbor_checks.hpp"

namespace test {
namespace {

Grid picture_of(const Grid& x, const UmapOptions& options = {}, const Device& on = device()) {
    return to_grid(fit_umap(on, Data<float>(x).samples(), options).embedding());
}

/// The share of the queries whose nearest row of `y` is of their own cluster.
double share_at_home(const Grid& y, Index size, const Grid& queries, Index queries_per_cluster) {
    double at_home = 0;
    for (Index i = 0; const std::vector<Index>& list : brute_neighbors(y, queries, 1))
        at_home += list.front() / size == i++ / queries_per_cluster ? 1 : 0;
    return at_home / static_cast<double>(queries.size());
}

}  // namespace

TEST_CASE("clusters stay apart, and new rows join their own", "[umap]") {
    const Index dimensions = GENERATE(2, 3, 4);
    Data<float> data(clusters(3, 20, 6, 6), Place::device);
    const Umap model = fit_umap(device(), data.samples(), {.n_neighbors = 6, .keep = dimensions, .n_epochs = 40});
    const Grid y = to_grid(model.embedding());
    CHECK(model.pieces() == 3);
    CHECK(share_at_home(y, 20, y, 20) == 1);
    CHECK(brute_score(data.stored(), y, 5).trustworthiness > 0.92);

    Data<float> fresh(clusters(3, 4, 6, 6, 2));
    const Grid placed = to_grid(model.transform(device(), fresh.view()));
    CHECK(share_at_home(y, 20, placed, 4) == 1);
    CHECK(to_grid(model.transform(device(), fresh.view().slice_rows(7, 1))).front() == placed[7]);
    const Umap opened = SavedModel::from_bytes(to_bytes(model)).as<Umap>();
    CHECK(values_of(opened.transform(device(), Data<float>(stacked({data.stored()[5]}, fresh.stored())).view())) ==
          stacked({y[5]}, placed));
}

TEST_CASE("every device takes the same first steps", "[umap]") {
    const Grid x = cloud(50, 4);
    const UmapOptions options{.keep = GENERATE(2, 5), .n_epochs = 3, .learning_rate = 0.05, .init = UmapInit::random};
    UmapOptions unmoved = options;
    unmoved.n_epochs = 0;
    CHECK(largest_difference(picture_of(x, options), picture_of(x, options, Device::cpu({1}))) < 1e-3);
    CHECK(largest_difference(picture_of(x, options), picture_of(x, unmoved)) > 1e-2);
}

TEST_CASE("a pull is the gradient of the likeness that min_dist and spread give", "[umap]") {
    // Least squares, by SciPy's curve_fit.
    const auto [min_dist, spread, a, b] = GENERATE(table<double, double, double, double>(
        {{0.1, 1, 1.576943, 0.895061}, {0, 1, 1.932808, 0.790495}, {2, 2, 0.007927, 1.929232}}));
    UmapOptions options{.n_neighbors = 2,
                        .keep = 1,
                        .min_dist = min_dist,
                        .spread = spread,
                        .n_epochs = 0,
                        .negative_sample_rate = 0,
                        .init = UmapInit::random};
    const Grid before = picture_of({{0}, {1}}, options);
    options.n_epochs = 1;
    const double d = before[0][0] - before[1][0];
    const double step = 0.2 * -2 * a * b * std::pow(d * d, b - 1) / (1 + a * std::pow(d * d, b)) * d;
    CHECK(largest_difference(picture_of({{0}, {1}}, options), {{before[0][0] + step}, {before[1][0] - step}}) < 2e-4);
}

TEST_CASE("the start of a ring is a circle", "[pictures][cpu]") {
    Grid ring;
    for (int i = 0; i < 600; ++i)
        ring.push_back({std::cos(i * std::numbers::pi / 300), std::sin(i * std::numbers::pi / 300), 1});
    for (const Vector& point : picture_of(ring, {.n_epochs = 0})) REQUIRE(std::abs(distance(point, {5, 5}) - 5) < 0.1);
}

TEST_CASE("a seed decides the picture, and the threads do not", "[pictures][cpu]") {
    const Grid x = low_rank(3000, 12, 5, 0.1);
    UmapOptions options{.n_epochs = 20, .standardize = true, .search = Search::approximate};
    const Grid picture = picture_of(x, options, Device::cpu({1}));
    CHECK((picture == picture_of(x, options, Device::cpu({5}))));
    options.seed = 1;
    CHECK((picture != picture_of(x, options)));
}

TEST_CASE("copies share a place, and change no other", "[pictures][cpu]") {
    const Grid x = swiss_roll(300);
    const Grid y = picture_of(x, {.n_epochs = 100});
    CHECK((picture_of(stacked(x, Grid(50, x[3])), {.n_epochs = 100}) == stacked(y, Grid(50, y[3]))));
    CHECK(brute_score(x, y).trustworthiness > 0.97);
}

TEST_CASE("separate pieces do not overlap, and like ones lie near", "[pictures][cpu]") {
    const Grid y = picture_of(clusters(40, 8, 5, 300), {.n_neighbors = 5, .n_epochs = 200});
    CHECK(share_at_home(y, 8, y, 8) == 1);

    const Grid piece = cloud(30, 3);
    const Grid x = stacked(stacked(piece, shifted(piece, 1000)), stacked(shifted(piece, 30), shifted(piece, 1030)));
    const Grid start = picture_of(x, {.keep = 1, .n_epochs = 0});
    CHECK(std::abs(spearman({start[0][0], start[30][0], start[60][0], start[90][0]}, {0, 1000, 30, 1030})) ==
          Approx(1));
}

TEST_CASE("a line keeps clusters apart, even in few epochs", "[pictures][cpu]") {
    const auto at_home = [](double repulsion) {
        const Grid y =
            picture_of(clusters(8, 250, 10, 1.5), {.keep = 1, .n_epochs = 200, .repulsion_strength = repulsion});
        return share_at_home(y, 250, y, 250);
    };
    CHECK(at_home(1) > 0.6);
    CHECK(at_home(1 / 0.3) < 0.6);  // the full strength
}

TEST_CASE("the cosine ignores each row's length", "[pictures][cpu]") {
    const Grid x = cloud(80, 5);
    Grid longer;
    for (const Vector& row : x)
        longer.push_back(times({row}, std::ldexp(1, static_cast<int>(longer.size() % 9))).front());
    const UmapOptions options{.metric = Metric::cosine, .n_epochs = 30};
    CHECK((picture_of(x, options) == picture_of(longer, options)));
}

TEST_CASE("a picture that cannot be drawn says why, and one that can be is", "[pictures][cpu]") {
    check_error<InvalidArgument>([] { check(UmapOptions{.n_neighbors = 1}); }, {"`n_neighbors` is 1"});
    check_error<InvalidArgument>([] { check(UmapOptions{.metric = Metric::dot}); }, {"`metric` is dot"});
    check_error<InvalidArgument>([] { check(UmapOptions{.min_dist = 2}); }, {"`min_dist` is 2", "`spread`"});
    check_error<InvalidArgument>([] { check(UmapOptions{.learning_rate = NAN}); }, {"`learning_rate` is nan"});
    check_error<DataError>([] { picture_of(Grid(9, {1, 2})); }, {"1 distinct row (of 9)"});
    check_error<DataError>([] { picture_of({{1, 2}, {3, NAN}, {4, 5}}); }, {"row 2, column 2"});
    CHECK(warns(fit_umap(device(), Data<double>(cloud(3, 1)).samples()).warnings(), "the data has 3 rows"));
    for (const std::string_view stage : {"neighbors", "spectrum", "layout"})
        CHECK_THROWS_AS(picture_of(cloud(50, 3), {.progress = [&](const Progress& at) { return at.stage != stage; }}),
                        Cancelled);
}

TEST_CASE("digits lie with their like", "[mnist_picture][cpu]") {
    const Table images = read_table({data_file("mnist-train-images-idx3-ubyte.gz")});
    const Grid digits = values_of(read_table({data_file("mnist-train-labels-idx1-ubyte.gz")}));
    const Samples x = images.samples().slice_rows(0, 10'000);
    const Umap model = fit_umap(device(), x);
    double right = 0;
    for (Index i = 0; const std::vector<Index>& list : lists_of(find_neighbors(device(), model.embedding()))) {
        Vector votes(10);
        for (const Index row : list) ++votes[std::lround(digits[row][0])];
        right += std::ranges::max_element(votes) - votes.begin() == std::lround(digits[i++][0]) ? 1 : 0;
    }
    CHECK(right > 9250);  // seeds give from 9,300 to 9,450
    CHECK(score_neighbors(device(), model, x).trustworthiness.value > 0.96);
}

}  // namespace test
