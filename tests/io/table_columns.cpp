// Which columns are features, which travel along, and what becomes of missing cells.
#include "support/files.hpp"

namespace test {

TEST_CASE("columns are left out by name, by number or as the last", "[files][cpu]") {
    const std::string text = "id,kind,x,y,class\n1,\"a, b\",2,3,7\n4,,5,6,8\n";
    const Table table = read_bytes(text, {.label = "last", .drop = {"Kind"}, .carry = {"1"}});
    CHECK(values_of(table) == Grid{{2, 3}, {5, 6}});
    CHECK(table.column_names == Strings{"x", "y"});
    CHECK(table.tags.names == Strings{"id", "class"});
    CHECK(table.tags.label == 1);
    CHECK(tags_of(table) == Strings{"1:1|7", "2:4|8"});
    check_error<InvalidArgument>([&] { read_bytes(text, {.label = "klass"}); }, {"'klass'", "'id', 'kind', 'x'"});
    check_error<InvalidArgument>([&] { read_bytes(text, {.drop = {"6"}}); }, {"`drop` is '6'", "1 to 5"});
    check_error<InvalidArgument>([&] { read_bytes("1\n2\n", {.label = "1"}); }, {"no column"});
}

TEST_CASE("text and dates are carried, with a note", "[files][cpu]") {
    const std::string date = GENERATE("2024-01-31", "31.01.2024", "1/31/2024", "12:30", "2024-01-31T12:30:00Z");
    const Table table = read_bytes(fmt::format("when,x,who\n{0},1.5,\"A\nB\"\n{0},2,NA\n", date));
    CHECK(values_of(table) == Grid{{1.5}, {2}});
    CHECK(table.notes == Strings{"left out as not numeric: columns 'when', 'who'"});
    CHECK(tags_of(table) == Strings{"1:" + date + "|A\nB", "2:" + date + "|NA"});
}

TEST_CASE("a stray word never costs a column of numbers", "[files][cpu]") {
    constexpr Index kRows = 20'000;  // far more than the layout is worked out from
    const auto with_words = [](Index first, Index last) {
        std::string text = "a,b\n";
        for (Index row = 1; row <= kRows; ++row) text += first <= row && row <= last ? "0.25,tbd\n" : "0.25,0.5\n";
        return text;
    };
    check_refusal(with_words(1, 1), {"line 2", "'tbd'"});
    check_refusal(with_words(kRows, kRows), {"line 20001", "'tbd'"});
    check_refusal(with_words(1, 9000), {"column 'b' holds numbers", "line 2 has 'tbd'"});
    check_refusal("a,b\n1,$5\n2,$6\n", {"line 2", "'$5'", "plain numbers"});
}

TEST_CASE("missing cells are refused, dropped or filled, and counted", "[files][cpu]") {
    const std::string mark = GENERATE("", "NA", "NaN", "?", "#N/A", "null");
    const std::string text = fmt::format("a,b,c\n{0},1,x\n2,3,y\n4,{0},z\n{0},8,w\n6,0,v\n", mark);
    check_refusal(text, {"row 1, column 1 (line 2, 'a')", "`missing`"});

    const Table dropped = read_bytes(text, {.missing = Missing::drop});
    CHECK(values_of(dropped) == Grid{{2, 3}, {6, 0}});
    CHECK(tags_of(dropped) == Strings{"2:y", "5:v"});
    CHECK(dropped.warnings == Strings{"dropped 3 rows of 5, with 3 missing cells (most in column 'a')"});

    const Table filled = read_bytes(text, {.missing = Missing::mean});
    CHECK(values_of(filled) == Grid{{4, 1}, {2, 3}, {4, 3}, {4, 8}, {6, 0}});
    CHECK(filled.fill_values == Vector{4, 3});
    CHECK(filled.missing_cells == 3);
    CHECK(warns(filled.warnings, "filled 3 missing cells"));
}

TEST_CASE("a table with no whole row says which column is to blame", "[files][cpu]") {
    check_refusal("a,b\n1,NA\nNA,2\n3,NA\n", {"every row has a missing value", "'b'"}, {.missing = Missing::drop});
}

TEST_CASE("a model's columns are found by name, and filled with its values", "[files][cpu]") {
    const ReadOptions options{.expected = ExpectedColumns{2, {"a", "b"}, {10, 20}}};
    const Table table = read_bytes("b,extra,a\n2,7,1\nNA,8,3\n", options);
    CHECK(values_of(table) == Grid{{1, 2}, {3, 20}});
    CHECK(tags_of(table) == Strings{"1:7", "2:8"});
    CHECK(table.notes == Strings{"left out as not in the model: column 'extra'"});
    CHECK(values_of(read_bytes("1,2\n3,4\n", options)) == Grid{{1, 2}, {3, 4}});
    check_refusal("a,c\n1,2\n", {"needs the column 'b'"}, options);
    check_refusal("1,2,3\n", {"3 columns", "takes 2"}, options);

    const ReadOptions lenient{.expected = ExpectedColumns{.count = 2, .names = {"a", "b"}, .names_required = false}};
    CHECK(warns(read_bytes("p,q\n1,2\n", lenient).notes, "taken by position"));
    check_refusal("row,b\n1,2\n", {"needs the column 'a'"}, lenient);
}

}  // namespace test
