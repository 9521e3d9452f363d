#include <algorithm>
#include <cmath>

#include "support/harness.hpp"

namespace test {

TEST_CASE("the parts have exactly their counts", "[split][cpu]") {
    const Index rows = GENERATE(5, 7, 100, 256, 257, 7797, 100'000);
    const Split split = GENERATE(Split{}, Split{0.7, 0.15, 0.15});
    const SplitCounts counts = count_parts(rows, split);
    const std::vector<Part> parts = assign_parts(rows, split, 3);
    CHECK(std::ranges::count(parts, Part::training) == counts.training);
    CHECK(std::ranges::count(parts, Part::validation) == counts.validation);
    CHECK(std::ranges::count(parts, Part::test) == counts.test);
    CHECK(std::abs(static_cast<double>(counts.validation) - split.validation * static_cast<double>(rows)) <= 0.5);
}

TEST_CASE("a split follows its seed", "[split][cpu]") {
    CHECK(assign_parts(1000, {}, 5) == assign_parts(1000, {}, 5));
    CHECK(assign_parts(1000, {}, 5) != assign_parts(1000, {}, 6));
    CHECK(assign_parts(1000, {}, 5) != assign_parts(1000, {}, 5 + (std::uint64_t{1} << 40)));
}

TEST_CASE("every row and every pair of neighbours is as likely to be held out", "[split][cpu]") {
    constexpr int kSeeds = 4000;
    const Index rows = GENERATE(10, 300);
    Vector alone(rows);
    Vector with_next(rows - 1);
    for (int seed = 0; seed < kSeeds; ++seed) {
        const std::vector<Part> parts = assign_parts(rows, {}, seed);
        for (Index i = 0; i < rows; ++i) {
            if (parts[i] != Part::validation) continue;
            alone[i] += 1.0 / kSeeds;
            if (i + 1 < rows && parts[i + 1] == Part::validation) with_next[i] += 1.0 / kSeeds;
        }
    }
    const double pair = 0.2 * (0.2 * static_cast<double>(rows) - 1) / static_cast<double>(rows - 1);
    CHECK(largest_difference(alone, Vector(rows, 0.2)) < 4.5 * std::sqrt(0.2 * 0.8 / kSeeds));
    CHECK(largest_difference(with_next, Vector(rows - 1, pair)) < 4.5 * std::sqrt(pair / kSeeds));
}

TEST_CASE("an impossible split is refused", "[split][cpu]") {
    check_error<InvalidArgument>([] { count_parts(100, {0.8, 0.3}); }, {"split", "80% / 30%", "100%"});
    check_error<InvalidArgument>([] { count_parts(100, {1, 0}); }, {"above 0"});
    check_error<InvalidArgument>([] { count_parts(100, {NAN, 0.2}); }, {"split"});
    check_error<DataError>([] { count_parts(2); }, {"too few rows", "1 of 2"});
    CHECK(count_parts(Index{5} << 32).validation == Index{1} << 32);
}

}  // namespace test
