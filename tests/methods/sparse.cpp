// Sparse rows give what the textbook gives for the same values.
#include <sys/mman.h>

#include "support/pca_checks.hpp"
#include "support/sparse_data.hpp"
#include "support/thread_group.hpp"

namespace test {
namespace {

/// Rows with one entry each, whose singular values and their multiplicities are known.
SparseMatrix one_hot(Index columns, Index copies, const std::function<double(Index column)>& value) {
    SparseMatrix x{{0}};
    for (Index i = 0; i < columns * copies; ++i) {
        x.columns.push_back(i % columns);
        x.values.push_back(value(i % columns));
        x.row_starts.push_back(i + 1);
    }
    return x;
}

SparseView view_of(const SparseMatrix& x, Index columns) {
    return {x.rows(), columns, x.row_starts, x.columns, x.values};
}

}  // namespace

TEMPLATE_TEST_CASE("PCA and its scores, for every form of sparse rows", "[sparse]", float, double) {
    const Form form = GENERATE(from_range(kForms));
    const auto [rows, columns, standardize] = GENERATE(table<Index, Index, bool>({{120, 25, true}, {20, 45, false}}));
    CAPTURE(form, rows);
    SparseData<TestType> data(sparse_counts(rows, columns, 0.12), form);
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 3, .standardize = standardize});
    check_model<TestType>(pca, data.stored(), 3);
    const Grid expected = product(scaled(data.stored(), standardize), transpose(to_grid(pca.components())));
    CHECK(relative_difference(scores_of(pca, data.samples()), expected) < kTolerance<TestType>);
    CHECK(relative_difference(scores_of(pca, data.samples().slice_rows(7, 9)),
                              {expected.begin() + 7, expected.begin() + 16}) < 5 * kTolerance<TestType>);
}

TEST_CASE("every solver takes sparse rows, tall or wide", "[sparse]") {
    const PcaSolver solver = GENERATE(PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized);
    const auto [rows, columns] = GENERATE(table<Index, Index>({{90, 30}, {30, 90}}));
    const Form form = GENERATE(Form::csr, Form::csc, Form::source, Form::device);
    CAPTURE(solver, rows, form);
    SparseData<double> data(sparse_counts(rows, columns, 0.1), form);
    check_model<double>(fit_pca(device(), data.samples(), {.keep = 4, .solver = solver, .tolerance = 1e-11}),
                        data.stored(), 4);
}

TEMPLATE_TEST_CASE("the iteration on sparse rows converges, and repeats bit for bit", "[sparse]", float, double) {
    const auto [rows, columns, form] =
        GENERATE(table<Index, Index, Form>({{420, 400, Form::csr}, {310, 500, Form::csc}, {310, 500, Form::csr}}));
    SparseData<TestType> data(sparse_counts(rows, columns, 0.02), form);
    Data<double> dense(data.stored());
    const Pca exact = fit_pca(Device::cpu(), dense.samples(), {.keep = 20, .solver = PcaSolver::svd});
    const PcaOptions options{.keep = 20, .solver = PcaSolver::randomized};
    const Pca pca = fit_pca(device(), data.samples(), options);
    REQUIRE(pca.solver() == PcaSolver::randomized);
    CHECK(largest_relative_difference(pca.explained_variance(), to_vector(exact.explained_variance())) < 1e-5);
    CHECK(largest_difference(to_grid(pca.components()), to_grid(exact.components())) < 5e-3);
    check_orthonormal(pca);
    if (!simulated() || form == Form::csc) CHECK(to_bytes(fit_pca(device(), data.samples(), options)) == to_bytes(pca));
}

TEST_CASE("hashed columns, most of which are empty, give the result of those that are not", "[sparse]") {
    constexpr Index kStride = 1 << 12;
    const Grid few = sparse_counts(30, 40, 0.2);
    SparseMatrix x{{0}};
    for (const Vector& row : few) {
        for (Index j = 0; j < std::ssize(row); ++j) {
            if (row[j] != 0) x.columns.push_back(j * kStride + 5), x.values.push_back(row[j]);
        }
        x.row_starts.push_back(std::ssize(x.values));
    }
    const Pca pca = fit_pca(device(), view_of(x, 40 * kStride), {.keep = 3});
    const Grid components = first(eigenpairs(second_moments(scaled(few, false))).vectors, 3);
    for (Index j = 0; j < 40; ++j) CHECK(pca.components()(2, j * kStride + 5) == Approx(components[2][j]).margin(1e-9));
    CHECK(relative_difference(scores_of(pca, view_of(x, 40 * kStride)),
                              product(scaled(few, false), transpose(components))) < 1e-9);

    x.columns.front() = 0;
    x.values.front() = NAN;
    check_error<RowError>([&] { scores_of(pca, view_of(x, 40 * kStride)); }, {"row 1, column 1", "NaN"});
}

TEST_CASE("an eigenvalue with more copies than a block has vectors is found in full", "[sparse]") {
    const SparseMatrix x =
        one_hot(400, 2, [](Index j) { return j < 20 ? 9 : 3 * std::exp(-0.05 * static_cast<double>(j)); });
    const TruncatedSvd svd = fit_svd(device(), view_of(x, 400), {.keep = 22, .solver = PcaSolver::randomized});
    Vector expected(20, 9 * std::numbers::sqrt2);
    for (const double j : {20, 21}) expected.push_back(3 * std::exp(-0.05 * j) * std::numbers::sqrt2);
    CHECK(largest_relative_difference(svd.singular_values(), expected) < 1e-9);
}

TEMPLATE_TEST_CASE("a sparse column's offset and unit cost no accuracy", "[sparse]", float, double) {
    const PcaSolver solver = GENERATE(PcaSolver::covariance, PcaSolver::randomized);
    const auto [rows, columns] = GENERATE(table<Index, Index>({{150, 40}, {30, 60}}));
    const bool is_narrow = std::same_as<TestType, float>;
    Grid x = sparse_counts(rows, columns, 0.08);
    for (Vector& row : x) {
        row[0] += is_narrow ? 1e6 : 1e14;
        row[1] *= is_narrow ? 1e-36 : 1e-250;
        row[2] *= is_narrow ? 1e35 : 1e250;
        row[3] = 7e9;
    }
    SparseData<TestType> data(x);
    Data<TestType> dense(x);
    const PcaOptions options{.keep = 3, .standardize = true, .solver = solver, .tolerance = 1e-10};
    const Pca pca = fit_pca(device(), data.samples(), options);
    const Pca expected =
        fit_pca(Device::cpu(), dense.samples(), {.keep = 3, .standardize = true, .solver = PcaSolver::svd});
    CHECK(largest_relative_difference(pca.explained_variance(), to_vector(expected.explained_variance())) <
          5 * kTolerance<TestType>);
    CHECK(relative_difference(scores_of(expected, data.samples()), scores_of(expected, dense.samples())) <
          5 * kTolerance<TestType>);
}

TEST_CASE("sparse batches, shares and moments give those of all the rows", "[sparse]") {
    SparseData<double> data(sparse_counts(3000, 12, 0.1));
    const Samples all = data.samples();
    IncrementalPca accumulator(device(), {.keep = 3});
    for (const auto& [first, count] : {std::pair(0, 1), {1, 2500}, {2501, 499}})
        accumulator.partial_fit(all.slice_rows(first, count));
    check_model<double>(accumulator.fit(), data.stored(), 3);
    CHECK(largest_difference(to_grid(compute_moments(device(), all).correlation().view()),
                             second_moments(scaled(data.stored(), true))) < 1e-12);

    SparseData<double> wide(sparse_counts(60, 300, 0.05));
    const PcaSolver solver = GENERATE(PcaSolver::covariance, PcaSolver::randomized);
    const Device& last = device();
    std::optional<Pca> shared;
    const auto errors = ThreadGroup::run(3, [&](Group& group) {
        const Samples share =
            wide.samples().slice_rows(group.rank() == 2 ? 25 : 0, std::array{25, 0, 35}[group.rank()]);
        const Pca own = fit_pca(group, group.rank() == 2 ? last : Device::cpu({1}), share,
                                {.keep = 3, .solver = solver, .tolerance = 1e-11});
        if (group.rank() == 0) shared = own;
    });
    REQUIRE(errors == std::vector<std::string>(3));
    const Vector expected = first(principal_axes(scaled(wide.stored(), false)).values, 3);
    CHECK(largest_relative_difference(shared.value().explained_variance(), expected) < 1e-11);
}

TEST_CASE("analyze, the network and LLE give the same for sparse rows as for dense", "[sparse]") {
    const auto [rows, columns] = GENERATE(table<Index, Index>({{300, 14}, {30, 50}}));
    SparseData<double> data(sparse_counts(rows, columns, 0.13), GENERATE(Form::csr, Form::device));
    Data<double> dense(data.stored());
    const Analysis found = analyze(device(), data.samples());
    const Analysis expected = analyze(device(), dense.samples());
    CHECK(found.dimension.value == expected.dimension.value);
    CHECK(found.warnings == expected.warnings);
    CHECK(largest_difference(found.spectrum.eigenvalues, expected.spectrum.eigenvalues) < 1e-10);

    const Network network = fit_network(device(), data.samples(), {.max_nodes = 2, .min_gain = 0});
    CHECK(relative_difference(scores_of(network, data.samples()), scores_of(network, dense.samples())) < 1e-12);
    CHECK(largest_difference(network.reconstruction_error(device(), data.samples()),
                             network.reconstruction_error(device(), dense.samples())) < 1e-9);
    const Lle lle = fit_lle(device(), data.samples(), {.allow_disconnected = true});
    CHECK(scores_of(lle, data.samples()) == scores_of(lle, dense.samples()));
}

TEMPLATE_TEST_CASE("a projection of sparse rows is their product with its matrix", "[sparse]", float, double) {
    const auto fit = GENERATE(&fit_gaussian, &fit_sparse);
    const bool standardize = GENERATE(false, true);
    SparseData<TestType> data(sparse_counts(30, 70, 0.1), GENERATE(Form::csc, Form::device));
    const RandomProjection model = fit(device(), data.samples(), {.keep = 19, .standardize = standardize});
    const Grid z = standardize ? scaled(data.stored(), true) : data.stored();
    CHECK(relative_difference(scores_of(model, data.samples()),
                              product(z, transpose(to_grid(model.components(device()).view())))) <
          kTolerance<TestType>);
    CHECK(model.distortion(device(), data.samples()).pairs > 100);
}

TEST_CASE("a Gaussian matrix that is drawn in bands is the same matrix", "[bands]") {
    const SparseMatrix x{{0, 1, 2}, {299'999, 5}, {2, -1}};
    const RandomProjection model = fit_gaussian(device(), view_of(x, 300'000), {.keep = 35});
    const Matrix<double> matrix = model.components(device());
    const Grid scores = scores_of(model, view_of(x, 300'000));
    for (Index k = 0; k < 35; ++k)
        CHECK(Vector{scores[0][k], scores[1][k]} == Vector{2 * matrix(k, 299'999), -matrix(k, 5)});
}

TEST_CASE("scaling without centring keeps the zeros", "[sparse]") {
    SparseData<double> data(sparse_counts(50, 9, 0.3), GENERATE(Form::messy_csr, Form::device));
    const auto model =
        SavedModel::from_bytes(to_bytes(fit_zscale(device(), data.samples(), {.center = false}))).as<ZScale>();
    Grid expected = data.stored();
    const Vector scales = deviations(expected);
    for (Vector& row : expected) std::ranges::transform(row, scales, row.begin(), std::divides());
    CHECK(relative_difference(scores_of(model, data.samples()), expected) < 1e-14);
    const Samples scores = model.transform_sparse(device(), data.samples());
    CHECK(scores.is_sparse());
    CHECK(relative_difference(values_of(scores), expected) < 1e-14);
    check_error<InvalidArgument>(
        [&] { fit_zscale(device(), data.samples()).transform_sparse(device(), data.samples()); }, {"`center`"});
}

TEST_CASE("faulty sparse arrays are refused by their cause", "[sparse]") {
    const auto refused = [](const SparseMatrix& x, Index rows, SparseFormat format,
                            std::initializer_list<std::string_view> phrases) {
        check_error<DataError>(
            [&] {
                fit_pca(device(), SparseView{rows, 2, x.row_starts, x.columns, x.values, format});
            },
            phrases);
    };
    using enum SparseFormat;
    refused({{0, 1, 2}, {0, 2}, {1, 1}}, 2, csr, {"row 2", "index 2", "0 to 1"});
    refused({{0, 1, 2}, {-1, 0}, {1, 1}}, 2, csc, {"column 1", "index -1"});
    refused({{0, 1, 2}, {0, Index{1} << 32}, {1, 1}}, 2, csr, {"index 4294967296"});
    refused({{0, 2, 1}, {0, 1}, {1, 1}}, 2, csr, {"fall from 2 to 1"});
    refused({{0, 1, 3}, {0, 1}, {1, 1}}, 2, csr, {"reach 3", "only 2"});
    refused({{-1, 1, 2}, {0, 1}, {1, 1}}, 2, csr, {"-1"});
    refused({{0, 1, 2}, {0, 1}, {1}}, 2, csr, {"2 indices", "1 values"});
    refused({{0, 1, 2}, {0, 1}, {1, 1}}, Index{1} << 50, csr, {"3 offsets"});
    refused({{0, 1, 2}, {0, 1}, {1, NAN}}, 2, csr, {"row 2, column 2", "NaN"});

    const SparseMatrix good{{0, 1, 2}, {0, 1}, {1, 1}};
    const SparseMatrix bad{{0, 0, 1}, {1}, {HUGE_VAL}};
    for (const Model& model :
         std::vector<Model>{fit_pca(device(), view_of(good, 2)), fit_zscale(device(), view_of(good, 2)),
                            fit_sparse(device(), view_of(good, 2), {.keep = 1, .density = 1e-9})})
        check_error<RowError>([&] { model.transform(device(), view_of(bad, 2)); }, {"row 2, column 2", "infinite"});
}

TEST_CASE("where the moments do not fit, the error names the way on", "[sparse]") {
    const SparseMatrix x = one_hot(60'000, 1, [](Index) { return 1; });
    check_error<OutOfMemory>([&] { analyze(device(), view_of(x, 60'000)); }, {"`top_variable`"});
    check_error<OutOfMemory>([&] { analyze(device(), Samples(view_of(x, 60'000)).slice_rows(0, 3000)); },
                             {"`top_variable`"});
    check_error<OutOfMemory>([&] { fit_pca(device(), view_of(x, 60'000), {.keep = 0.9}); }, {"`top_variable`"});
    check_error<OutOfMemory>([&] { IncrementalPca(device()).partial_fit(view_of(x, 60'000)); }, {"`top_variable`"});
}

TEST_CASE("offsets past 2³¹ reach their entries", "[sparse]") {
    constexpr Index kFirst = (Index{1} << 32) - 2;
    constexpr std::size_t kBytes = (kFirst + 4) * sizeof(float);
    const auto untouched = [] {
        void* memory =
            mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (memory == MAP_FAILED) skip("there are too few addresses");
        return std::shared_ptr<void>(memory, [](void* own) { munmap(own, kBytes); });
    };
    const std::array arrays{untouched(), untouched()};
    auto* indices = static_cast<std::int32_t*>(arrays[0].get());
    auto* values = static_cast<float*>(arrays[1].get());
    std::ranges::copy(std::array{0, 1, 1, 0}, indices + kFirst);
    std::ranges::copy(std::array{1.F, 2.F, 3.F, 8.F}, values + kFirst);
    const std::array starts{kFirst, kFirst + 2, kFirst + 3, kFirst + 4};
    const Pca pca =
        fit_pca(device(), SparseView{3, 2, starts, {indices, kFirst + 4}, {values, kFirst + 4}}, {.keep = 2});
    check_model<float>(pca, {{1, 2}, {0, 3}, {8, 0}}, 2);
}

}  // namespace test
