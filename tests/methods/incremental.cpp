#include <cmath>

#include "support/pca_checks.hpp"

namespace test {
namespace {

template <Real T>
void feed(IncrementalPca& accumulator, MatrixView<T> rows, Index batch) {
    for (Index first = 0; first < rows.rows; first += batch) {
        accumulator.partial_fit(rows.slice_rows(first, std::min(batch, rows.rows - first)));
    }
}

}  // namespace

TEMPLATE_TEST_CASE("batches of any size give the fit of all the rows", "[incremental]", float, double) {
    const auto [rows, columns, batch, place] = GENERATE(table<Index, Index, Index, Place>({
        {101, 7, 10, Place::host},
        {101, 7, 1, Place::device},
        {5001, 9, 700, Place::device},
        {3001, 5, 1400, Place::host},
        {11, 30, 2, Place::host},
    }));
    CAPTURE(rows, batch);
    Data<TestType> data(offset_low_rank(rows, columns, 4), place, 1);
    IncrementalPca accumulator(device(), {.keep = 4, .standardize = batch == 10});
    feed(accumulator, data.view(), batch);
    CHECK(accumulator.rows() == rows);
    check_model<TestType>(accumulator.fit(), data.stored(), 4);
}

TEMPLATE_TEST_CASE("accumulators merge, across devices and precisions, and go on after a fit", "[incremental]", float,
                   double) {
    Data<float> data(offset_low_rank(2400, 6, 3));
    Data<TestType> middle(Grid(data.stored().begin() + 50, data.stored().begin() + 2300), Place::source);
    IncrementalPca all(device(), {.keep = 3});
    IncrementalPca other(Device::cpu());
    all.merge(other);
    all.partial_fit(data.view().slice_rows(0, 50));
    all.partial_fit(data.view().slice_rows(50, 0));
    check_model<float>(all.fit(), first(data.stored(), 50), 3);

    other.partial_fit(middle.samples());
    other.partial_fit(data.view().slice_rows(2300, 40));
    all.merge(other);
    Data<TestType> last(Grid(data.stored().begin() + 2340, data.stored().end()));
    all.partial_fit(last.view());
    check_model<float>(all.fit(), data.stored(), 3);
    CHECK(other.rows() == 2290);
}

TEST_CASE("merged rows may be constant in each part, and in any unit", "[incremental]") {
    const double unit = GENERATE(1e-250, 1e250);
    Data<double> plain(awkward(9, 3));
    Data<double> data(times(plain.stored(), unit));
    IncrementalPca all(device(), {.standardize = true});
    for (Index row = 0; row < 9; ++row) {
        IncrementalPca one(device());
        one.partial_fit(data.view().slice_rows(row, 1));
        all.merge(one);
    }
    CHECK(largest_relative_difference(all.fit().explained_variance(),
                                      principal_axes(scaled(plain.stored(), true)).values) < 1e-9);
}

TEST_CASE("an incremental fit finds the rank of float32 data", "[incremental]") {
    Data<float> data(offset_low_rank(3000, 10, 3, 0));
    IncrementalPca accumulator(device(), {.keep = GENERATE(Keep{Mle{}}, Keep{Variance{1}})});
    feed(accumulator, data.view(), 450);
    CHECK(accumulator.fit().n_components() == 3);

    IncrementalPca other(device());
    other.partial_fit(data.view());
    accumulator.merge(other);
    CHECK(accumulator.fit().n_components() == 3);
}

TEST_CASE("sums that the first release saved in float32 serve what they can", "[incremental]") {
    Data<float> data(offset_low_rank(300, 10, 3, 1e-4));
    IncrementalPca saved(device());
    saved.partial_fit(data.view());
    const std::string bytes = saved.to_bytes().replace(2, 1, "f");
    IncrementalPca all(device());
    all.merge_bytes(bytes);
    check_error<NumericalError>([&] { all.fit(); }, {"add the rows again"});
    IncrementalPca leading(device(), {.keep = 1});
    leading.merge_bytes(bytes);
    CHECK(leading.fit().explained_variance().front() == Approx(saved.fit().explained_variance().front()));
}

TEST_CASE("blocks have a length", "[incremental]") {
    Data<float> data(awkward(3, 2));
    check_error<InvalidArgument>([&] { for_each_block(data.samples(), 0, [](const auto&, Index) {}); },
                                 {"`length` is 0"});
}

TEST_CASE("a batch that is refused costs none of the others", "[incremental]") {
    Data<double> data(offset_low_rank(40, 5, 3));
    IncrementalPca accumulator(device(), {.keep = 3});
    check_error<DataError>([&] { accumulator.fit(); }, {"empty"});
    accumulator.partial_fit(data.view().slice_rows(0, 2));
    check_error<InvalidArgument>([&] { accumulator.fit(); }, {"`keep` is 3", "2 × 5"});

    Data<double> bad(awkward(GENERATE(4, 1500), 5));
    bad.view()(3, 1) = NAN;
    check_error<DataError>([&] { accumulator.partial_fit(bad.view()); }, {"row 4, column 2"});
    check_error<InvalidArgument>([&] { accumulator.partial_fit(data.view().slice_columns(0, 4)); },
                                 {"has 4 columns", "have 5"});
    accumulator.partial_fit(data.view().slice_rows(2, 38));
    check_model<double>(accumulator.fit(), data.stored(), 3);
}

TEST_CASE("what an incremental fit cannot do is refused at once", "[incremental]") {
    Data<float> wide(Grid(1, Vector(300'000)));
    check_error<OutOfMemory>([&] { IncrementalPca(device()).partial_fit(wide.view()); },
                             {"300000 × 300000", "randomized"});
    check_error<InvalidArgument>([&] { IncrementalPca(device(), {.solver = PcaSolver::svd}); }, {"`solver` is svd"});
}

}  // namespace test
