// Transforms of a few rows at a time.
#include <cmath>
#include <cstdlib>
#include <new>

#include "support/harness.hpp"

namespace {
thread_local lowdim::Index allocations = 0;
}  // namespace

#ifndef LOWDIM_SANITIZED
[[gnu::noinline]] void* operator new(std::size_t bytes) {
    ++allocations;
    void* memory = std::malloc(bytes);
    return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif

namespace test {

TEMPLATE_TEST_CASE("a loaded model serves a few rows with no allocation", "[allocations][cpu][unsanitized]", float,
                   double) {
    Data<TestType> data(low_rank(40, 768, 5, 0.1));
    const Device cpu = Device::cpu({.threads = 13});  // whose helpers would be allocated on first use
    const Device alone = Device::cpu({.threads = 1});
    const ProjectionOptions random{.keep = 64, .standardize = GENERATE(false, true)};
    const std::vector<Model> fitted{fit_zscale(alone, data.samples()),
                                    fit_pca(alone, data.samples(), {.keep = 30, .whiten = true}),
                                    fit_svd(alone, data.samples(), {.keep = 3}),
                                    fit_gaussian(alone, data.samples(), random),
                                    fit_gaussian(alone, data.samples(), {.keep = 300}),
                                    fit_sparse(alone, data.samples(), random),
                                    fit_hadamard(alone, data.samples(), random)};
    for (const Model& original : fitted) {
        const Model model = SavedModel::from_bytes(to_bytes(original)).model();
        const Grid expected = to_grid(original.transform(alone, data.view()));
        for (const Index rows : {1, 32}) {
            CAPTURE(model.kind(), rows);
            const std::span<const TestType> values(data.view().data, rows * 768);
            std::vector<TestType> scores(rows * model.n_components());
            model.transform(alone, values, scores);
            const Index before = allocations;
            model.transform(cpu, values, scores);
            const Index made = allocations - before;
            CHECK(made == 0);
            CHECK(largest_difference(to_grid(MatrixView<const TestType>{scores.data(), rows, model.n_components()}),
                                     Grid(expected.begin(), expected.begin() + rows)) < 100 * kTolerance<TestType>);
        }
    }
    CHECK(allocations > 0);
}

TEST_CASE("spans that are not whole rows are refused", "[serving]") {
    Data<float> data(low_rank(9, 3, 2, 0.1));
    const Pca pca = fit_pca(device(), data.samples(), {.keep = 2});
    std::vector<float> values(6);
    std::vector<float> scores(4);
    check_error<InvalidArgument>([&] { pca.transform(device(), std::span(values).first(5), scores); },
                                 {"5 values", "rows of 3"});
    check_error<InvalidArgument>([&] { pca.transform(device(), values, std::span(scores).first(3)); },
                                 {"3 values", "2 × 2"});
    check_error<InvalidArgument>([&] { pca.transform(device(), values, std::span(values).last(4)); }, {"overlaps"});
    values[4] = NAN;
    check_error<DataError>([&] { pca.transform(device(), values, scores); }, {"row 2, column 2"});
}

}  // namespace test
