// Tables that stay on disk.
#include <cmath>

#include "support/command.hpp"
#include "support/files.hpp"

namespace test {
namespace {

/// Rows `first` to `first + count`, into a block with padding.
Grid read_streamed(const Table& table, Index first, Index count) {
    Data<double> block(Grid(count, Vector(table.samples().columns())), Place::host, 1);
    table.samples().slice_rows(first, count).read(block.view());
    return block.current();
}

}  // namespace

TEST_CASE("a table past its memory gives the rows that a held one does", "[files][cpu]") {
    Grid x = awkward(900, 6);
    x[0][1] = x[450][5] = NAN;
    const Scratch folder;
    folder.write("x.csv", "a,b,c,d,e,f\n" + csv_of(x));
    write_matrix(folder.path() / "x.npy", Data<double>(x).view());
    const Grid flipped = transpose(x);
    folder.write(
        "fortran.npy", npy("<f8", "900, 6", "", true) + [&] {
            std::string bytes;
            for (const Vector& column : flipped)
                bytes.append(reinterpret_cast<const char*>(column.data()), 900 * sizeof(double));
            return bytes;
        }());

    const auto path = folder.path() / GENERATE("x.csv", "x.npy", "fortran.npy");
    ReadOptions options{.label = "3", .missing = GENERATE(Missing::drop, Missing::mean)};
    const Table held = read_table({path, path}, options);
    options.memory = 4000;
    const Table streamed = read_table({path, path}, options);
    CHECK_FALSE(held.streamed());
    REQUIRE(streamed.streamed());

    const Grid rows = values_of(held);
    CHECK(rows.back() == Vector{x[899][0], x[899][1], x[899][3], x[899][4], x[899][5]});
    CHECK(read_streamed(streamed, 0, std::ssize(rows)) == rows);
    CHECK(read_streamed(streamed, 890, 20) == Grid(rows.begin() + 890, rows.begin() + 910));  // across both files
    CHECK(tags_of(streamed) == tags_of(held));
}

TEST_CASE("a command gives the same result within a budget", "[streaming]") {
    const std::string method = GENERATE("zscale", "pca -k 3", "network -k 2", "sparse -k 4");
    const Scratch folder;
    write_matrix(folder.path() / "x.npy", Data<double>(low_rank(12'000, 12, 3, 0.1)).view());
    const auto run = [&](const std::string& arguments, const std::string& output) {
        const std::string line = fmt::format("{} -o {} --json --device {}", arguments, output, device_name());
        CHECK(run_lowdim(folder, line).json()["streamed"] == contains(arguments, "--memory"));
        return values_of(read_table({folder.path() / output}));
    };
    const Grid held = run("fit " + method + " x.npy -m model", "held.npy");
    CHECK(largest_difference(run("fit " + method + " x.npy --memory 1M", "fit.npy"), held) < 1e-9);
    CHECK(largest_difference(run("transform model - --memory 1M < x.npy", "mapped.npy"), held) < 1e-9);
}

TEST_CASE("a file larger than a cap on the process's memory is fitted", "[.][capped_memory][cpu][unsanitized]") {
    constexpr Index kRepeats = 1000;  // 400 MB in all
    const Scratch folder;
    Data<float> block(low_rank(1000, 100, 3, 0.1));
    MatrixWriter writer(folder.path() / "x.npy", kRepeats * 1000, 100, Dtype::f32);
    for (Index i = 0; i < kRepeats; ++i) writer.append(block.view());
    writer.finish().commit();

    const auto run = [&](std::string_view prefix) {
        return run_program("lowdim", folder, "fit pca x.npy -k 3 -o scores.npy --json --device cpu", prefix);
    };
    CHECK(contains(run("ulimit -d 350000; OMP_NUM_THREADS=2").err, "lower OMP_NUM_THREADS"));
    const nlohmann::json result = run("ulimit -d 350000; OMP_NUM_THREADS=1").json();
    CHECK(result["streamed"] == true);
    const Pca once = fit_pca(Device::cpu(), block.samples(), {.keep = 3});
    CHECK(largest_difference(result["explained_variance_ratio"].get<Vector>(),
                             to_vector(once.explained_variance_ratio())) < 1e-5);
}

TEST_CASE("a fit whose own matrices exceed the budget says so", "[usage][cpu]") {
    const Scratch folder;
    write_matrix(folder.path() / "x.npy", Data<float>(awkward(4, 300'000)).view());
    CHECK(contains(run_lowdim(folder, "fit pca x.npy -k 2 --memory 10M").err, "exceeds --memory"));
}

TEST_CASE("a spool with no room says where it was", "[usage][cpu]") {
    const Scratch folder;
    folder.write("x.csv", csv_of(awkward(20'000, 6)));
    const Outcome outcome = run_program("lowdim", folder, "fit pca x.csv --memory 1M", "TMPDIR=/no/such/folder");
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "/no/such/folder"));
    CHECK(contains(outcome.err, "set TMPDIR"));
}

}  // namespace test
