// The subsampled randomized Hadamard transform.
#include "support/projection_checks.hpp"

namespace test {

TEMPLATE_TEST_CASE("Hadamard scores are those of the definition", "[projection]", float, double) {
    const auto [rows, columns, count, place, standardize] = GENERATE(table<Index, Index, Index, Place, bool>({
        {1, 1, 1, Place::host, false},
        {5, 9, 300, Place::device, true},
        {7, 1024, 1024, Place::source, false},
        {3, 2049, 45, Place::host, true},
        {2, 33'000, 20, Place::device, false},  // too long for a GPU's shared memory
    }));
    CAPTURE(rows, columns);
    Data<TestType> data(low_rank(rows, columns, 1, 1), place, 1);
    const RandomProjection model =
        fit_hadamard(device(), data.samples(), {.keep = count, .standardize = standardize, .seed = UINT64_MAX});
    const Grid z = standardize ? z_scores(data.stored(), data.stored()) : data.stored();
    const Grid expected = hadamard_scores(UINT64_MAX, z, count);
    const Grid scores = values_of(model.transform(device(), Samples(Data<TestType>(data.stored()).view())));
    CHECK(largest_difference(scores, expected) <=
          kTolerance<TestType> * largest_difference(expected, times(expected, 0)));
    if (columns < 3000) check_scores<TestType>(scores, model, z);
}

TEST_CASE("a Hadamard projection keeps the lengths of spiky rows as well as a Gaussian one", "[projection][cpu]") {
    constexpr Index kColumns = 2048;
    constexpr Index kCount = 128;
    // Runs of 2ⁿ equal spikes are the rows that one round of the transform leaves concentrated.
    const Index spikes = GENERATE(1, 2, 4, 8, 64, 2048);
    Grid x(kColumns / spikes, Vector(kColumns));
    for (Index j = 0; j < kColumns; ++j) x[j / spikes][j] = 1 / std::sqrt(spikes);
    x.resize(std::min<std::size_t>(x.size(), 32));
    Data<double> data(x);

    Vector changes;
    for (std::uint64_t seed = 0; changes.size() < 1000; ++seed) {
        const RandomProjection model = fit_hadamard(device(), data.samples(), {.keep = kCount, .seed = seed});
        for (const Vector& row : to_grid(model.transform(device(), data.view()))) changes.push_back(dot(row, row) - 1);
    }
    const double variance = dot(changes, changes) / static_cast<double>(changes.size());
    CAPTURE(spikes);
    CHECK(variance < 1.1 * 2 / kCount);
    CHECK(largest_difference(changes, Vector(changes.size())) < 4.5 * std::sqrt(2.0 / kCount));
}

}  // namespace test
