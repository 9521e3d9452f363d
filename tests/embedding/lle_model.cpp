// What a fitted embedding does with new rows, and in files.
#include <cmath>

#include "support/command.hpp"
#include "support/lle_checks.hpp"

namespace test {

TEMPLATE_TEST_CASE("new rows are placed by their neighbours' weights", "[placing]", float, double) {
    const auto [columns, standardize, place] = GENERATE(
        table<Index, bool, Place>({{3, false, Place::device}, {3, true, Place::device}, {66, false, Place::host}}));
    Data<float> training(shifted(cloud(50, columns), 250));
    const Grid& x = training.stored();
    const LleOptions options{.n_neighbors = 6, .standardize = standardize};
    const Lle model = GENERATE(true, false) ? lle_of<float>(x, options) : lle_of<double>(x, options);

    Data<TestType> fresh(Data<float>(shifted(cloud(9, columns, 2), 250)).stored(), place, 2);
    const auto scaled = [&, on = standardize](const Grid& rows) { return on ? z_scores(rows, x) : rows; };
    const Matrix<TestType> scores = model.transform(device(), fresh.view());
    CHECK(scores.memory() == fresh.view().memory);
    CHECK(largest_difference(to_grid(scores),
                             product(dense_weights(scaled(x), scaled(fresh.stored()), 6), to_grid(model.embedding()))) <
          std::max(1e-10, kTolerance<TestType>));
    CHECK(model.transform(device(), fresh.view().slice_rows(0, 0)).rows() == 0);
}

TEMPLATE_TEST_CASE("a training row gets its own embedding", "[placing]", float, double) {
    const Grid roll = swiss_roll(on_gpu() ? 60 : 1500);  // enough for a tree
    Data<TestType> data(stacked({roll[5], roll[5]}, roll));
    const Lle model = fit_lle(device(), data.samples(), {.standardize = GENERATE(false, true)});
    const Grid embedding = Data<TestType>(to_grid(model.embedding())).stored();
    CHECK(to_grid(model.transform(device(), data.view())) == embedding);
    CHECK(to_grid(model.transform(Device::cpu(), data.view().slice_rows(9, 1))) == Grid{embedding[9]});
    CHECK(to_grid(model.transform(device(), Data<double>({roll[7]}).view()))[0] == to_grid(model.embedding())[9]);
}

TEST_CASE("rows far from the training rows are placed, or refused by number", "[placing]") {
    const Lle model = lle_of(cloud(30, 20), {.n_neighbors = 3});
    const auto scores = [&](const Grid& x) { return to_grid(model.transform(device(), Data<double>(x).view())); };
    // From there, float32 cannot hold the distances and all rows tie.
    CHECK(largest_difference(scores({Vector(20, 1e30)})[0], means(to_grid(model.embedding().slice_rows(0, 3)))) < 1e-9);
    check_error<DataError>([&] { scores({Vector(20, 0), Vector(20, 1e200)}); }, {"row 2 is so far"});
    check_error<DataError>([&] { scores({Vector(20, NAN)}); }, {"row 1, column 1"});
    check_error<InvalidArgument>([&] { scores(cloud(2, 3)); }, {"3 columns", "takes 20"});
}

TEMPLATE_TEST_CASE("an embedding opens whole", "[saving]", float, double) {
    const Scratch folder;
    const Grid apart = stacked(cloud(13, 3), shifted(cloud(12, 3), 99));
    const Lle model = lle_of<TestType>(stacked({apart[3]}, apart), {5, 2, 0.01, GENERATE(false, true), true});
    save(model, folder.path() / "model", {{"x", "y", "z"}});

    const SavedModel saved(folder.path() / "model");
    const Lle loaded = saved.as<Lle>();
    CHECK(saved.kind() == "lle");
    CHECK(loaded.warnings() == model.warnings());
    Data<TestType> fresh(stacked(cloud(4, 3, 2), apart));
    CHECK(to_grid(loaded.transform(device(), fresh.view())) == to_grid(model.transform(device(), fresh.view())));
    save(loaded, folder.path() / "again", {saved.column_names()});
    CHECK(folder.read("again") == folder.read("model"));
    check_error<DataError>([&] { saved.as<LinearModel>(); }, {"holds a lle model"});
}

TEST_CASE("a roll goes from generate to fit to transform", "[command]") {
    const Scratch folder;
    const auto run = [&](const std::string& arguments) {
        return run_lowdim(folder, arguments + " --json --device " + device_name());
    };
    const auto read = [&](const char* name) { return values_of(read_table({folder.path() / name})); };
    CHECK(run("generate swiss-roll --rows 70 --noise 0.1 --seed 3 -o x.csv --positions t.npy").json()["rows"] == 70);
    CHECK(largest_difference(read("x.csv"), swiss_roll(70, 0.1, 3)) < 1e-12);
    CHECK(largest_difference(transpose(read("t.npy"))[0], generate_swiss_roll<double>(device(), {70, 0, 3}).positions) <
          1e-12);

    const nlohmann::json fit = run("fit lle x.csv -k 3 --neighbors 7 --reg 0.01 -m model -o fitted.csv").json();
    const Lle model = load<Lle>(folder.path() / "model");
    check_embedding(model, read("x.csv"));
    CHECK(fit["n_components"] == 3);
    CHECK(fit["n_neighbors"] == 7);
    CHECK(fit["reg"] == 0.01);
    CHECK(fit["reconstruction_error"] == model.reconstruction_error());
    CHECK(read("fitted.csv") == to_grid(model.embedding()));
    CHECK(run("transform model x.csv -o scores.csv").json()["n_components"] == 3);
    CHECK(folder.read("scores.csv") == folder.read("fitted.csv"));
    CHECK(contains(run_lowdim(folder, "info model").out, "from 3 columns to 3, with 7 neighbours"));

    CHECK(contains(run("inverse model fitted.csv -o back.csv").err, "no way back"));
    CHECK(contains(run("transform model x.csv --errors e.csv").err, "no --errors"));
    CHECK(contains(run("fit lle x.csv --neighbors 70").err, "--neighbors is 70"));
    const Outcome split = run("fit lle x.csv --neighbors 1");
    CHECK(split.status == 1);
    CHECK(contains(split.err, "raise --neighbors, or go on with --allow-disconnected"));
    CHECK(run("fit lle x.csv --neighbors 1 --allow-disconnected").json()["warnings"].size() == 1);
}

TEST_CASE("a row whose distances overflow is refused", "[placing]") {
    Data<double> x(awkward(GENERATE(12, 600), 3));
    const Lle model = fit_lle(device(), x.samples(), {.allow_disconnected = true});
    Data<double> rows(Grid{{1, 2, 3}, {1, 1e300, 3}});
    check_error<DataError>([&] { model.transform(device(), rows.view()); }, {"row 2", "distance overflows"});
}

}  // namespace test
