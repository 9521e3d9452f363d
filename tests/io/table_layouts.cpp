// What surrounds a table's rows, and what only looks like a row.
#include "support/files.hpp"
#include "support/random_table.hpp"

namespace test {
namespace {

const Grid kThreeColumns = [] {
    Grid x;
    for (int i = 0; i < 12; ++i) x.push_back({20.25 + i * 5 % 7, 18.5 + i * 3 % 5, 21.125 - i % 4});
    return x;
}();

/// Those rows, each between `before(i)` and `after(i)`.
std::string rows_between(std::string_view delimiter, const auto& before, const auto& after) {
    std::string text;
    for (int i = 0; i < 12; ++i)
        text += fmt::format("{}{}{}\n", before(i), fmt::join(kThreeColumns[i], delimiter), after(i));
    return text;
}

std::string bare_rows(std::string_view delimiter = ",") {
    return rows_between(
        delimiter, [](int) { return ""; }, [](int) { return ""; });
}

/// Those rows, each after a cell that `pattern` makes of its number from 1.
std::string named_rows(const char* pattern, std::string_view delimiter = ",") {
    return rows_between(
        delimiter, [&](int i) { return fmt::format(fmt::runtime(pattern), i + 1) + std::string(delimiter); },
        [](int) { return ""; });
}

}  // namespace

TEST_CASE("a random table in a random dialect reads back as itself, or is refused", "[files][cpu]") {
    const Index tables = from_environment("LOWDIM_RANDOM_TABLES", 1500);
    const Scratch folder;
    int refused = 0;
    int plain = 0;
    for (Index seed = 0; seed < tables; ++seed) {
        const RandomTable table = random_table(seed);
        CAPTURE(seed, table.text);
        plain += table.is_plain ? 1 : 0;
        try {
            const bool is_same = values_of(read_table({folder.write("table", table.text)})) == table.values;
            CHECK(is_same);
        } catch (const DataError&) {
            refused += table.is_plain ? 1 : 0;
        }
    }
    CHECK(50 * refused < plain);
}

TEST_CASE("row numbers and ids are carried", "[files][cpu]") {
    const std::string text =
        GENERATE(as<std::string>(), ",a,b,c\n" + named_rows("{}"), ",a,b,c\n" + named_rows("{}.5"),
                 "\"\",\"a\",\"b\",\"c\"\n" + named_rows("\"{}\""), "\"a\" \"b\" \"c\"\n" + named_rows("\"{}7\"", " "),
                 "a\tb\tc\n" + named_rows("{}", "\t"), "Unnamed: 0,a,b,c\n" + named_rows("{}"),
                 "row_id,a,b,c\n" + named_rows("{}"), "PatientID,a,b,c\n" + named_rows("7{}1"),
                 "No.,a,b,c\n" + named_rows("{}"), "#,a,b,c\n" + named_rows("{}"));
    CAPTURE(text);
    const Table table = read_bytes(text);
    CHECK(values_of(table) == kThreeColumns);
    CHECK(table.column_names == Strings{"a", "b", "c"});
    CHECK(table.tags.names.size() == 1);
    CHECK(read_bytes(text, {.feature = {"1"}}).samples().columns() == 4);
}

TEST_CASE("a column that might be an id is a question, which an option settles", "[files][cpu]") {
    const std::string text = GENERATE(as<std::string>(), named_rows("{}"), "year,a,b,c\n" + named_rows("20{:02}"),
                                      "subject,a,b,c\n" + named_rows("{}0"));
    check_refusal(text, {"may only number the rows", "`carry`", "`feature`"});
    CHECK(values_of(read_bytes(text, {.carry = {"1"}})) == kThreeColumns);
    CHECK(read_bytes(text, {.feature = {"1"}}).samples().columns() == 4);
    CHECK(read_bytes(text, {.expected = ExpectedColumns{4}}).samples().columns() == 4);
    check_error<InvalidArgument>([&] { read_bytes(text, {.drop = {"1"}, .feature = {"1"}}); }, {"`feature` is '1'"});
}

TEST_CASE("a sorted measurement, or one with a name like an id's, is a feature", "[files][cpu]") {
    CHECK(read_bytes("dose,a,b,c\n" + named_rows("{}.5")).samples().columns() == 4);
    CHECK(read_bytes("ID,a,b,c\n" + named_rows("{}.5")).samples().columns() == 4);
    CHECK(read_bytes("a,b,c,age\n" +
                     rows_between(
                         ",", [](int) { return ""; }, [](int i) { return fmt::format(",{}", 20 + i * i); }))
              .samples()
              .columns() == 4);
}

TEST_CASE("a line of numbers is a header where the file shows it, and else a question", "[files][cpu]") {
    for (const std::string& text : {"gene,317,102,205\n" + named_rows("g{}"), ",2020,2019,2018\n" + named_rows("g{}"),
                                    "\"7\",\"3\",\"20\"\n" + bare_rows(), "0,1,2\n" + bare_rows()}) {
        CAPTURE(text);
        CHECK(values_of(read_bytes(text)) == kThreeColumns);
    }
    for (const std::string header : {"317,102,205\n", "4000,3998,3996\n", "400.5,401.5,402.5\n"}) {
        check_refusal(header + bare_rows(), {"line 1", "`header`"});
        CHECK(values_of(read_bytes(header + bare_rows(), {.header = true})) == kThreeColumns);
        CHECK(read_bytes(header + bare_rows(), {.header = false}).samples().rows() == 13);
    }
    CHECK(read_bytes("0,0,0\n" + bare_rows()).samples().rows() == 13);
    CHECK(read_bytes("999999,999999,999999\n" + bare_rows()).samples().rows() == 13);
}

TEST_CASE("two columns of whole numbers are two columns", "[files][cpu]") {
    const std::string top = GENERATE("", "height,weight\n", "# from the clinic\n", "Clinic\nheight,weight\n",
                                     "Clinic\n\n", "Source: the clinic\n");
    CAPTURE(top);
    CHECK(values_of(read_bytes(top + "170,65\n182,80\n")) == Grid{{170, 65}, {182, 80}});
    CHECK(values_of(read_bytes(top + "170,65\n190,\n182,80\n", {.missing = Missing::drop})) ==
          Grid{{170, 65}, {182, 80}});
}

TEST_CASE("thousands marks and Fortran's exponents are numbers", "[files][cpu]") {
    const std::string text =
        GENERATE("1.234,5;-2.000.000\n", "1 234,5;-2 000 000\n", "1\u202F234,5\t-2\u00A0000\u00A0000\n",
                 "\"1,234.5\",\"-20,00,000\"\n", "1'234.5;-2'000'000\n", "1.2345D+03 -2.0d6\n");
    CAPTURE(text);
    CHECK(values_of(read_bytes(text)) == Grid{{1234.5, -2e6}});
    check_refusal("a,b\n\"1,234\",5\n", {"'1,234'", "`decimal`"});
    CHECK(values_of(read_bytes("a,b\n\"1,234\",5\n", {.decimal = '.'})) == Grid{{1234, 5}});
}

TEST_CASE("a mark that turns up far down a file of whole numbers is not guessed at", "[files][cpu]") {
    std::string text = "a\tb\n";
    for (int i = 0; i < 20'000; ++i) text += "953\t7\n";
    check_refusal(text + "1,082\t7\n", {"'1,082'", "`decimal`"});
}

TEST_CASE("a column of numbers does not vanish behind limits or placeholders", "[files][cpu]") {
    const std::string mark = GENERATE("<0.05", "<LOD", "> 100", "ND", "trace");
    const std::string text = fmt::format("a,b\n1.5,{0}\n2.5,0.7\n0.5,{0}\n3.5,{0}\n", mark);
    check_refusal(text, {"line 2", "'" + mark + "'", "`na`"});
    CHECK(values_of(read_bytes(text, {.missing = Missing::drop, .na = {mark}})) == Grid{{2.5, 0.7}});
    CHECK(values_of(read_bytes(text, {.missing = Missing::drop, .na = {mark.substr(0, 1) + "*"}})) == Grid{{2.5, 0.7}});
    CHECK(values_of(read_bytes("1,-999\n2,3\n", {.missing = Missing::drop, .na = {"-999"}})) == Grid{{2, 3}});
}

TEST_CASE("a bare quote or hash costs no row, wherever it stands", "[files][cpu]") {
    const std::string word = GENERATE("\"", "\"half", "12\"", "#", "#1", "#ff0000", "!");
    const std::string delimiter = GENERATE(" ", ",", "\t");
    const int period = GENERATE(2, 11);
    const auto cell = [&](int i) { return i % period == 0 ? word : fmt::format("w{}", i); };
    const auto nothing = [](int) { return ""; };
    for (const std::string& text : {rows_between(
                                        delimiter, [&](int i) { return cell(i) + delimiter; }, nothing),
                                    rows_between(delimiter, nothing, [&](int i) { return delimiter + cell(i); })}) {
        CAPTURE(text);
        const Table table = read_bytes(text);
        CHECK(values_of(table) == kThreeColumns);
        CHECK(tags_of(table).front() == "1:" + word);
    }
}

TEST_CASE("a quoted cell that runs over rows is a question", "[files][cpu]") {
    const std::string text = "a,k\n1.5,\"x\n2.5,y\"\n";
    check_refusal(text, {"line 2", "`quotes`"});
    CHECK(values_of(read_bytes(text, {.quotes = true})) == Grid{{1.5}});
    CHECK(values_of(read_bytes(text, {.quotes = false})) == Grid{{1.5}, {2.5}});
    CHECK(tags_of(read_bytes("a,k\n1.5,\"\nsome text\"\n2.5,y\n")) == Strings{"1:\nsome text", "2:y"});
}

TEST_CASE("counts, types, remarks and notes around a table are no rows", "[files][cpu]") {
    std::string geo;
    for (int i = 0; i < 3000; ++i) geo += "!Sample_taxid\t\"9606\"\t\"9606\"\t\"9606\"\n";
    const std::string text = GENERATE_REF(
        as<std::string>(), "12 3\n" + named_rows("w{}", " "), "12 3\n" + bare_rows(" "),
        "k\ta\tb\tc\nstring\tcontinuous\tcontinuous\tcontinuous\nmeta\t\t\t\n" + named_rows("s{}", "\t"),
        "cD#k,a,b,c\n" + named_rows("7"), "|k|a|b|c|\n|--|--:|--:|--:|\n" + named_rows("|s{}", "|"),
        "k\ta\tb\tc\nd\tc\tc\tc\nclass\t\t\t\n" + named_rows("{}", "\t"),
        geo + "\"ID_REF\"\t\"a\"\t\"b\"\t\"c\"\n" + named_rows("\"{}\"", "\t") + "!series_matrix_table_end\n",
        "```csv\na,b,c\n" + bare_rows() + "```\n",
        "k,a,b,c\n" + named_rows("s{}") + ",,,\nSource: a survey,,,\nIn mm\n",
        bare_rows(" ") + "\n12 rows were selected.");
    CAPTURE(text.substr(0, 300));
    CHECK(values_of(read_bytes(text)) == kThreeColumns);
}

TEST_CASE("a row with a fault does not pass for a title or a note", "[files][cpu]") {
    check_refusal("k,a,b,c\n" + named_rows("s{}") + "s13", {"ragged", "truncated"});
    check_refusal("k,a,b,c\n" + named_rows("s{}") + "Smith, John,1,2,3\n", {"ragged", "line 14"});
    check_refusal("k,a,b,c\n" + named_rows("s{}") + "s13,,,\n", {"line 14", "missing"});
    check_refusal("k,a,b,c\ns0,failed,failed,failed\n" + named_rows("s{}"), {"line 2", "'failed'"});
    check_refusal("a,b,c\n1.5,2.5\n" + bare_rows(), {"ragged", "line 2"});
    check_refusal("a,b,c\n" + bare_rows() + "#DIV/0!,#DIV/0!,#DIV/0!\n", {"line 14"});
    check_refusal("a,b,c\n" + bare_rows() + "Second batch\n" + bare_rows(), {"line 14"});
    check_refusal("x,y\n1,2\n3,4\n\na,b,c\n" + bare_rows(), {"two tables"});
    check_refusal("7 3\n" + bare_rows(" "), {"7 rows", "12"});
}

TEST_CASE("a row that starts like a comment or a caption is still a row", "[files][cpu]") {
    for (const char* row : {"*,2.1,3.3\n", "##,1.5,2.5\n", "#NV,#NV,#NV\n"})
        check_refusal(bare_rows() + row + bare_rows(), {"line 13"});
    check_refusal(bare_rows(" ") + "******** 1.5 2.5\n", {"line 13"});
    for (const char* row : {"#10,failed,failed,failed\n", "# 10,1.5,ND,2.5\n", "Alien: Covenant,3.5,ND,1\n",
                            "s40,failed\n", "Smith J: trial 2,20.1"})
        check_refusal(named_rows("s{}") + row, {"line 13"});
    check_refusal("k,a,b,c\nblank,ND,ND,ND\n" + named_rows("s{}"), {"line 2"});
    const Table table = read_bytes("k,a,b,c\nA: B,,,\n" + named_rows("s{}") + "C: D,,,\n" + named_rows("t{}") + "END\n",
                                   {.missing = Missing::mean});
    CHECK(table.samples().rows() == 26);
}

TEST_CASE("one odd cell does not make thousands of a file's decimals", "[files][cpu]") {
    CHECK(values_of(read_bytes("k,a\nP1,1.234\n\"1,2\",2.111\nP3,3.250\n")) == Grid{{1.234}, {2.111}, {3.25}});
    check_refusal("month;a\n10.2020;1,234\n11.2020;2,345\n", {"'1,234'", "`decimal`"}, {.carry = {"month"}});
    check_refusal("pay;sales\n45.200;120.500\n", {"'45.200'", "`decimal`"});
    CHECK(values_of(read_bytes("a;pay\n1,5;45.200\n")) == Grid{{1.5, 45200}});
}

TEST_CASE("names that are numbers may repeat, and a model knows its own", "[files][cpu]") {
    for (const std::string header : {"gene,0,24,24\n", ",1,2,1\n", "Sample,301.14,150.07,455.29\n"})
        check_refusal(header + named_rows("g{}"), {"`header`"});
    CHECK(values_of(read_bytes(",a,a,b\n,2018,2019,2020\n" + named_rows("g{}"))) == kThreeColumns);
    CHECK(values_of(read_bytes("k,25%,50%,75%\n" + named_rows("g{}"))) == kThreeColumns);
    CHECK(values_of(read_bytes("21.5,20.5,22.5\n" + bare_rows(),
                               {.expected = ExpectedColumns{3, {"21.5", "20.5", "22.5"}}})) == kThreeColumns);
    check_refusal("ID,a,b,c\n" + named_rows("{}"), {"takes 4", "`feature`"}, {.expected = ExpectedColumns{4}});
}

TEST_CASE("statistics at the foot are a question, and a category of the same name is none", "[files][cpu]") {
    const std::string text = named_rows("s{}") + "Mean,23,20,19\nSD,2,1,1\n";
    check_refusal(text, {"line 13", "'Mean'", "`totals`"});
    CHECK(values_of(read_bytes(text, {.totals = Totals::drop})) == kThreeColumns);
    CHECK(read_bytes(text, {.totals = Totals::keep}).samples().rows() == 14);
    CHECK(values_of(read_bytes(named_rows("Average"))) == kThreeColumns);
    CHECK(read_bytes("ALL,1.5,2,3\n" + named_rows("AML") + "ALL,2.5,3,4\n").samples().rows() == 14);
}

TEST_CASE("a total is left out if its label and its values agree, and is else a question", "[files][cpu]") {
    Vector sums(3);
    for (const Vector& row : kThreeColumns) std::ranges::transform(row, sums, sums.begin(), std::plus());
    const std::string total = fmt::format("{}\n", fmt::join(sums, ","));
    CHECK(values_of(read_bytes(named_rows("s{}") + "Average,23,20,19\nTotal," + total)) == kThreeColumns);
    const std::string on_top = "k,a,b,c\nTotal," + total + named_rows("s{}");
    check_refusal(on_top, {"line 2", "`totals`"});
    CHECK(values_of(read_bytes(on_top, {.totals = Totals::drop})) == kThreeColumns);
    for (const std::string& text : {"k,a,b,c\n" + named_rows("s{}") + "Total," + total + "Mean,1,2,3\nSource: us\n",
                                    "id,a,b,c\n" + named_rows("{}") + "TOTAL," + total}) {
        CAPTURE(text);
        CHECK(values_of(read_bytes(text)) == kThreeColumns);
        CHECK(warns(read_bytes(text, {.drop = {"1"}}).warnings, "left out as totals"));
    }
    for (const std::string& text :
         {bare_rows() + total, named_rows("s{}") + "s13," + total, named_rows("s{}") + "Total,1,2,3\n"}) {
        check_refusal(text, {"line 13", "`totals`"});
        CHECK(values_of(read_bytes(text, {.totals = Totals::drop})) == kThreeColumns);
        CHECK(read_bytes(text, {.totals = Totals::keep}).samples().rows() == 13);
        CHECK(read_bytes(text, {.expected = ExpectedColumns{3}}).samples().rows() == 13);
    }
}

}  // namespace test
