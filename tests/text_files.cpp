#include <fmt/format.h>
#include <zlib.h>

#include "support/network_checks.hpp"

namespace test {
namespace {

Table read_text(std::string_view text, const ReadOptions& options = {}) {
    const Scratch folder;
    return read_table({folder.write("table.csv", text)}, options);
}

void check_refusal(std::string_view text, std::initializer_list<std::string_view> phrases) {
    CAPTURE(text);
    check_error<DataError>([&] { read_text(text); }, phrases);
}

}  // namespace

TEST_CASE("a table reads the same however it was saved", "[files]") {
    const std::string text = GENERATE(
        as<std::string>(), "1.5,-2,3000\n4,0.25,6\n", "1.5, -2, 3e3\n+4., .25, 6",
        "\xEF\xBB\xBF"
        "1.5,-2,3000\r\n4,0.25,6\r\n",
        "1.5,-2,3000\r4,0.25,6\r", "\n1.5,-2,3000,\n\n,,,\n4,0.25,6,\n\n", "a,b,c\n\"1.5\",\"-2\",\"3000\"\n4,0.25,6\n",
        "a;b;c\n1.5;-2;3000\n4;0.25;6\n", "1,5;-2;3000\n4;0,25;6\n", "\"1,5\",-2,3000\n4,\"0,25\",6\n",
        "a\tb c\td\n1.5\t-2\t3000\n4\t0.25\t6\n", "  1.5   -2 \t3000\n  4 0.25    6  \n", "1.5|-2|3000\n4|0.25|6\n",
        "Survey of 2024\n\na,b,c\n1.5,-2,3000\n4,0.25,6\n", "Survey,,\na,b,c\nmm,kg,s\n1.5,-2,3000\n4,0.25,6\n",
        "# a b c\n1.5 -2 3000\n4 0.25 6\n", "1.5,\u22122,3000\n4,0.25,6\n", "0,1,2\n1.5,-2,3000\n4,0.25,6\n");
    CAPTURE(text);
    CHECK(values_of(read_text(text)) == Grid{{1.5, -2, 3000}, {4, 0.25, 6}});
}

TEST_CASE("one column is one column", "[files]") {
    const std::string text = GENERATE("1.5\n2\n", "height\n1.5\n2\n", "height\n1,5\n2,0\n");
    CAPTURE(text);
    CHECK(values_of(read_text(text)) == Grid{{1.5}, {2}});
    CHECK(values_of(read_text("1,5\n2,0\n")) == Grid{{1, 5}, {2, 0}});
    CHECK(values_of(read_text("1,5\n2,0\n", {.decimal = ','})) == Grid{{1.5}, {2}});
    CHECK(values_of(read_text("x,y\n1,5\n2,0\n")) == Grid{{1, 5}, {2, 0}});
}

TEST_CASE("options settle what a file leaves open", "[files]") {
    check_refusal("1,234;5\n2,500;6\n", {"line 1", "'1,234'", "`decimal`"});
    CHECK(values_of(read_text("1,234;5\n2,500;6\n", {.decimal = ','})) == Grid{{1.234, 5}, {2.5, 6}});
    check_refusal("id,2019\n1,2\n", {"'id'", "`header`"});
    CHECK(values_of(read_text("id,2019\n1,2\n", {.header = true})) == Grid{{1, 2}});
    CHECK(values_of(read_text("0,1\n0.5,2\n", {.header = false})) == Grid{{0, 1}, {0.5, 2}});
    CHECK(warns(read_text("0,1\n0.5,2\n").warnings, "read as a header"));
    CHECK(warns(read_text("Title\n0.5,2\n").warnings, "skipped 1 line"));
    CHECK(values_of(read_text("1:2\n3:4\n", {.delimiter = ':'})) == Grid{{1, 2}, {3, 4}});
}

TEST_CASE("columns are left out by name, by number or as the last", "[files]") {
    const std::string text = "id,kind,x,y,class\n1,\"a, b\",2,3,M\n4,,5,6,B\n";
    const Table table = read_text(text, {.label = "last", .drop = {"1", "Kind"}});
    CHECK(values_of(table) == Grid{{2, 3}, {5, 6}});
    CHECK(table.column_names == std::vector<std::string>{"x", "y"});
    check_refusal(text, {"column 2", "'kind'", "`label` or `drop`"});
    check_error<InvalidArgument>([&] { read_text(text, {.label = "klass"}); }, {"'klass'", "id, kind, x"});
    check_error<InvalidArgument>([&] { read_text(text, {.drop = {"6"}}); }, {"`drop` is '6'", "1 to 5"});
    check_error<InvalidArgument>([&] { read_text("1\n2\n", {.label = "1"}); }, {"no column"});
}

TEST_CASE("no row is lost without a word", "[files]") {
    CHECK(warns(read_text("1,2\n,\n3,4\n").warnings, "all empty are left out, the first on line 2"));
    CHECK(warns(read_text("x\n1\n\"\"\n3\n").warnings, "the first on line 3"));
    CHECK(read_text("1,2\n\n3,4\n,\n").warnings.empty());
    check_refusal("NA,NA\n1,2\n", {"row 1, column 1", "'NA'"});
    check_refusal("a,b\n?,?\n1,2\n", {"row 1, column 1", "'?'"});
    CHECK(warns(read_text("1e-50,1\n", {.dtype = Dtype::f32}).warnings, "too small for float32"));
    CHECK(read_text("# made, by hand\nx,y\n1,2\n").column_names == std::vector<std::string>{"x", "y"});
}

TEST_CASE("a row of totals is left out, with a warning", "[files]") {
    const std::string rows = "item,x,y\na,1,0.5\nb,2,-1\nc,3,2\nd,4,7\ne,5,1\n";
    const Table table = read_text(rows + "Total,15,9.5\n\n", {.label = "item"});
    CHECK(values_of(table) == values_of(read_text(rows, {.label = "item"})));
    CHECK(warns(table.warnings, "sums of the others"));
    CHECK(values_of(read_text(rows + "f,15,9\n", {.label = "item"})).size() == 6);
}

TEST_CASE("a bad table is refused with its place and cause", "[files]") {
    check_refusal("", {"table.csv", "empty"});
    check_refusal("a,b\n", {"empty"});
    check_refusal("1,2,3\n4,5\n6,7,8\n", {"ragged", "row 2", "2 cells", "3 columns"});
    check_refusal("1,2\n3,4\n5,6,7\n", {"ragged", "row 3"});
    check_refusal("a,b\n1,2,3\n4,5,6\n", {"ragged", "header"});
    check_refusal("a,b\r\n1,2\r\n\r\n3,oops\r\n", {"row 2, column 2 (line 4, 'b')", "'oops' is not a number"});
    check_refusal("a,b\n#N/A,2\n3,4\n", {"row 1, column 1", "'#N/A'"});
    check_refusal("a;b\n1.5;1,234.5\n3.5;4\n", {"'1,234.5'", "thousands separators"});
    check_refusal("1,2,3\n4,5", {"ragged", "truncated"});
    check_refusal("1,oops\n3,4\n", {"row 1, column 2", "'oops'"});
    check_refusal("1,2\nNaN,4\n", {"row 2, column 1", "'NaN' is not a finite number"});
    check_refusal("1,2,\n3,4,5\n", {"row 1, column 3", "empty"});
    check_refusal("1,2\n3,1e999\n", {"row 2, column 2", "'1e999' is beyond the range"});
    check_refusal(
        "\xFF\xFE"
        "1",
        {"UTF-16"});
    check_refusal("PK\x03\x04", {"zip"});
    check_error<DataError>([] { read_text("1,1e39\n", {.dtype = Dtype::f32}); }, {"column 2", "too large for float32"});
    check_error<IoError>([] { read_table({"/no/such/file.csv"}); }, {"cannot open /no/such/file.csv"});
}

TEST_CASE("a long gzipped table is read whole, and a cut one refused", "[files]") {
    const Grid x = awkward(9000, 15);
    std::string text;
    for (const Vector& row : x) text += fmt::format("{}\n", fmt::join(row, ","));
    const Scratch folder;
    gzFile file = gzopen((folder.path() / "x.gz").c_str(), "wb1");
    gzfwrite(text.data(), 1, text.size(), file);
    gzclose(file);
    CHECK(values_of(read_table({folder.path() / "x.gz"})) == x);

    const std::string bytes = folder.read("x.gz");
    const std::size_t cut = GENERATE_REF(bytes.size() / 2, bytes.size() - 3);
    check_error<DataError>([&] { read_table({folder.write("cut.gz", bytes.substr(0, cut))}); },
                           {"cut.gz", "truncated"});
    check_error<Cancelled>(
        [&] { read_table({folder.path() / "x.gz"}, {.progress = [](const Progress&) { return false; }}); }, {"x.gz"});
}

TEST_CASE("files are stacked if their columns agree", "[files]") {
    const Scratch folder;
    const auto first = folder.write("first.csv", "x,y\n1,2\n");
    write_matrix(folder.path() / "second.npy", Data<float>(Grid{{3, 4}}).view());
    CHECK(values_of(read_table({folder.path() / "second.npy", first})) == Grid{{3, 4}, {1, 2}});
    check_error<DataError>(
        [&] {
            read_table({first, folder.write("wide.csv", "1,2,3\n")});
        },
        {"wide.csv", "3 columns", "has 2"});
    check_error<DataError>(
        [&] {
            read_table({first, folder.write("swapped.csv", "y,x\n1,2\n")});
        },
        {"column 1 is 'y'"});
}

}  // namespace test
