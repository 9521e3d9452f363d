// The entries of random projections: their frozen definition, and their distribution.
#include <zlib.h>

#include <numbers>
#include <numeric>

#include "support/projection_checks.hpp"

namespace test {
namespace {

using enum ProjectionKind;

constexpr std::uint64_t kSeed = 0x0123'4567'89AB'CDEF;

/// The mean of f(a, b) over pairs of entries that lie so many rows and columns apart.
double mean_over(const Grid& matrix, Index down, Index across, const std::function<double(double, double)>& f) {
    double sum = 0;
    double count = 0;
    for (Index i = 0; i + down < std::ssize(matrix); ++i) {
        for (Index j = 0; j + across < std::ssize(matrix[i]); ++j, ++count)
            sum += f(matrix[i][j], matrix[i + down][j + across]);
    }
    return sum / count;
}

}  // namespace

TEST_CASE("the matrices are those that the manual defines", "[entries]") {
    const std::uint64_t seed = GENERATE(as<std::uint64_t>(), 0, kSeed, UINT64_MAX);
    const auto [rows, columns] = GENERATE(table<Index, Index>({{1, 1}, {5, 3}, {37, 1030}}));
    CHECK(
        largest_difference(to_grid(projection_of(gaussian, columns, {.keep = rows, .seed = seed}).components(device())),
                           gaussian_matrix(seed, rows, columns)) < 2e-6 / std::sqrt(rows));

    for (const double density : {1.0, 1.0 / 3, 0.01, 1e-5}) {
        const RandomProjection model = projection_of(sparse, columns, {.keep = rows, .density = density, .seed = seed});
        const Grid expected = sparse_matrix(seed, rows, columns, density);
        CHECK(largest_difference(to_grid(model.components(device())), expected) < 1e-13);

        const SparseMatrix compressed = model.sparse_components(device());
        Grid expanded(rows, Vector(columns));
        for (Index i = 0; i < rows; ++i) {
            for (Index at = compressed.row_starts[i]; at < compressed.row_starts[i + 1]; ++at) {
                expanded[i][compressed.columns[at]] += compressed.values[at];
            }
        }
        CHECK(largest_difference(expanded, expected) < 1e-13);
    }
}

// Saved models depend on these. If they fail, mend the generator: never the values.
TEST_CASE("a million entries are pinned to the bit, on every device and with any threads", "[entries]") {
    const Device on = on_gpu() ? device() : Device::cpu({GENERATE(1, 3)});
    const auto checksum = [](const Matrix<double>& matrix) {
        return crc32_z(0, reinterpret_cast<const Bytef*>(matrix.data()),
                       matrix.rows() * matrix.columns() * sizeof(double));
    };
    const Matrix<double> normals = projection_of(gaussian, 4099, {.keep = 256, .seed = kSeed}).components(on);
    CHECK(times({to_vector(normals.row(0).first(4))}, 16) ==
          Grid{{-0x1.75a4f2p-1, -0x1.c11c14p-2, 0x1.a1dd22p-2, -0x1.0209c2p+0}});
    CHECK(checksum(normals) == 0xAA38929C);

    const RandomProjection signs = projection_of(sparse, 4099, {.keep = 256, .seed = kSeed});
    const SparseMatrix compressed = signs.sparse_components(on);
    CHECK(std::vector(compressed.columns.begin(), compressed.columns.begin() + 6) ==
          std::vector<Index>{18, 27, 35, 41, 260, 391});
    CHECK(checksum(signs.components(on)) == 0x10097956);
}

TEST_CASE("entries have the right moments, and are independent", "[entries]") {
    const auto [kind, density] =
        GENERATE(table<ProjectionKind, double>({{gaussian, 1}, {sparse, 0.3}, {sparse, 0.04}}));
    const Index rows = simulated() ? 100 : 1000;
    constexpr Index kColumns = 1000;
    const auto draw = [&](std::uint64_t seed) {
        const ProjectionOptions options{
            .keep = rows, .density = kind == sparse ? std::optional(density) : std::nullopt, .seed = seed};
        return times(to_grid(projection_of(kind, kColumns, options).components(device())), std::sqrt(rows));
    };
    const Grid matrix = draw(1);
    const double kurtosis = kind == gaussian ? 3 : 1 / density;
    const double slack = 4.5 / std::sqrt(rows * kColumns);  // for a mean of terms whose deviation is 1
    const auto mean_of = [&](auto f) { return mean_over(matrix, 0, 0, [&](double a, double) { return f(a); }); };

    CHECK(std::abs(mean_of([](double a) { return a; })) < slack);
    CHECK(std::abs(mean_of([](double a) { return a * a; }) - 1) < slack * std::sqrt(kurtosis - 1));
    CHECK(std::abs(mean_of([](double a) { return a != 0; }) - density) <= slack * std::sqrt(density * (1 - density)));
    if (kind == gaussian) {
        for (const double x : {-3.5, -2.0, -0.3, 1.0, 3.0}) {
            const double below = std::erfc(-x / std::numbers::sqrt2) / 2;
            CHECK(std::abs(mean_of([=](double a) { return a < x; }) - below) < slack * std::sqrt(below * (1 - below)));
        }
    }

    // Neighbours in a row share an output of Philox, and those in a column have neighbouring streams.
    for (const auto& [down, across] : {std::pair{0, 1}, {0, 2}, {0, 3}, {0, 4}, {1, 0}, {1, 1}}) {
        CHECK(std::abs(mean_over(matrix, down, across, std::multiplies())) < slack);
        CHECK(std::abs(mean_over(matrix, down, across, [](double a, double b) { return (a * a - 1) * (b * b - 1); })) <
              slack * (kurtosis - 1));
    }
    for (const std::uint64_t seed : {2ULL, 1 + (1ULL << 32)}) {
        const double sum = std::inner_product(matrix.begin(), matrix.end(), draw(seed).begin(), 0.0, std::plus(), dot);
        CHECK(std::abs(sum / static_cast<double>(rows * kColumns)) < slack);
    }
}

TEST_CASE("a sparse matrix costs what its non-zeros do", "[entries]") {
    const Scratch folder;
    const std::string header =
        R"({"__metadata__":{"format":"lowdim","format_version":"1","kind":"sparse","seed":"5",)"
        R"("n_components":"1000","columns":"2000000000","density":"1e-8","eps":"0.1","rows":"2","standardize":"false","warnings":"[]"}})";
    const std::uint64_t length = header.size();
    const auto path =
        folder.write("model", std::string(reinterpret_cast<const char*>(&length), sizeof(length)) + header);
    const auto model = load<RandomProjection>(path);
    const std::vector<Index> columns = model.sparse_components(device()).columns;
    CHECK(std::abs(std::ssize(columns) - 20'000) < 600);
    CHECK(std::abs(std::reduce(columns.begin(), columns.end()) / std::ssize(columns) - 1'000'000'000) < 20'000'000);
    check_error<OutOfMemory>([&] { model.components(device()); }, {"1000 × 2000000000", "GB"});
}

}  // namespace test
