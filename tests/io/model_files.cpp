#include <cmath>
#include <cstring>

#include "support/command.hpp"
#include "support/lle_checks.hpp"
#include "support/network_checks.hpp"
#include "support/pca_checks.hpp"
#include "support/projection_checks.hpp"

namespace test {
namespace {

using nlohmann::json;

std::filesystem::path kept(std::string_view name) { return std::filesystem::path(LOWDIM_KEPT_MODELS) / name; }

/// A file's header, and the bytes after it.
struct Parts {
    json header;
    std::string values;

    explicit Parts(const std::string& bytes) {
        std::uint64_t length = 0;
        std::memcpy(&length, bytes.data(), sizeof(length));
        header = json::parse(bytes.substr(sizeof(length), length));
        values = bytes.substr(sizeof(length) + length);
    }

    std::string bytes() const {
        const std::uint64_t length = header.dump().size();
        return std::string(reinterpret_cast<const char*>(&length), sizeof(length)) + header.dump() + values;
    }
};

std::string small_pca_file(const Scratch& folder) {
    Data<double> data(awkward(10, 3));
    save(fit_pca(device(), data.samples(), {.keep = 2}), folder.path() / "model");
    return folder.read("model");
}

}  // namespace

TEST_CASE("a model opens whole, and runs on another device", "[saving]") {
    const Scratch folder;
    const auto path = folder.write("model", "an older file");
    Data<double> data(awkward(60, 5));
    const auto check_round_trip = [&]<class Model>(const Model& model, std::string_view kind) {
        save(model, path);
        auto loaded = load<Model>(path);
        const Matrix<double> scores = model.transform(device(), data.view());
        CHECK(SavedModel(path).kind() == kind);
        CHECK(to_grid(loaded.transform(device(), data.view())) == to_grid(scores));
        CHECK(to_grid(loaded.inverse_transform(device(), scores)) ==
              to_grid(model.inverse_transform(device(), scores)));
        CHECK(largest_difference(to_grid(load<LinearModel>(path).transform(Device::cpu(), data.view())),
                                 to_grid(scores)) < 1e-9);
        save(loaded, folder.path() / "again");
        CHECK(folder.read("again") == folder.read("model"));
        return loaded;
    };

    check_round_trip(fit_zscale(device(), data.samples()), "zscale");
    const PcaOptions options{.keep = 2, .standardize = true, .whiten = true, .solver = PcaSolver::randomized};
    check_model<double>(check_round_trip(fit_pca(device(), data.samples(), options), "pca"), data.stored(), 2);
    check_error<DataError>([&] { load<Network>(path); }, {"holds a pca model"});

    const Network network = fit_network(device(), data.samples(), {.split = {0.6, 0.2, 0.2}, .max_nodes = 2});
    const Growth growth = check_round_trip(network, "network").growth();
    CHECK(growth.test_mse == network.growth().test_mse);
    CHECK(growth.nodes.at(1).epochs == network.growth().nodes.at(1).epochs);
    CHECK(warns(growth.warnings, "`max_nodes`"));

    const ProjectionOptions random{.keep = 3, .eps = 0.3, .seed = UINT64_MAX - 1};
    CHECK(check_round_trip(fit_gaussian(device(), data.samples(), random), "gaussian").seed() == UINT64_MAX - 1);
    CHECK(folder.read("model").size() < 400);
    CHECK(check_round_trip(fit_sparse(device(), data.samples(), {.keep = 5, .standardize = true}), "sparse")
              .standardized());

    Data<double> constant(Grid(9, Vector(5, 1)));
    CHECK(check_round_trip(fit_network(device(), constant.samples()), "network").n_components() == 0);
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("the kept files of format version 1 open", "[kept]") {
    const Grid x = to_grid(read_table({kept("data.csv")}).samples().view<double>());
    Data<double> data(x);
    const Grid z = z_scores(x, x);
    CHECK(SavedModel(kept("zscale-1.safetensors")).format_version() == 1);
    CHECK(largest_difference(to_grid(load<ZScale>(kept("zscale-1.safetensors")).transform(device(), data.view())), z) <
          1e-12);

    const auto pca = load<Pca>(kept("pca-1.safetensors"));
    check_model<double>(pca, x, 2);
    CHECK(pca.convergence().value().sweeps == 1);
    CHECK(largest_difference(deviations(to_grid(pca.transform(device(), data.view()))), Vector(2, std::sqrt(0.9))) <
          1e-12);

    const auto network = load<Network>(kept("network-1.safetensors"));
    CHECK(network.n_components() == 2);
    check_curves<double>(network, x, {.split = {0.6, 0.2, 0.2}});

    const auto scores_by = [&](const char* name) {
        return to_grid(load<RandomProjection>(kept(name)).transform(device(), data.view()));
    };
    CHECK(largest_difference(scores_by("gaussian-1.safetensors"),
                             product(x, transpose(gaussian_matrix(UINT64_MAX, 2, 3)))) < 1e-3);
    CHECK(largest_difference(scores_by("sparse-1.safetensors"), product(z, transpose(sparse_matrix(7, 3, 3, 0.7)))) <
          1e-12);
    CHECK(largest_difference(scores_by("hadamard-1.safetensors"), hadamard_scores(5, z, 2)) < 1e-12);

    const auto lle = load<Lle>(kept("lle-1.safetensors"));
    Data<float> narrow(x);
    check_embedding(lle, narrow.stored());
    CHECK(largest_difference(to_grid(lle.transform(device(), narrow.view())), to_grid(lle.embedding())) < 1e-7);
    check_embedding(load<Lle>(kept("lle-scaled-1.safetensors")), z);
    CHECK(load<Lle>(kept("lle-ltsa-2.safetensors")).variant() == LleVariant::ltsa);

    const auto umap = load<Umap>(kept("umap-1.safetensors"));
    CHECK((umap.metric() == Metric::cosine && umap.n_neighbors() == 4 && umap.options().seed == 9));
    CHECK(values_of(umap.transform(device(), read_table({kept("data.csv")}).samples())) == to_grid(umap.embedding()));

    CHECK(largest_difference(to_grid(load<TruncatedSvd>(kept("svd-1.safetensors")).components()),
                             first(eigenpairs(second_moments(x)).vectors, 2)) < 1e-9);
    const Grid uncentred = to_grid(load(kept("zscale-uncentred-1.safetensors")).transform(device(), data.view()));
    CHECK(largest_difference(scaled(uncentred, false), z) < 1e-12);
    CHECK(uncentred[0][1] == Approx(x[0][1] / deviations(x)[1]));

    const auto stepped = load<Pca>(kept("pca-steps-2.safetensors"));
    const Table counts = read_table({kept("counts.csv")});
    const Steps steps = fit_steps(device(), counts.values, {10, true, 4, true});
    CHECK(std::tie(stepped.steps().kept, stepped.steps().idf) == std::tie(steps.kept, steps.idf));
    check_model<double>(stepped, values_of(stepped.steps().apply(device(), counts.values)), 2);
}

TEST_CASE("the kept file with gaps, weights and a rotation opens whole", "[kept]") {
    const auto pca = load<Pca>(kept("pca-gaps-2.safetensors"));
    CHECK(std::tuple(pca.rows(), pca.effective_rows(), pca.rotation()) == std::tuple(10, 14, Rotation::varimax));
    CHECK(outlier_limits(pca).q.value() >= 0);
    // Its columns are a, b, a + b and a − b.
    Data<double> data({{4, NAN, 7, NAN}});
    CHECK(largest_difference(to_grid(pca.inverse_transform(device(), pca.transform(device(), data.view()))),
                             {{4, 3, 7, 1}}) < 1e-3);
}

TEST_CASE("an embedding's file that is inconsistent is named", "[saving]") {
    const auto [field, value, phrase] = GENERATE(table<std::string, json, std::string>({
        {"/__metadata__/n_neighbors", "12", "'n_neighbors' cannot be"},
        {"/__metadata__/dtype", "f32", "'dtype' cannot be"},
        {"/__metadata__/reg", "-1", "'reg' cannot be"},
        {"/__metadata__/standardize", "true", "'standardize' cannot be"},
        {"/embedding/shape", {8, 3}, "'row_of_point' holds 8"},
        {"/embedding/shape", {2, 12}, "12 components for 12 × 3 points"},
        {"/eigenvalues", {{"dtype", "F32"}, {"shape", {4}}, {"data_offsets", {576, 592}}}, "must have [2]"},
    }));
    const Scratch folder;
    save(lle_of(cloud(12, 3)), folder.path() / "model");
    Parts parts(folder.read("model"));
    parts.header[json::json_pointer(field)] = value;
    check_error<DataError>([&] { SavedModel(folder.write("edited", parts.bytes())); }, {phrase});
}

TEST_CASE("a projection's file that is inconsistent is named", "[saving]") {
    const auto [key, value] = GENERATE(table<std::string, std::string>({{"seed", "-1"},
                                                                        {"seed", "1.5"},
                                                                        {"n_components", "0"},
                                                                        {"columns", "99999999999"},
                                                                        {"density", "0"},
                                                                        {"density", "2"},
                                                                        {"eps", "1"},
                                                                        {"kind", "gaussian"},
                                                                        {"standardize", "true"}}));
    const Scratch folder;
    save(projection_of(ProjectionKind::sparse, 9, {.keep = 2}), folder.path() / "model");
    Parts parts(folder.read("model"));
    parts.header["__metadata__"][key] = value;
    check_error<DataError>([&] { SavedModel(folder.write("edited", parts.bytes())); }, {key, "cannot be"});
}

TEST_CASE("a list of counts in a model's file holds whole numbers", "[saving]") {
    const Scratch folder;
    Data<double> data(awkward(60, 5));
    save(fit_network(device(), data.samples(), {.max_nodes = 2}), folder.path() / "model");
    Parts parts(folder.read("model"));
    parts.header["__metadata__"]["epochs"] = GENERATE("[3, 1e300]", "[2.5, 3]");
    check_error<DataError>([&] { SavedModel(folder.write("edited", parts.bytes())); }, {"'epochs' cannot be"});
}

TEST_CASE("a file that is cut anywhere is called truncated", "[saving]") {
    const Scratch folder;
    const std::string whole = small_pca_file(folder);
    for (std::size_t size = 0; size < whole.size(); size += 7) {
        check_error<DataError>([&] { SavedModel(folder.write("cut", whole.substr(0, size))); }, {"cut: ", "truncated"});
    }
}

TEST_CASE("a header that is inconsistent or newer is named", "[saving]") {
    const auto [field, value, phrase] = GENERATE(table<std::string, json, std::string>({
        {"/__metadata__/format_version", "3", "version 3, which is newer"},
        {"/__metadata__/format_version", "one", "'format_version' cannot be 'one'"},
        {"/__metadata__/format", "pt", "not a lowdim model"},
        {"/__metadata__/kind", "tsne", "'tsne', is unknown"},
        {"/__metadata__/rows", "1", "'rows' cannot be"},
        {"/__metadata__/rows", "1e300", "'rows' cannot be"},
        {"/__metadata__/rows", "2", "variances do not follow"},
        {"/__metadata__/column_names", R"(["a"])", "'column_names' cannot be"},
        {"/__metadata__/whiten", "7", "'whiten' cannot be"},
        {"/__metadata__/solver", "randomized", "no 'residual'"},
        {"/__metadata__/rows", 10, "header is damaged"},
        {"/components/shape", {3, 2}, "must have [any, 3]"},
        {"/components/shape", {1'000'000, 1'000'000}, "claims bytes"},
        {"/components/shape", {-2, -3}, "impossible shape"},
        {"/components/dtype", "F16", "must be F64"},
        {"/components/dtype", "F32", "claims bytes"},
        {"/mean/data_offsets/0", 8, "claims bytes"},
        {"/mean/data_offsets/1", 1e154, "whole numbers"},
        {"/components/shape", {2, 3.5}, "whole numbers"},
        {"/mean", "text", "header is damaged"},
    }));
    const Scratch folder;
    Parts parts(small_pca_file(folder));
    parts.header[json::json_pointer(field)] = value;
    check_error<DataError>([&] { SavedModel(folder.write("edited", parts.bytes())); }, {phrase});
}

TEST_CASE("other damage is named, and allocates nothing huge", "[saving]") {
    const Scratch folder;
    const std::string whole = small_pca_file(folder);
    const auto refused = [&](const std::string& bytes, std::string_view phrase) {
        check_error<DataError>([&] { SavedModel(folder.write("edited", bytes)); }, {phrase});
    };
    refused(whole + "more", "bytes after");
    refused("a,b,c\n1,2,3\n4,5,6\n", "not a model file");
    refused(std::string(8, '\x7F') + whole.substr(8), "header claims");

    Parts parts(whole);
    parts.values.replace(0, 8, 8, '\xFF');
    refused(parts.bytes(), "tensor 'mean' holds");
    const std::size_t end = parts.values.size();
    parts.header["huge"] = {
        {"dtype", "F64"}, {"shape", {1 << 20, 1 << 20}}, {"data_offsets", {end, end + (8ULL << 40)}}};
    refused(parts.bytes(), "ends inside tensor 'huge'");

    check_error<IoError>([&] { save(load<Pca>(folder.path() / "model"), folder.path() / "none/model"); },
                         {"cannot write"});
}

}  // namespace test
