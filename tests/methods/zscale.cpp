#include <sys/mman.h>

#include <cmath>
#include <limits>

#include "support/harness.hpp"

namespace test {
namespace {

template <Real T>
Grid scaled(const Grid& x) {
    Data<T> data(x);
    return to_grid(fit_zscale(device(), data.samples()).transform(device(), data.view()));
}

}  // namespace

TEMPLATE_TEST_CASE("z-scaling matches plain loops", "[zscale]", float, double) {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{2, 1}, {3, 7}, {1031, 20}, {2500, 41}, {37, 1100}}));
    const Index padding = GENERATE(0, 3);
    const Place place = GENERATE(Place::host, Place::device, Place::source);
    CAPTURE(rows, columns, padding, place);
    Data<TestType> data(awkward(rows, columns), place, padding);
    const Grid& x = data.stored();

    const ZScale model = fit_zscale(device(), data.samples());
    CHECK(largest_difference(to_vector(model.mean()), means(x)) < 1e-10);
    CHECK(largest_difference(to_vector(model.scale()), deviations(x)) < 1e-10);

    const Matrix<TestType> z = model.transform(device(), data.view());
    CHECK(z.memory() == data.view().memory);
    CHECK(largest_difference(to_grid(z), z_scores(x, x)) < kTolerance<TestType> + 1e-11);

    // The inverse goes into padded memory, on the other side where there are two.
    Data<TestType> back(Grid(rows, Vector(columns)), place == Place::host ? Place::device : Place::host, padding);
    model.inverse_transform(device(), z, back.view());
    CHECK(largest_difference(z_scores(back.current(), x), z_scores(x, x)) < kTolerance<TestType> + 1e-11);
    CHECK(data.current() == x);
}

TEMPLATE_TEST_CASE("a constant column scales to 0", "[zscale]", float, double) {
    const double value = GENERATE(14.62, 0.0, -1e30, 1e-30);
    CHECK(scaled<TestType>(Grid(1000, {value})) == Grid(1000, {0.0}));

    Data<TestType> data(Grid(1000, {value}));
    const ZScale model = fit_zscale(device(), data.samples());
    CHECK(model.mean()[0] == data.stored()[0][0]);
    CHECK(model.scale()[0] == 1);
}

TEST_CASE("a column that varies in its last bits scales to unit variance, unless that is float64's rounding",
          "[zscale]") {
    const auto check_scores = [&]<Real T>(T low, int ulps, bool varies) {
        const T high = low + static_cast<T>(ulps) * (std::nextafter(low, 2 * low) - low);
        Grid x;
        Grid expected;
        for (int i = 0; i < 5000; ++i) {
            x.push_back({i % 5 == 0 ? high : low});
            expected.push_back({!varies ? 0 : i % 5 == 0 ? 2 : -0.5});
        }
        CAPTURE(low, ulps);
        CHECK(largest_difference(scaled<T>(x), expected) < kTolerance<T>);
    };
    check_scores(1234.5678F, 1, true);
    check_scores(12.345678, 16, false);
    check_scores(-12.345678e-200, 1, false);
    check_scores(12.345678, 17, true);
    check_scores(0x1p52, 1, true);  // whole numbers
    check_scores(1.7e18, 1, true);
}

TEMPLATE_TEST_CASE("units do not change z-scores", "[zscale]", float, double) {
    using Limits = std::numeric_limits<TestType>;
    const Grid x = low_rank(300, 5, 5, 0.1);
    const double unit = GENERATE(1e-15, 1e15, double{Limits::min()} * 1e4, double{Limits::max()} / 12);
    CAPTURE(unit);
    Data<TestType> data(times(x, unit));
    const ZScale model = fit_zscale(device(), data.samples());
    const Matrix<TestType> z = model.transform(device(), data.view());
    CHECK(largest_difference(to_grid(z), z_scores(x, x)) < kTolerance<TestType>);
    CHECK(largest_difference(times(to_grid(model.inverse_transform(device(), z)), 1 / unit), x) <
          5 * kTolerance<TestType>);
}

TEMPLATE_TEST_CASE("a value that is not finite is named", "[zscale]", float, double) {
    Grid x = awkward(3000, 9);
    Data<TestType> clean(x);
    const ZScale model = fit_zscale(device(), clean.samples());

    const Index row = GENERATE(0, 2047);
    x[row][6] = x[2999][2] = GENERATE(NAN, -INFINITY);
    Data<TestType> data(x, GENERATE(Place::device, Place::source), 1);
    const std::string place = "row " + std::to_string(row + 1) + ", column 7";
    check_error<DataError>([&] { fit_zscale(device(), data.samples()); }, {place});
    check_error<DataError>([&] { analyze(device(), data.samples()); }, {place});
    check_error<DataError>([&] { model.transform(device(), data.view()); }, {place});
    check_error<DataError>([&] { model.inverse_transform(device(), data.view()); }, {place});
}

TEST_CASE("z-scaling refuses what it cannot do", "[zscale]") {
    Data<float> data(awkward(10, 4));
    const MatrixView<float> x = data.view();
    check_error<DataError>([&] { fit_zscale(device(), x.slice_rows(0, 0)); }, {"empty"});
    check_error<DataError>([&] { fit_zscale(device(), x.slice_columns(0, 0)); }, {"empty"});
    check_error<DataError>([&] { fit_zscale(device(), x.slice_rows(0, 1)); }, {"only 1 row"});

    const ZScale model = fit_zscale(device(), x.slice_columns(0, 2));
    Matrix<float> out(9, 2);
    check_error<InvalidArgument>([&] { model.transform(device(), x); }, {"has 4 columns", "takes 2"});
    check_error<InvalidArgument>([&] { model.transform(device(), x.slice_columns(0, 2), out); }, {"9 × 2", "10 × 2"});
    check_error<InvalidArgument>([&] { model.transform(device(), x.slice_columns(0, 2), x.slice_columns(1, 2)); },
                                 {"overlaps"});
    CHECK_NOTHROW(model.transform(device(), x.slice_columns(0, 2), x.slice_columns(2, 2)));
    CHECK(model.transform(device(), x.slice_columns(0, 2).slice_rows(0, 0)).rows() == 0);

    Data<float> far(Grid{{3e38, 0}});
    check_error<DataError>([&] { model.transform(device(), far.view()); }, {"overflows float32"});
}

TEST_CASE("more than 2^31 elements", "[zscale]") {
    // Untouched pages read as zeros and take no memory. The simulator is too slow to read them all, so there the view
    // takes a few rows that are as far apart.
    constexpr Index kColumns = 512;
    constexpr Index kElements = (Index{1} << 31) + (Index{1} << 22);
    const Index stride = simulated() ? Index{1} << 22 : kColumns;
    void* memory =
        mmap(nullptr, kElements * 4, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    madvise(memory, kElements * 4, MADV_HUGEPAGE);
    const MatrixView<float> x{static_cast<float*>(memory), kElements / stride, kColumns, stride};
    const auto rows = static_cast<double>(x.rows);
    x(x.rows - 1, kColumns - 1) = 8;

    const ZScale model = fit_zscale(device(), x);
    CHECK(std::abs(model.mean().back() * rows - 8) < 1e-9);
    CHECK(std::abs(model.scale().back() * rows / std::sqrt(rows - 1) - 8) < 1e-9);
    munmap(memory, kElements * 4);
}

}  // namespace test
