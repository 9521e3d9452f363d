#include <cmath>

#include "support/lle_checks.hpp"

namespace test {
namespace {

template <Real T>
void check_neighbors(const Grid& values, Index count, Place place = Place::host) {
    Data<T> data(values, place, 1);
    const Grid& x = data.stored();
    const Neighbors found = find_neighbors(device(), data.samples(), {count});
    REQUIRE((lists_of(found) == brute_neighbors(x, x, count)));
    double worst = 0;
    for (std::size_t i = 0; i < found.rows.size(); ++i) {
        const double expected = distance(x[i / count], x[found.rows[i]]);
        worst = std::max(worst, std::abs(found.distances[i] - expected) - 1e-14 * expected);
    }
    CHECK(worst == 0);
    CHECK(data.current() == x);
}

Grid rounded(Grid x) {
    for (Vector& row : x) {
        for (double& value : row) value = std::round(value);
    }
    return x;
}

}  // namespace

TEMPLATE_TEST_CASE("neighbours are those of brute force", "[neighbors]", float, double) {
    const auto [rows, columns, count, place] = GENERATE(table<Index, Index, Index, Place>({
        {2, 1, 1, Place::host},
        {301, 3, 10, Place::device},
        {45, 17, 44, Place::source},
        {131, 70, 3, Place::host},
    }));
    CAPTURE(rows, columns);
    check_neighbors<TestType>(awkward(rows, columns), count, place);
}

TEST_CASE("neighbours are found across tiles", "[neighbors]") {
    if (simulated()) return check_neighbors<float>(cloud(601, 5), 2);  // tiles are small with little memory
    for (const Index rows : {700, 1000}) check_neighbors<float>(cloud(rows, 24), 4);
    check_neighbors<float>(cloud(800, 130), 2);
}

TEST_CASE("ties go to the earlier row, and no row is its own neighbour", "[neighbors]") {
    const Grid x{{0, 1}, {0, 1}, {-1, 2}, {5, 7}, {-3, 2}, {9, 9}};
    CHECK(lists_of(find_neighbors(device(), Data<float>(x).samples(), {2})) ==
          IndexGrid{{1, 2}, {0, 2}, {0, 1}, {5, 0}, {2, 0}, {3, 0}});
    check_neighbors<float>(rounded(cloud(200, GENERATE(2, 40))), 7);
    check_neighbors<double>(Grid(40, Vector(3, 0.1)), 5);
}

TEST_CASE("an offset costs no neighbour", "[neighbors]") {
    const Index columns = GENERATE(2, 65);
    const Grid near = times(cloud(60, columns), 3);
    check_neighbors<float>(shifted(near, 4e6), 5);
    // Centring cannot help two clusters, nor an outlier that drags the mean away.
    check_neighbors<float>(stacked(shifted(near, 4e6), shifted(near, -4e6)), 5);
    check_neighbors<double>(stacked(near, {Vector(columns, 1e12)}), 5);
}

TEST_CASE("the unit costs no neighbour", "[neighbors]") {
    const Grid x = cloud(50, GENERATE(2, 20));
    const int exponent = GENERATE(-1000, 1000);
    const Neighbors found = find_neighbors(device(), Data<double>(times(x, std::ldexp(1, exponent))).samples(), {3});
    CHECK(lists_of(found) == brute_neighbors(x, x, 3));
    CHECK(std::abs(std::ldexp(found.distances[0], -exponent) - distance(x[0], x[found.rows[0]])) < 1e-12);
}

TEST_CASE("distances have the same bits on every device", "[neighbors]") {
    Data<double> data(times(rounded(cloud(70, GENERATE(5, 77))), 0.1));  // ties, but for rounding
    const Neighbors found = find_neighbors(device(), data.samples());
    const Neighbors on_one_thread = find_neighbors(Device::cpu({1}), data.samples());
    CHECK(found.rows == on_one_thread.rows);
    CHECK(found.distances == on_one_thread.distances);
}

TEST_CASE("a search that cannot be made says why", "[neighbors]") {
    const auto search = [](const Grid& x, Index count) {
        find_neighbors(device(), Data<double>(x).samples(), {count});
    };
    check_error<InvalidArgument>([&] { search(cloud(5, 2), 0); }, {"`n_neighbors` is 0"});
    check_error<DataError>([&] { search(cloud(5, 2), 5); }, {"`n_neighbors` is 5", "5 rows"});
    check_error<DataError>([&] { search({{1, 2}, {3, NAN}}, 1); }, {"row 2, column 2"});
    check_error<DataError>([&] { search({{1, 1e308}, {3, -1e308}}, 1); }, {"column 2", "overflows"});
}

}  // namespace test
