// What all models share.
#include "support/files.hpp"

namespace test {

TEST_CASE("a loaded model is used and saved again without knowing its kind", "[saving]") {
    const std::string kind = GENERATE("zscale", "pca", "network", "gaussian", "sparse", "hadamard", "lle", "umap");
    const SavedModel saved(fmt::format("{}/{}-1.safetensors", LOWDIM_KEPT_MODELS, kind));
    const Model again = SavedModel::from_bytes(to_bytes(saved.model())).model();
    const Model rebuilt = Model::from(again.contents());
    CHECK(rebuilt.kind() == kind);
    CHECK(rebuilt.warnings() == saved.model().warnings());
    CHECK(rebuilt.as<Pca>().has_value() == (kind == "pca"));
    CHECK(rebuilt.has_inverse() == (kind != "lle" && kind != "umap"));

    const Table table = read_table({fmt::format("{}/data.csv", LOWDIM_KEPT_MODELS)});
    const AnyMatrix scores = rebuilt.transform(device(), table.samples());
    CHECK(values_of(scores) == values_of(saved.model().transform(device(), table.samples())));
    if (const std::optional<LinearModel> linear = rebuilt.as<LinearModel>()) {
        CHECK(to_bytes(*linear) == to_bytes(again));
    } else {
        check_error<InvalidArgument>([&] { rebuilt.inverse_transform(device(), scores); }, {"no way back"});
    }
}

TEST_CASE("an error names its option, and can be worded in a program's own terms", "[device][cpu]") {
    std::string argument;
    try {
        check(PcaOptions{.max_sweeps = 0});
    } catch (const InvalidArgument& error) {
        argument = error.argument;
    }
    CHECK(argument == "max_sweeps");

    const auto spell = [](std::string_view option, std::string_view value) {
        return fmt::format("<{}:{}>", option, value);
    };
    CHECK(reworded("`keep` is '`keep`' in a `b` c; use `solver=svd`", spell, Strings{"a `b` c"}) ==
          "<keep:> is '`keep`' in a `b` c; use <solver:svd>");
}

TEST_CASE("a model's prepared copies stay on a GPU, and give way when its memory is needed", "[gpu][cuda]") {
    device();
    Data<float> data(low_rank(40, 100, 3, 0.1));
    const Device tight = Device::cuda(0, {.memory_limit = 300'000});
    std::vector<Pca> models;
    for (int i = 0; i < 30; ++i) {  // whose weights alone take 480 kB
        models.push_back(fit_pca(Device::cpu(), data.samples(), {.keep = 40}));
        CHECK(largest_difference(to_grid(models.back().transform(tight, data.view())),
                                 to_grid(models.back().transform(Device::cpu(), data.view()))) < 0.1);
    }

    const auto peak = [&](const Model& model) {
        take_peak_memory(device());
        model.transform(device(), data.view().slice_rows(0, 1));
        return take_peak_memory(device()).value();
    };
    CHECK(peak(models.front()) > 16'000);
    CHECK(peak(models.front()) < 2'000);
}

}  // namespace test
