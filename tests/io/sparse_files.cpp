// Matrix Market, SVMlight and Cell Ranger's folders. tests/python has the formats that only Python writes.
#include "support/files.hpp"
#include "support/sparse_data.hpp"
#include "support/thread_group.hpp"

namespace test {
namespace {

std::string market(std::string_view kind, std::string_view rest) {
    return fmt::format("%%MatrixMarket matrix {}\n{}", kind, rest);
}

/// Column by column, which is the worst order for a reader of rows.
std::string market_of(const Grid& x) {
    std::string lines;
    Index entries = 0;
    for (std::size_t j = 0; j < x.front().size(); ++j) {
        for (std::size_t i = 0; i < x.size(); ++i) {
            if (x[i][j] != 0) lines += fmt::format("{} {} {}\n", i + 1, j + 1, x[i][j]);
            entries += static_cast<Index>(x[i][j] != 0);
        }
    }
    return market("coordinate real general", fmt::format("{} {} {}\n{}", x.size(), x.front().size(), entries, lines));
}

}  // namespace

TEST_CASE("every kind of Matrix Market file", "[sparse_files][cpu]") {
    const auto [text, expected] = GENERATE(table<std::string, Grid>({
        {market("coordinate real general", "%\n\n2 3 4\n2 3 1.5\n1 2 -2e0\n2 3 .25\n1 1 0"),
         {{0, -2, 0}, {0, 0, 1.75}}},
        {"\xEF\xBB\xBF%%MatrixMarket MATRIX Coordinate Integer General\r\n 2\t2 1 \r\n\r\n 2  1\t+7\r\n",
         {{0, 0}, {7, 0}}},
        {"\r%%MatrixMarket matrix coordinate real general\r% old\r2 1 2\r1 1 3\r2 1 4\r", {{3}, {4}}},
        {market("coordinate pattern symmetric", "2 2 2\n1 1\n2 1\n"), {{1, 1}, {1, 0}}},
        {market("coordinate real skew-symmetric", "2 2 1\n2 1 3D+00\n"), {{0, -3}, {3, 0}}},
        {market("coordinate real hermitian", "2 2 1\n2 1 3\n"), {{0, 3}, {3, 0}}},
        {market("coordinate real general", "2 1 0\n"), {{0}, {0}}},
        {market("array real general", "2 2\n1\n2\n0\n4\n"), {{1, 0}, {2, 4}}},
        {market("array integer symmetric", "2 2\n1\n2\n3\n"), {{1, 2}, {2, 3}}},
        {market("array real skew-symmetric", "3 3\n1\n2\n3\n"), {{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}},
    }));
    CAPTURE(text);
    const Table table = read_bytes(text);
    CHECK(values_of(table) == expected);
    CHECK(table.values.is_sparse() == (text.find("array") == std::string::npos));
    CHECK(values_of(read_bytes(text, {.transpose = true})) == transpose(expected));
}

TEST_CASE("a faulty Matrix Market file is refused by its cause", "[sparse_files][cpu]") {
    const auto general = [](std::string_view rest) { return market("coordinate real general", rest); };
    check_refusal(general("2 2 2\n1 1 1\n3 1 1\n"), {"line 4", "row '3'", "1 to 2"});
    check_refusal(general("2 2 1\n1 0 1\n"), {"line 3", "column '0'"});
    check_refusal(general("2 2 1\n1 1 x\n"), {"line 3", "'x'"});
    check_refusal(general("2 2 1\n1 1 1 2\n"), {"more numbers"});
    check_refusal(general("2 2 2\n1 1 1\n2 2"), {"line 4", "before its value"});
    check_refusal(general("2 2 2\n1 1 1\n"), {"truncated", "1 of the 2"});
    check_refusal(general("2 2 1\n1 1 1\n2 2 1\n"), {"more entries"});
    check_refusal(general("2 2 99999999999\n1 1 1\n"), {"truncated"});
    check_refusal(general("2000000000 2 1\n1 1 1\n"), {"2000000000 rows", "limit"});
    check_refusal(general("2 2000000000 1\n1 1 1\n"), {"2000000000 columns", "limit"});
    check_refusal("%%MatrixMarket\u00A0matrix coordinate real general\n2 2 1\n1 1 1\n", {"plain space"});
    check_refusal("From the lab\n" + general("2 2 1\n1 1 1\n"), {"'From the lab'", "first word"});
    check_refusal(general("2 -2 1\n"), {"line 2"});
    check_refusal(general("% only\n"), {"truncated"});
    check_refusal(general("2 2 1\n2 1 inf\n"), {"row 2, column 1", "finite"});
    check_refusal(general("2 2 1\n2 1 1e99\n"), {"row 2, column 1", "float32"}, {.dtype = Dtype::f32});
    check_refusal(market("coordinate complex general", "1 1 0\n"), {"complex"});
    check_refusal(market("coordinate real symmetric", "1 2 0\n"), {"square"});
    check_refusal(market("array real general", "1000000 1000000\n1\n"), {"truncated"});
}

TEST_CASE("missing values, dropped columns and labels in a sparse file", "[sparse_files][cpu]") {
    const std::string text = market("coordinate real general", "3 3 4\n1 1 6\n2 1 NaN\n3 2 4\n2 3 5\n");
    check_refusal(text, {"row 2, column 1", "`missing`"});
    CHECK(values_of(read_bytes(text, {.missing = Missing::mean})) == Grid{{6, 0, 0}, {3, 0, 5}, {0, 4, 0}});
    CHECK(values_of(read_bytes(text, {.drop = {"1"}})) == Grid{{0, 0}, {0, 5}, {4, 0}});
    const Table table = read_bytes(text, {.label = "2", .missing = Missing::drop});
    CHECK(values_of(table) == Grid{{6, 0}, {0, 0}});
    CHECK(tags_of(table) == Strings{"1:0", "3:4"});
    CHECK(table.tags.label == 0);
}

TEST_CASE("SVMlight files, whose indices start where the model's did", "[sparse_files][cpu]") {
    const Table table = read_bytes("# made by hand\n+1 qid:3 3:1.5 1:2 # a comment\r\n-1\n1,2 2:4 2:1\n");
    CHECK(values_of(table) == Grid{{2, 0, 1.5}, {0, 0, 0}, {0, 5, 0}});
    CHECK(tags_of(table) == Strings{"1:+1", "2:-1", "3:1,2"});
    CHECK(table.tags.label == 0);

    CHECK(values_of(read_bytes("1 1:2 2:3 # old\r0 2:4\r")) == Grid{{2, 3}, {0, 4}});

    const Table from_zero = read_bytes("0 0:1 2:3\n1 1:1\n");
    const ReadOptions as_model{.expected = ExpectedColumns{3, from_zero.column_names}};
    CHECK(values_of(read_bytes("0 1:5 2:6\n", as_model)) == Grid{{0, 5, 6}});
    const Table beyond = read_bytes("0 0:9 1:5 7:6\n", {.expected = ExpectedColumns{3, table.column_names}});
    CHECK(values_of(beyond) == Grid{{5, 0, 0}});
    CHECK(warns(beyond.warnings, "outside the model's"));

    const ExpectedColumns unnamed{3, {}};
    check_error<DataError>([&] { read_bytes("0 1:5 2:6\n", {.expected = unnamed}); }, {"`first_index`"});
    CHECK(values_of(read_bytes("0 1:5 2:6\n", {.expected = unnamed, .first_index = 0})) == Grid{{0, 5, 6}});
    CHECK(values_of(read_bytes("0 1:5 3:6\n", {.expected = unnamed})) == Grid{{5, 0, 6}});
    CHECK(values_of(read_bytes("0 1:1\n1 3:1\n0 2:1\n")) == Grid{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}});

    const Scratch folder;
    CHECK(values_of(read_table({folder.write("a", "1 1:1 2:2\n"), folder.write("b", "1 0:3 3:4\n")})) ==
          Grid{{0, 1, 2, 0}, {3, 0, 0, 4}});
    check_refusal("1 1:1 2:2 3:3\n1 -1:2\n", {"line 2", "'-1:2'"});
    check_refusal("1 1:1 2000000000:2\n", {"limit"});
    CHECK(read_bytes("1 12:30\n2 13:45\n3 14:00\n").values.columns() == 1);
}

TEST_CASE("a Cell Ranger folder has cells for rows, and only its genes", "[sparse_files][cpu]") {
    const Scratch folder;
    folder.write("s1_matrix.mtx", market_of({{1, 0}, {2, 3}, {0, 4}}));
    check_error<DataError>([&] { read_table({folder.path()}); }, {"features.tsv", "`transpose`"});
    folder.write("s1_features.tsv", "e1\tA\tGene Expression\r\ne2\tB\tAntibody Capture\r\ne3\tC\tGene Expression\r\n");
    folder.write("s1_barcodes.tsv", "AC-1\nGT-1\n");
    const Table table = read_table({folder.path(), folder.path()});
    CHECK(values_of(table) == Grid{{1, 0}, {0, 4}, {1, 0}, {0, 4}});
    CHECK(table.column_names == Strings{"A", "C"});
    CHECK(tags_of(table) == Strings{"1:AC-1", "2:GT-1", "3:AC-1", "4:GT-1"});
    CHECK(warns(read_table({folder.path() / "s1_matrix.mtx"}).warnings, "are genes"));
    CHECK(read_table({folder.path() / "s1_matrix.mtx"}, {.transpose = true}).column_names == Strings{"A", "B", "C"});
    folder.write("s1_barcodes.tsv", "AC-1\n");
    check_error<DataError>([&] { read_table({folder.path()}); }, {"2 cells", "s1_barcodes.tsv"});
}

TEST_CASE("a table of genes by cells is transposed, names and gaps included", "[sparse_files][cpu]") {
    const Table table = read_bytes("gene,c1,c2,c3\nA,1,NA,3\nB,4,5,0\n", {.missing = Missing::drop, .transpose = true});
    CHECK(values_of(table) == Grid{{1, 4}, {3, 0}});
    CHECK(table.column_names == Strings{"A", "B"});
    CHECK(tags_of(table) == Strings{"1:c1", "3:c3"});
    CHECK_FALSE(table.values.is_sparse());
}

TEST_CASE("sparse rows that exceed their memory stream, and give the same fit", "[sparse_files]") {
    const Grid x = sparse_counts(700, 150, 0.12);
    const Scratch folder;
    const auto path = folder.write("x.mtx", market_of(x));
    const Table streamed = read_table({path}, {.memory = 60'000});
    CHECK(streamed.streamed());
    CHECK(values_of(streamed) == x);
    CHECK(largest_difference(to_grid(fit_pca(device(), streamed.values, {.keep = 3}).components()),
                             to_grid(fit_pca(device(), Data<double>(x).samples(), {.keep = 3}).components())) < 1e-10);
}

TEST_CASE("ranks share a sparse file, and write one result", "[sparse_files][cpu]") {
    const Grid x = sparse_counts(11, 6, 0.4);
    const Scratch folder;
    const auto path = folder.write("x.mtx", market_of(x));
    const auto output = folder.path() / GENERATE("y.mtx", "y.h5ad");
    const Strings errors = ThreadGroup::run(3, [&](Group& group) {
        const Table share = read_table({path}, {.group = &group});
        write_matrix(output, share.values, {.column_names = {"a", "b", "c", "d", "e", "\xFF"}, .group = &group});
    });
    REQUIRE(errors == Strings(3));
    const Table table = read_table({output});
    CHECK(values_of(table) == x);
    if (output.extension() == ".h5ad")
        CHECK(std::pair(tags_of(table).back(), table.column_names.back()) ==
              std::pair<std::string, std::string>("11:10", "\uFFFD"));
}

}  // namespace test
