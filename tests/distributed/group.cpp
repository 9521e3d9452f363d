// Fits of rows that are shared out among ranks.
#include <cmath>
#include <numeric>

#include "support/files.hpp"
#include "support/pca_checks.hpp"
#include "support/thread_group.hpp"

namespace test {
namespace {

/// What `fit(group, device, share)` gives on each rank. The last has the device under test, and the others a CPU.
template <Real T>
auto on_shares(Data<T>& data, const std::vector<Index>& shares, const auto& fit) {
    const Device& last = device();
    const int ranks = static_cast<int>(shares.size());
    std::vector<std::optional<decltype(fit(std::declval<Group&>(), last, data.samples()))>> results(ranks);
    const Strings errors = ThreadGroup::run(ranks, [&](Group& group) {
        const Index first = std::reduce(shares.begin(), shares.begin() + group.rank());
        results[group.rank()] = fit(group, group.rank() + 1 == ranks ? last : Device::cpu({1}),
                                    data.view().slice_rows(first, shares[group.rank()]));
    });
    REQUIRE(errors == Strings(ranks));
    return results;
}

const std::vector<std::vector<Index>> kSharesOf200{{200}, {77, 123}, {0, 150, 0, 49, 1}, {1, 1, 198, 0}};

}  // namespace

TEMPLATE_TEST_CASE("z-scaling and PCA of shares are those of all the rows", "[group]", float, double) {
    const std::vector<Index> shares = GENERATE(from_range(kSharesOf200));
    Data<TestType> data(low_rank(200, 6, 3, 0.1));
    const auto scalings = on_shares(data, shares, [](Group& group, const Device& on, const Samples& share) {
        return fit_zscale(group, on, share);
    });
    CHECK(largest_relative_difference(scalings.back().value().scale(), deviations(data.stored())) < 1e-12);

    const PcaOptions options{.keep = 3, .standardize = true};
    const Pca whole = fit_pca(Device::cpu(), data.samples(), options);
    const auto models = on_shares(data, shares, [&](Group& group, const Device& on, const Samples& share) {
        return fit_pca(group, on, share, options);
    });
    for (const auto& model : models) CHECK(to_bytes(model.value()) == to_bytes(models.front().value()));
    const Pca& pca = models.back().value();
    CHECK(largest_difference(to_grid(pca.components()), to_grid(whole.components())) < 10 * kTolerance<TestType>);
    const Vector spreads = deviations(to_grid(pca.transform(Device::cpu(), data.view())));
    CHECK(largest_relative_difference(pca.singular_values(), times({spreads}, std::sqrt(200)).front()) <
          10 * kTolerance<TestType>);
}

TEST_CASE("weighted shares give the PCA of all the rows' copies", "[group]") {
    const std::vector<Index> shares = GENERATE(from_range(kSharesOf200));
    Data<double> data(awkward(200, 5));
    Vector weights;
    Grid copies;
    for (const Vector& row : data.stored()) {
        weights.push_back(std::floor(static_cast<double>(weights.size()) / 50));
        copies.insert(copies.end(), static_cast<std::size_t>(weights.back()), row);
    }
    const auto models = on_shares(data, shares, [&](Group& group, const Device& on, const Samples& share) {
        const Index first = std::reduce(shares.begin(), shares.begin() + group.rank());
        return fit_pca(group, on, share, {.weights = std::span(weights).subspan(first, share.rows())});
    });
    CHECK(largest_relative_difference(models.back().value().explained_variance(),
                                      principal_axes(scaled(copies, false)).values) < 1e-8);
}

TEST_CASE("every solver runs among ranks", "[group]") {
    const std::vector<Index> shares = GENERATE(std::vector<Index>{0, 150, 0, 49, 1}, std::vector<Index>{77, 123});
    const PcaSolver solver = GENERATE(PcaSolver::svd, PcaSolver::randomized);
    Data<double> data(
        low_rank(200, solver == PcaSolver::svd ? 20 : 210, 3, 0.1));  // so wide that it iterates on the rows
    const auto models = on_shares(data, shares, [&](Group& group, const Device& on, const Samples& share) {
        return fit_pca(group, on, share, {.keep = 3, .standardize = true, .solver = solver});
    });
    const Pca& pca = models.back().value();
    CHECK(pca.solver() == solver);
    CHECK(largest_relative_difference(pca.explained_variance(),
                                      first(principal_axes(scaled(data.stored(), true)).values, 3)) < 1e-9);
}

TEST_CASE("an analysis of shares has the split of one process", "[group]") {
    const std::vector<Index> shares = GENERATE(from_range(kSharesOf200));
    Data<double> data(low_rank(200, 6, 3, 0.01));
    const AnalyzeOptions options{{.split = {0.6, 0.2, 0.2}, .seed = 5}};
    const Analysis whole = analyze(Device::cpu(), data.samples(), options);
    const auto results = on_shares(data, shares, [&](Group& group, const Device& on, const Samples& share) {
        return analyze(group, on, share, options);
    });
    const Analysis& analysis = results.front().value().value();
    CHECK(analysis.dimension.spectrum == 3);
    CHECK(analysis.dimension.manifold.has_value() == (shares.size() == 1));
    CHECK(largest_difference(analysis.spectrum.eigenvalues, whole.spectrum.eigenvalues) < 1e-12);
    CHECK(largest_difference(analysis.network.growth().test_mse, whole.network.growth().test_mse) < 1e-6);
}

TEST_CASE("ranks sweep again where float32 loses a component", "[group]") {
    Data<float> data(low_rank(200, 6, 3, 1e-4));
    const auto models = on_shares(data, {90, 110}, [](Group& group, const Device& on, const Samples& share) {
        return fit_pca(group, on, share, {.keep = 5, .standardize = true});
    });
    const Pca exact = fit_pca(Device::cpu(), Data<double>(data.stored()).samples(), {.keep = 5, .standardize = true});
    CHECK(largest_relative_difference(models.front().value().explained_variance(),
                                      to_vector(exact.explained_variance())) < 1e-5);
}

TEST_CASE("one rank's error is every rank's", "[files][cpu]") {
    const auto errors_with = [](const Grid& odd_share) {
        return ThreadGroup::run(3, [&](Group& group) {
            Data<double> share(group.rank() == 2 ? odd_share : Grid{{1, 2}, {3, 5}});
            fit_pca(group, Device::cpu({1}), share.samples());
        });
    };
    const Strings errors = errors_with({{1, NAN}});
    CHECK(errors == Strings(3, errors.front()));
    CHECK(warns(errors, "rank 2: row 5, column 2"));

    std::array<std::pair<Index, Index>, 2> places{};
    ThreadGroup::run(2, [&](Group& group) {
        try {
            fit_zscale(group, Device::cpu({1}), Data<double>({{1, 2}, {group.rank() == 1 ? NAN : 3, 4}}).samples());
        } catch (const DataError& error) {
            places.at(group.rank()) = {error.row.value_or(-1), error.column.value_or(-1)};
        }
    });
    for (const auto& place : places) CHECK(place == std::pair<Index, Index>(3, 0));
    CHECK(errors_with({{1}}) == Strings(3, "rank 2: this rank's rows have 1 columns, but another's have 2"));
}

TEST_CASE("ranks read and write the files that one process does", "[files][cpu]") {
    Grid x = awkward(300, 3);
    x[7][1] = x[299][2] = NAN;
    const Scratch folder;
    write_matrix(folder.path() / "b.npy", Data<double>(x).view());
    const std::vector paths{folder.write("a.csv", "k,x,y\n1,2,3\n,,\n"), folder.path() / "b.npy",
                            folder.write("c.csv", "y,x,k\n6,NA,4\n9,8,7\n")};
    const ReadOptions options{.label = "k", .missing = GENERATE(Missing::drop, Missing::mean)};
    const Table whole = read_table(paths, options);

    const std::string name = GENERATE("out.csv", "out.npy");
    Strings warnings;
    const int ranks = GENERATE(1, 2, 7);
    const Strings errors = ThreadGroup::run(ranks, [&](Group& group) {
        ReadOptions own = options;
        own.group = &group;
        const Table share = read_table(paths, own);
        write_matrix(folder.path() / name, share.samples().view<double>(), {share.column_names, share.tags, &group});
        if (group.rank() == 0) warnings = share.warnings;
    });
    REQUIRE(errors == Strings(ranks));
    CHECK(warnings == whole.warnings);
    CHECK(files_in(folder) == 4);
    write_matrix(folder.path() / ("whole." + name), whole.samples().view<double>(), {whole.column_names, whole.tags});
    CHECK(largest_difference(values_of(read_table({folder.path() / name})),
                             values_of(read_table({folder.path() / ("whole." + name)}))) < 1e-9);
}

}  // namespace test
