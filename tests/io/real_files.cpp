// Workbooks, Parquet and vectors as their own programs wrote them, whole and damaged.
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "support/files.hpp"

namespace test {
namespace {

std::string bytes_in(std::string_view name) {
    std::ifstream file(data_file(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

TEST_CASE("each real workbook, Parquet file and file of vectors has its known shape and variance", "[formats][cpu]") {
    Index tried = 0;
    for (const nlohmann::json& answer : nlohmann::json::parse(bytes_in("answers.json"))) {
        const std::string file = answer["file"];
        if (!file.starts_with("parquet/") && !file.starts_with("sheets/") && !file.starts_with("vectors/")) continue;
        CAPTURE(file);
        ReadOptions options{.missing = Missing::fit};
        if (answer.contains("sheet")) options.sheet = answer["sheet"].get<std::string>();
        const Table table = read_table({data_file(file)}, options);
        CHECK(std::pair(table.values.rows(), table.values.columns()) ==
              std::pair<Index, Index>(answer["rows"], answer["columns"]));
        ++tried;
        if (answer["top_variance"].is_null()) continue;
        CHECK(fit_pca(device(), table.values, {.keep = 1}).explained_variance()[0] ==
              Approx(answer["top_variance"].get<double>()).epsilon(1e-6));
    }
    CHECK(tried >= 18);
}

TEST_CASE("a sheet's notes above and below are no rows, and its dates no features", "[formats][cpu]") {
    const Table deaths = read_table({data_file("sheets/deaths.xlsx")});
    CHECK(deaths.column_names == Strings{"Age"});
    CHECK(values_of(deaths).size() == 10);
    CHECK(tags_of(deaths).front().starts_with("1:David Bowie|musician|"));
    const std::filesystem::path workbook = data_file("sheets/datasets.xlsx");
    check_error<Error>([&] { read_table({workbook}, {.sheet = "cars"}); }, {"cars", "mtcars", "quakes"});
}

TEST_CASE("such a file that is cut short is refused, and one with a changed byte never crashes", "[formats][cpu]") {
    const std::string name = GENERATE("sheets/deaths.xlsx", "parquet/alltypes_plain.snappy.parquet",
                                      "parquet/list_columns.parquet", "vectors/siftsmall_query.fvecs");
    const std::string whole = bytes_in(name);
    const Scratch folder;
    const auto read = [&](const std::string& bytes) {
        read_table({folder.write(std::filesystem::path(name).filename().string(), bytes)});
    };
    for (const std::size_t left : {whole.size() - 1, whole.size() / 2 + 1, std::size_t{30}})
        check_error<DataError>([&] { read(whole.substr(0, left)); }, {"truncated"});
    std::mt19937 random(from_environment("LOWDIM_FUZZ_SEED", 1));
    for (Index round = 0; round < from_environment("LOWDIM_FUZZ_ROUNDS", 100); ++round) {
        std::string damaged = whole;
        damaged[random() % damaged.size()] = static_cast<char>(random());
        try {
            read(damaged);
        } catch (const DataError& error) {
            CHECK(std::string_view(error.what()).starts_with(folder.path().string()));
        }
    }
}

}  // namespace test
