// Other metrics, sets of queries, and the approximate search.
#include "support/neighbor_checks.hpp"

namespace test {
namespace {

void check_lists(const Neighbors& found, Metric metric, const Grid& x, const Grid& queries, double tolerance) {
    const IndexGrid lists = lists_of(found);
    REQUIRE(lists.size() == queries.size());
    IndexGrid expected;
    Vector distances;
    for (Index i = 0; i < std::ssize(queries); ++i) {
        expected.push_back(by_distance(metric, x, queries[i], &x == &queries ? i : -1));
        expected.back().resize(found.n_neighbors);
        for (const Index j : expected.back()) distances.push_back(distance_by(metric, queries[i], x[j]));
    }
    CHECK((lists == expected));
    CHECK(largest_difference(found.distances, distances) < tolerance);
    CHECK_FALSE(found.recall);
}

double share_found(const Neighbors& found, const Neighbors& exact) {
    double hits = 0;
    const IndexGrid truth = lists_of(exact);
    for (Index i = 0; const std::vector<Index>& list : lists_of(found)) {
        for (const Index row : list) hits += static_cast<double>(std::ranges::count(truth[i], row));
        ++i;
    }
    return hits / static_cast<double>(found.rows.size());
}

}  // namespace

TEMPLATE_TEST_CASE("each metric's neighbours are those of brute force", "[metrics]", float, double) {
    const Metric metric = GENERATE(Metric::euclidean, Metric::cosine, Metric::dot);
    CAPTURE(name_of(metric));
    Data<TestType> points(shifted(cloud(50, 19), 0.5), Place::device, 1);
    Data<TestType> queries(cloud(9, 19, 2), Place::source);
    const Grid& x = points.stored();
    const double tolerance = 100 * kTolerance<TestType>;
    check_lists(find_neighbors(device(), points.samples(), {.n_neighbors = 4, .metric = metric}), metric, x, x,
                tolerance);
    const NeighborSearch search(device(), points.samples(), {.n_neighbors = 3, .metric = metric});
    check_lists(search.find(device(), queries.samples()), metric, x, queries.stored(), tolerance);
    CHECK(search.find(device(), queries.samples(), 50).rows.size() == 450);
}

TEST_CASE("one long row hides no product, and a row of zeros has no direction", "[metrics]") {
    Data<float> data(stacked(cloud(40, 5), times(cloud(1, 5, 3), 1e4)));
    check_lists(find_neighbors(device(), data.samples(), {.n_neighbors = 3, .metric = Metric::dot}), Metric::dot,
                data.stored(), data.stored(), 1e-9);
    const Neighbors found = find_neighbors(device(), Data<double>({{0, 0}, {1e-300, 0}, {-2e300, 0}, {0, 0}}).samples(),
                                           {.n_neighbors = 3, .metric = Metric::cosine});
    CHECK(largest_difference(found.distances, {0, 1, 1, 1, 1, 2, 1, 1, 2, 0, 1, 1}) < 1e-15);
}

TEST_CASE("a row that dwarfs the others spoils no search", "[approximate][cpu]") {
    Data<float> data(stacked(cloud(600, 5), {Vector(5, 1e36)}));
    check_error<DataError>([&] { find_neighbors(device(), data.samples(), {.metric = Metric::dot}); },
                           {"row 601", "as long as"});
    CHECK((find_neighbors(device(), data.samples(), {.search = Search::approximate}).rows ==
           find_neighbors(device(), data.samples()).rows));
}

TEST_CASE("queries that cannot be answered say why", "[metrics]") {
    const NeighborSearch search(device(), Data<float>(cloud(5, 2)).samples(), {3});
    const auto find = [&](const Grid& queries, Index count) {
        search.find(device(), Data<double>(queries).samples(), count);
    };
    check_error<InvalidArgument>([&] { find(cloud(2, 3), 1); }, {"3 columns"});
    check_error<InvalidArgument>([&] { find(cloud(2, 2), 6); }, {"`n_neighbors` is 6", "5 points"});
    check_error<DataError>([&] { find({{1, 2}, {NAN, 1}}, 1); }, {"row 2, column 1"});
    check_error<DataError>([&] { find({{1, 2}, {1e200, 1}}, 1); }, {"row 2", "overflows"});
}

TEST_CASE("an approximate search finds what it says, with any threads", "[approximate][cpu]") {
    const auto [x, metric] = GENERATE(table<Grid, Metric>({
        {low_rank(2500, 30, 8, 0.1), Metric::euclidean},
        {low_rank(2500, 30, 8, 0.1), Metric::cosine},
        {cloud(1500, 12), Metric::dot},
        {stacked(clusters(300, 4, 10, 1e4), {Vector(10, 1e9)}), Metric::euclidean},  // cells of fewer than a list
    }));
    CAPTURE(x.size(), name_of(metric));
    Data<float> data(x);
    const NeighborOptions options{.metric = metric, .search = Search::approximate};
    const Neighbors found = find_neighbors(Device::cpu({3}), data.samples(), options);
    const Neighbors exact = find_neighbors(device(), data.samples(), {.metric = metric});
    CHECK(share_found(found, exact) > 0.92);
    CHECK(std::abs(found.recall.value() - share_found(found, exact)) < 0.03);
    CHECK((found.rows == find_neighbors(Device::cpu({1}), data.samples(), options).rows));
    for (Index at = 0; at < std::ssize(found.rows); at += 97) {
        CHECK(found.rows[at] != at / 10);
        CHECK(found.distances[at] ==
              Approx(distance_by(metric, data.stored()[at / 10], data.stored()[found.rows[at]])).margin(1e-6));
    }
}

TEST_CASE("a search is approximate only where that was asked for, or saves time", "[approximate][cpu]") {
    Data<float> points(low_rank(3000, 20, 6, 0.1));
    Data<float> queries(low_rank(700, 20, 6, 0.1));
    CHECK_FALSE(find_neighbors(device(), points.samples(), {.search = Search::automatic}).recall);
    const Neighbors found =
        NeighborSearch(device(), points.samples(), {.search = Search::approximate}).find(device(), queries.samples());
    CHECK(share_found(found, NeighborSearch(device(), points.samples()).find(device(), queries.samples())) > 0.92);
    CHECK(found.recall.value() < 1);
}

}  // namespace test
