// Recall and trustworthiness, the size that they choose, and a model's first components.
#include "support/neighbor_checks.hpp"

namespace test {
namespace {

void check_score(const NeighborScore& score, const Kept& expected) {
    CHECK(std::abs(score.recall.value - expected.recall) <= score.recall.error + 1e-12);
    CHECK(std::abs(score.trustworthiness.value - expected.trustworthiness) <= score.trustworthiness.error + 1e-12);
}

/// Columns whose deviations fall slowly, about a mean that is not 0.
Grid fading(Index rows, unsigned seed) {
    Grid x = cloud(rows, 30, seed);
    for (Vector& row : x) {
        for (double size = 1; double& value : row) value = (value + 1) * (size *= 0.88);
    }
    return x;
}

}  // namespace

TEST_CASE("a score of all the rows is that of the definitions", "[score]") {
    const auto [metric, scaled, place] = GENERATE(table<Metric, bool, Place>({{Metric::euclidean, false, Place::device},
                                                                              {Metric::euclidean, true, Place::source},
                                                                              {Metric::cosine, true, Place::host},
                                                                              {Metric::dot, false, Place::host}}));
    CAPTURE(name_of(metric), scaled);
    const Grid x = awkward(45, 6);
    const Pca pca = fit_pca(Device::cpu(), Data<double>(x).samples(), {.keep = 2, .standardize = scaled});
    const NeighborScore score = score_neighbors(device(), pca, Data<double>(x, place).samples(), {4, metric});
    const Grid y = to_grid(pca.transform(Device::cpu(), Data<double>(x).view()));
    check_score(score, brute_score(scaled ? z_scores(x, x) : x, y, 4, metric, metric));
    CHECK(score.recall.error == 0);
    CHECK(score.standardized == scaled);
}

TEST_CASE("a sample's score is within its error bar", "[sizes][cpu]") {
    const Grid x = fading(700, 1);
    Data<double> data(x);
    const Samples y = data.samples().slice_columns(0, 3);
    const Kept whole = brute_score(x, values_of(y));
    const NeighborScore score =
        score_neighbors(device(), data.samples(), y, {.sample = 200, .seed = GENERATE(0U, 1U, 2U)});
    check_score(score, whole);
    CHECK((score.recall.error > 0.005 && score.recall.error < 0.04));
}

TEST_CASE("no offset, unit, far row or tie changes a score", "[sizes][cpu]") {
    const Grid x = cloud(60, 4);
    const Grid y = values_of(Data<double>(x).samples().slice_columns(0, 2));
    const auto score = [](const Grid& data, const Grid& scores) {
        return score_neighbors(device(), Data<double>(data).samples(), Data<double>(scores).samples());
    };
    for (const Grid& same : {shifted(x, 1e8), times(x, 1e-200), times(x, 1e200)})
        check_score(score(same, y), brute_score(x, y));
    const Grid with_far = stacked(x, {Vector(4, 1e9)});
    const Grid y_with_far = stacked(y, {Vector(2, 1e9)});
    check_score(score(with_far, y_with_far), brute_score(with_far, y_with_far));

    Grid lattice;
    for (int i = 0; i < 128; ++i) lattice.push_back({i % 8 * 1.0, std::floor(i % 64 / 8.0)});
    check_score(score(lattice, product(lattice, {{0.6, 0.8}, {-0.8, 0.6}})), {1, 1});
}

TEST_CASE("a tie makes up for no nearer row", "[sizes][cpu]") {
    Grid x(200, Vector(50));  // each row has three copies, and ties with all the others
    Grid apart;               // and here no copy is near
    for (int i = 0; i < 200; ++i) {
        x[i][i % 50] = 1;
        apart.push_back({i * 1.0});
    }
    const NeighborScore score = score_neighbors(device(), Data<double>(x).samples(), Data<double>(apart).samples());
    CHECK(score.recall.value == Approx(0.7));
    CHECK(score.trustworthiness.value == Approx(1 - 2 * 3 * 95.0 / (10 * (400 - 31))));
}

TEST_CASE("sparse rows score as dense ones do, after a model's steps", "[score]") {
    Grid x = cloud(40, 9);
    for (Vector& row : x) {
        for (double& value : row) value = value > -0.2 ? value + 1 : 0;
    }
    const SparseMatrix entries = to_sparse(Data<double>(x).samples());
    const Samples sparse = SparseView{40, 9, entries.row_starts, entries.columns, entries.values};
    const Steps steps = fit_steps(Device::cpu(), sparse, {.log1p = true});
    const Model model = fit_svd(Device::cpu(), steps.apply(Device::cpu(), sparse), {3}).after(steps);
    const Metric metric = GENERATE(Metric::euclidean, Metric::cosine);
    const Grid y = values_of(model.transform(Device::cpu(), sparse));
    for (Vector& row : x) std::ranges::transform(row, row.begin(), [](double value) { return std::log1p(value); });
    check_score(score_neighbors(device(), model, sparse, {3, metric}), brute_score(x, y, 3, metric, metric));
}

TEST_CASE("the chosen size is the least that reaches the recall on fresh rows", "[sizes][cpu]") {
    const Metric metric = GENERATE(Metric::euclidean, Metric::dot);
    Data<float> data(fading(600, 1));
    Data<float> fresh(fading(600, 2));
    const SizeChoice choice = metric == Metric::dot
                                  ? choose_size(device(), data.samples(), SvdOptions(), 0.85, {.metric = metric})
                                  : choose_size(device(), data.samples(), PcaOptions(), 0.85);
    const Model full = metric == Metric::dot ? Model(fit_svd(device(), data.samples(), {30}))
                                             : Model(fit_pca(device(), data.samples()));
    const auto recall_with = [&](Index size) {
        return brute_score(fresh.stored(), to_grid(full.truncated(size).transform(device(), fresh.view())), 10, metric,
                           metric)
            .recall;
    };
    CHECK(choice.chosen.recall.value >= 0.85);
    // The held-out rows and the fresh ones each have an error of about 0.015.
    CHECK(recall_with(choice.chosen.components) > 0.825);
    CHECK(recall_with(choice.chosen.components - 1) < 0.875);
    CHECK(choice.tried.back().recall.value >= 0.99);
    CHECK(choice.held_out == 240);
}

TEST_CASE("a score or a size that cannot be had says why", "[sizes][cpu]") {
    Data<float> data(fading(200, 1));
    const Samples x = data.samples();
    check_error<DataError>([&] { choose_size(device(), x, PcaOptions(), 0.9, {.metric = Metric::dot}); },
                           {"reach only", "svd"});
    check_error<DataError>([&] { choose_size(device(), x.slice_rows(0, 99), SvdOptions(), 0.9); }, {"150 rows"});
    check_error<InvalidArgument>([&] { choose_size(device(), x, SvdOptions(), 95); }, {"`recall` is 95"});
    check_error<DataError>([&] { score_neighbors(device(), x, x, {100}); }, {"`n_neighbors` is 100", "half"});
    check_error<InvalidArgument>([&] { score_neighbors(device(), x, x.slice_rows(0, 5)); }, {"5 rows"});
}

TEST_CASE("a model's first components are the smaller model", "[sizes][cpu]") {
    Data<double> data(fading(80, 1));
    const auto check_same = [&](const Model& longer, const Model& smaller) {
        const Model shortened = SavedModel::from_bytes(to_bytes(longer.truncated(2))).model();
        CHECK(largest_difference(to_grid(shortened.transform(device(), data.view())),
                                 to_grid(smaller.transform(device(), data.view()))) < 1e-6);
    };
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 2, .whiten = true});
    const Pca whole = fit_pca(device(), data.samples(), {.keep = GENERATE(5, 30), .whiten = true});
    check_same(whole, pca);
    CHECK(whole.truncated(2).as<Pca>().value().noise_variance() == Approx(pca.noise_variance()));
    CHECK(outlier_limits(whole.truncated(2).as<Pca>().value()).q.value() == Approx(outlier_limits(pca).q.value()));
    check_same(fit_svd(device(), data.samples(), {4}), fit_svd(device(), data.samples()));
    check_same(fit_lle(device(), data.samples(), {.keep = 4}), fit_lle(device(), data.samples()));
    check_same(fit_network(device(), data.samples(), {.max_nodes = 4, .min_gain = 0}),
               fit_network(device(), data.samples(), {.max_nodes = 2, .min_gain = 0}));

    check_error<InvalidArgument>([&] { pca.truncated(3); }, {"`keep` is 3", "2 components"});
    check_error<InvalidArgument>([&] { fit_gaussian(device(), data.samples(), {4}).truncated(2); },
                                 {"gaussian", "together"});
    check_error<InvalidArgument>(
        [&] { fit_pca(device(), data.samples(), {.keep = 3, .rotate = Rotation::varimax}).truncated(2); }, {"rotated"});
}

}  // namespace test
