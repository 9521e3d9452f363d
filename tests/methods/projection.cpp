// Fitting and applying random projections.
#include <future>

#include "support/pca_reference.hpp"
#include "support/projection_checks.hpp"

namespace test {

using enum ProjectionKind;

TEST_CASE("the Johnson-Lindenstrauss bound is scikit-learn's", "[projection]") {
    CHECK(johnson_lindenstrauss_min_dim(5000) == 7300);
    CHECK(johnson_lindenstrauss_min_dim(1'000'000, 0.5) == 663);
    CHECK(johnson_lindenstrauss_min_dim(1'000'000, 0.01) == 1'112'658);
    CHECK(johnson_lindenstrauss_min_dim(1, 0.1) == 0);
    check_error<InvalidArgument>([] { johnson_lindenstrauss_min_dim(0); }, {"0 rows"});
    check_error<InvalidArgument>([] { johnson_lindenstrauss_min_dim(10, 1e-12); }, {"`eps` is 1e-12"});

    check_error<InvalidArgument>([] { johnson_lindenstrauss_min_dim(10, 1e-200); }, {"`eps` is 1e-200", "larger"});

    Data<float> data(awkward(10, 200));
    const RandomProjection model = fit_sparse(device(), data.samples(), {.eps = 0.5, .standardize = true});
    CHECK(model.n_components() == 110);
    CHECK(model.density() == 1 / std::sqrt(200));
    CHECK(model.warnings().empty());
}

TEMPLATE_TEST_CASE("scores are the rows times the matrix", "[projection]", float, double) {
    const ProjectionKind kind = GENERATE(gaussian, sparse);
    const auto [rows, columns, count, place, standardize] = GENERATE(table<Index, Index, Index, Place, bool>({
        {1, 1, 1, Place::host, false},
        {2, 5003, 7, Place::device, true},
        {3, 9, 17'001, Place::host, false},
        {67, 2050, 45, Place::device, false},
        {35, 301, 1100, Place::host, true},
        {8201, 5, 3, Place::host, true},
    }));
    CAPTURE(name_of(kind), rows, columns);
    Data<TestType> data(rows > 3 ? awkward(rows, columns) : low_rank(rows, columns, 1, 1), place, 1);
    const RandomProjection model =
        fit_projection(kind, data.samples(), {.keep = count, .standardize = standardize, .seed = 9});
    Data<TestType> scores(Grid(rows, Vector(count)), place, 2);
    model.transform(device(), data.view(), scores.view());
    const Grid first_scores = scores.current();
    check_scores<TestType>(first_scores, model, standardize ? z_scores(data.stored(), data.stored()) : data.stored());

    const RandomProjection stored = model.materialized(device(), kDtypeOf<TestType>);
    CHECK(to_grid(stored.transform(device(), data.view())) == first_scores);
    CHECK(data.current() == data.stored());
}

TEMPLATE_TEST_CASE("sparse scores at any density, with any threads and in any batches", "[projection]", float, double) {
    const double density = GENERATE(1.0, 0.2, 1e-3, 1e-300);
    Data<TestType> data(low_rank(40, 1900, 2, 1));
    const RandomProjection model = fit_sparse(device(), data.samples(), {.keep = 50, .density = density});
    const Grid scores = to_grid(model.transform(device(), data.view()));
    check_scores<TestType>(scores, model, data.stored());
    CHECK(to_grid(model.transform(on_gpu() ? device() : Device::cpu({7}), data.view())) == scores);
    CHECK(to_grid(model.transform(device(), data.view().slice_rows(39, 1))) == Grid{scores.back()});

    const Grid matrix = sparse_matrix(0, 50, 1900, density);
    const Index empty = std::ranges::count(matrix, Vector(1900));
    CHECK(warns(model.warnings(), std::to_string(empty) + " of the 50 output columns") == (empty > 0));
    CHECK(warns(model.warnings(), "too low for this data") == (density < 0.01));
}

TEST_CASE("the default density adapts to rows whose differences lie in a few columns", "[projection]") {
    constexpr Index kColumns = 2500;
    Grid x = low_rank(60, kColumns, 1, 1);
    const int kind = GENERATE(0, 1, 2);
    for (Index i = 0; i < 60; ++i) {
        if (kind == 0) x[i][5] = 1e9 * std::sin(static_cast<double>(i));
        if (kind == 1 && i == 41) x[i][5] = 1e9;
        if (kind != 2) continue;
        std::ranges::fill(x[i], 0.0);
        x[i][i * 37] = x[i][i * 11 + 1] = 1;
    }
    Data<float> data(x);
    const RandomProjection model = fit_sparse(device(), data.samples(), {.eps = 0.3});
    CHECK(model.density() >= 0.2);
    CHECK(model.distortion(device(), data.samples()).within_eps > 0.995);
    CHECK(model.warnings().empty());
    CHECK(warns(fit_sparse(device(), data.samples(), {.eps = 0.3, .density = 0.02}).warnings(), "will miss the `eps`"));
}

TEST_CASE("a matrix that is stored for one device and precision serves the others too", "[projection]") {
    Data<double> data(awkward(5, 70));
    const RandomProjection model = fit_projection(GENERATE(gaussian, sparse, hadamard), data.samples(), {.keep = 9});
    const RandomProjection stored = model.materialized(on_gpu() ? Device::cuda() : Device::cpu(), Dtype::f32);
    check_scores<double>(to_grid(stored.transform(device(), data.view())), model, data.stored());
    check_scores<double>(to_grid(model.materialized(device(), Dtype::f32).transform(device(), data.view())), model,
                         data.stored());
}

TEST_CASE("the inverse is the pseudo-inverse", "[projection]") {
    const auto [kind, count, columns] = GENERATE(table<ProjectionKind, Index, Index>({{gaussian, 7, 40},
                                                                                      {gaussian, 120, 120},
                                                                                      {gaussian, 30, 11},
                                                                                      {sparse, 20, 90},
                                                                                      {sparse, 11, 12},
                                                                                      {sparse, 40, 5}}));
    const std::optional density = kind == sparse ? std::optional(GENERATE(0.3, 0.03, 1e-9)) : std::nullopt;
    CAPTURE(name_of(kind), count, columns, density.value_or(1));
    const RandomProjection model = projection_of(kind, columns, {.keep = count, .density = density});
    const Grid a = to_grid(model.components(device()));
    Data<double> units(identity(count));
    const Grid b = transpose(to_grid(model.inverse_transform(device(), units.view())));

    // Penrose's four conditions, which only it meets.
    CHECK(largest_difference(product(product(a, b), a), a) < 1e-11);
    CHECK(largest_difference(product(product(b, a), b), b) < 1e-9);
    CHECK(largest_difference(product(a, b), transpose(product(a, b))) < 1e-11);
    CHECK(largest_difference(product(b, a), transpose(product(b, a))) < 1e-11);
}

TEMPLATE_TEST_CASE("inverse rows project to the same scores, in the data's own units", "[projection]", float, double) {
    Data<TestType> data(awkward(20, 30), Place::device);
    const RandomProjection model =
        fit_projection(GENERATE(gaussian, sparse, hadamard), data.samples(), {.keep = 8, .standardize = true});
    const Matrix<TestType> scores = model.transform(device(), data.view());
    const Matrix<TestType> restored = model.inverse_transform(device(), scores);
    CHECK(largest_difference(to_grid(model.transform(device(), restored)), to_grid(scores)) <
          1e4 * kTolerance<TestType>);

    const Grid z = z_scores(data.stored(), data.stored());
    const Grid kept = z_scores(to_grid(restored), data.stored());
    const Vector errors = model.reconstruction_error(device(), data.samples());
    for (Index i = 0; i < 20; ++i) {
        CHECK(std::abs(errors[i] / (dot(z[i], z[i]) - dot(kept[i], kept[i])) - 1) < 1e4 * kTolerance<TestType>);
    }
}

TEMPLATE_TEST_CASE("the distortion of few rows is that of all their pairs", "[projection]", float, double) {
    const auto [standardize, place] = GENERATE(table<bool, Place>({{false, Place::source}, {true, Place::device}}));
    Grid x = low_rank(GENERATE(11, 12), 150, 4, 1);
    x.back() = x.front();
    Data<TestType> data(x, place);
    const RandomProjection model =
        fit_gaussian(device(), data.samples(), {.keep = 40, .eps = 0.2, .standardize = standardize});
    const Grid z = standardize ? z_scores(data.stored(), data.stored()) : data.stored();
    const Grid matrix = gaussian_matrix(0, 40, 150);
    Vector all;
    for (std::size_t a = 0; a < z.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            Vector step = z[a];
            std::ranges::transform(step, z[b], step.begin(), std::minus());
            const Vector projected = product({step}, transpose(matrix)).front();
            if (z[a] != z[b]) all.push_back(std::abs(dot(projected, projected) / dot(step, step) - 1));
        }
    }
    std::ranges::sort(all);

    const Distortion found = model.distortion(device(), data.samples());
    CHECK(found.pairs == std::ssize(all));
    CHECK(std::abs(found.worst - all.back()) < 1e-5);
    CHECK(std::abs(found.median - (all[all.size() / 2] + all[(all.size() - 1) / 2]) / 2) < 1e-5);
    CHECK(std::lround(found.within_eps * static_cast<double>(all.size())) ==
          std::ranges::upper_bound(all, 0.2) - all.begin());
    CHECK(model.distortion(device(), data.view().slice_rows(0, 1)).pairs == 0);
}

TEST_CASE("one huge row hides no other pair's distortion", "[projection]") {
    Grid x = low_rank(12, 150, 4, 1);
    x[GENERATE(0, 5)] = Vector(150, GENERATE(1e20, 1e250));
    Data<double> data(x);
    const Distortion found = fit_gaussian(device(), data.samples(), {.keep = 100}).distortion(device(), data.samples());
    CHECK(found.pairs == 66);
    CHECK(found.worst < 0.6);
}

TEST_CASE("sampled pairs follow the seed, and not the order of the rows", "[projection]") {
    // Each row's neighbours equal it, so pairs of neighbours would not count.
    Grid x;
    for (const Vector& row : low_rank(40, 30, 30, 1)) x.insert(x.end(), 50, row);
    Data<double> data(times(x, 1e200));
    const RandomProjection model = fit_sparse(device(), data.samples(), {.keep = 10});
    const Distortion found = model.distortion(device(), data.samples(), {.pairs = 1000, .seed = 1});
    CHECK(found.pairs > 950);
    CHECK(found.pairs < 1000);
    CHECK(found.median < 0.6);
    CHECK(model.distortion(device(), data.samples(), {.pairs = 1000, .seed = 1}).median == found.median);
    CHECK(model.distortion(device(), data.samples(), {.pairs = 1000, .seed = 2}).median != found.median);
}

TEST_CASE("threads share a projection, and its first inverse", "[threads]") {
    Data<double> data(awkward(4, 60));
    const RandomProjection model =
        fit_sparse(device(), data.samples(), {.keep = 70, .density = 0.5}).materialized(Device::cpu(), Dtype::f64);
    std::array<std::future<Grid>, 4> threads;
    for (auto& thread : threads) {
        thread = std::async(std::launch::async, [&] {
            const Device own = on_gpu() ? Device::cuda() : device();
            return to_grid(model.inverse_transform(own, model.transform(own, data.view())));
        });
    }
    for (auto& thread : threads) CHECK(largest_difference(thread.get(), data.stored()) < 1e-8);
}

TEST_CASE("a projection's bad options and bad data are named", "[projection]") {
    const ProjectionKind kind = GENERATE(gaussian, sparse, hadamard);
    Data<float> data(awkward(100, 300));
    const auto refused = [&](const ProjectionOptions& options, std::initializer_list<std::string_view> phrases) {
        check_error<InvalidArgument>([&] { fit_projection(kind, data.samples(), options); }, phrases);
    };
    for (const double eps : Vector{0, 1, -0.1, NAN})
        refused({.keep = 5, .eps = eps}, {"`eps` is", "above 0 and below 1"});
    for (const double density : Vector{0, 1.5, NAN}) refused({.keep = 5, .density = density}, {"`density` is"});
    refused({.keep = 0}, {"`keep` is 0"});
    refused({}, {"needs 3947 dimensions", "only 300 columns", "reduces it is 0.4114"});
    CHECK(fit_projection(kind, data.samples(), {.eps = 0.4114}).n_components() == 299);
    CHECK(warns(fit_projection(kind, data.samples(), {.eps = 0.4113}).warnings(), "reduces nothing"));
    check_error<InvalidArgument>([&] { fit_projection(kind, data.view().slice_columns(0, 99), {.eps = 0.9}); },
                                 {"no `eps` reduces it", "`keep`"});
    check_error<DataError>([&] { fit_projection(kind, data.view().slice_rows(0, 1), {}); }, {"1 row", "`keep`"});
    check_error<DataError>([&] { fit_projection(kind, data.view().slice_rows(0, 0), {.keep = 1}); }, {"empty"});

    const RandomProjection model = fit_projection(kind, data.samples(), {.keep = 2});
    check_error<InvalidArgument>([&] { model.transform(device(), data.view().slice_columns(0, 7)); },
                                 {"7 columns", "300"});
    check_error<Cancelled>([&] { model.transform(device(), data.view(), [](const Progress&) { return false; }); },
                           {"scores"});
    Data<float> huge(Grid(3, Vector(300, 3e38)));
    check_error<DataError>([&] { model.transform(device(), huge.view()); }, {"overflows float32"});

    // No output of the sparse matrix reads this column.
    REQUIRE(transpose(sparse_matrix(0, 2, 300, 1 / std::sqrt(300)))[299] == Vector(2));
    data.view()(70, 299) = INFINITY;
    check_error<DataError>([&] { model.transform(device(), data.view()); }, {"row 71, column 300"});
    check_error<DataError>([&] { model.distortion(device(), data.samples()); }, {"row 71, column 300"});
    check_error<DataError>([&] { fit_projection(kind, data.samples(), {.keep = 2}); }, {"row 71, column 300"});
}

}  // namespace test
