#include <zlib.h>
#include <random>

#include "support/files.hpp"

namespace test {

TEST_CASE("a table reads the same however it was saved", "[files][cpu]") {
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
    CHECK(values_of(read_bytes(text)) == Grid{{1.5, -2, 3000}, {4, 0.25, 6}});
}

TEST_CASE("numbers in text or titles do not hide the table", "[files][cpu]") {
    const std::string text = GENERATE(
        "k,a,b\n01 Jan 2024 00:00,5,9\n02 Jan 2024 00:00,7,4\n",
        "k\ta\tb\nPatient 10000 base\t5\t9\nPatient 10001 base\t7\t4\n",
        "k,a,b\n\"January 01, 2024\",5,9\n\"January 02, 2024\",7,4\n", "Penguins, Palmer, 2007\na,b\n5,9\n7,4\n",
        "Pinguine 2007\nk a b\nx 5,0 9,0\ny 7,0 4,0\n", "Penguins,Palmer\n\na,b\n5,9\n7,4\n",
        ",,Bill\nk,a,b\nx,5,9\ny,7,4\n", "# a b\n5 9\n7 4\n", "\"a\" \"b\"\n\"Mazda RX4\" 5 9\n\"Datsun 710\" 7 4\n");
    CAPTURE(text);
    const Table table = read_bytes(text);
    CHECK(values_of(table) == Grid{{5, 9}, {7, 4}});
    CHECK(table.column_names == Strings{"a", "b"});
}

TEST_CASE("one column is one column", "[files][cpu]") {
    const std::string text = GENERATE("1.5\n2\n", "height\n1.5\n2\n", "height\n1,5\n2\n");
    CAPTURE(text);
    CHECK(values_of(read_bytes(text)) == Grid{{1.5}, {2}});
    CHECK(values_of(read_bytes("1,5\n2,0\n")) == Grid{{1, 5}, {2, 0}});
    CHECK(values_of(read_bytes("1,5\n2,0\n", {.decimal = ','})) == Grid{{1.5}, {2}});
    check_refusal("height\n1,5\n2,0\n", {"two ways", "`delimiter`"});
    CHECK(values_of(read_bytes("height\n1,5\n2,0\n", {.delimiter = ';'})) == Grid{{1.5}, {2}});
    CHECK(values_of(read_bytes("x,y\n1,5\n2,0\n")) == Grid{{1, 5}, {2, 0}});
}

TEST_CASE("options settle what a file leaves open", "[files][cpu]") {
    check_refusal("1,234;5\n2,500;6\n", {"line 1", "'1,234'", "`decimal`"});
    CHECK(values_of(read_bytes("1,234;5\n2,500;6\n", {.decimal = ','})) == Grid{{1.234, 5}, {2.5, 6}});
    check_refusal("953;1\n1.082;2\n", {"line 2", "'1.082'", "`decimal`"});
    check_refusal("land,1990,2000,2015\nx,1,5,2\n", {"'land', '1990'", "`header`"});
    check_refusal("400,402,407,411,420,422,431,450,451,470\n1,0,1,0,1,0,1,0,1,0\n", {"'400'", "`header`"});
    check_refusal("id,2019\n1,2\n", {"'id'", "`header`"});
    CHECK(values_of(read_bytes("x,2019\n1,2\n", {.header = true})) == Grid{{1, 2}});
    CHECK(values_of(read_bytes("0,1\n0.5,2\n", {.header = false})) == Grid{{0, 1}, {0.5, 2}});
    CHECK(warns(read_bytes("0,1\n0.5,2\n").notes, "read as the header"));
    CHECK(warns(read_bytes("Title\n0.5,2\n").notes, "skipped 1 line"));
    CHECK(values_of(read_bytes("1:2\n3:4\n", {.delimiter = ':'})) == Grid{{1, 2}, {3, 4}});
}

TEST_CASE("other encodings are read once they are named", "[files][cpu]") {
    using namespace std::string_literals;
    const std::string latin =
        "gr\xF6\xDF"
        "e,ort\n1,K\xF6ln\n2,Bonn\n";
    const Table table = read_bytes(latin, {.encoding = "windows-1252"});
    CHECK(table.column_names == Strings{"größe"});
    CHECK(tags_of(table) == Strings{"1:Köln", "2:Bonn"});
    check_refusal(latin, {"UTF-8", "`encoding`"});

    const std::string utf16 =
        "\xFF\xFEx\0\n\0"
        "7\0\n\0"s;
    CHECK(values_of(read_bytes(utf16, {.encoding = "UTF-16"})) == Grid{{7}});
    check_refusal(utf16, {"UTF-16", "`encoding`"});
    check_refusal(utf16 + "8", {"not in the `encoding`"}, {.encoding = "UTF-16"});
    CHECK(tags_of(read_bytes("x,k\n1,a", {.encoding = "cp1258"})) == Strings{"1:a"});  // which waits for an accent
    check_error<InvalidArgument>([] { read_bytes("1\n", {.encoding = "runes"}); }, {"runes"});
}

TEST_CASE("no row is lost without a word", "[files][cpu]") {
    CHECK(warns(read_bytes("1,2\n,\n3,4\n").notes, "all empty, the first on line 2"));
    CHECK(warns(read_bytes("x\n1\n\"\"\n3\n").notes, "the first on line 3"));
    CHECK(read_bytes("1,2\n\n3,4\n").warnings.empty());
    CHECK(tags_of(read_bytes("a,b\n,\n1,2\n3,4\n,\n5,6\n,\n")) == Strings{"2:", "3:", "5:"});
    CHECK(tags_of(read_bytes("1,2\n3,4\n,\n5,6\n")) == Strings{"1:", "2:", "4:"});
    check_refusal("NA,NA\n1,2\n", {"row 1, column 1", "missing"});
    check_refusal("a,b\n?,?\n1,2\n", {"row 1, column 1", "missing"});
    CHECK(warns(read_bytes("1e-50,1\n", {.dtype = Dtype::f32}).warnings, "too small for float32"));
    CHECK(read_bytes("# made, by hand\nx,y\n1,2\n").column_names == std::vector<std::string>{"x", "y"});
}

TEST_CASE("a bad table is refused with its place and cause", "[files][cpu]") {
    check_refusal("", {"data.file", "empty"});
    check_refusal("a,b\n", {"empty"});
    check_refusal("1,2,3\n4,5\n6,7,8\n", {"ragged", "row 2", "2 cells", "3 columns"});
    check_refusal("1,2\n3,4\n5,6,7\n", {"ragged", "row 3"});
    check_refusal("a,b\n7,2,3\n4,5,6\n", {"ragged", "header"});
    check_refusal("a,b\r\n1,2\r\n\r\n3,oops\r\n", {"row 2, column 2 (line 4, 'b')", "'oops' is not a number"});
    check_refusal("a,b\n0,w\n1,\"x\nand y\n", {"line 3", "never closed"});
    check_refusal("a;b\n1.5;1,5\n3.5;4\n", {"'1,5'", "`decimal`"});
    check_refusal("1,2,3\n4,5", {"ragged", "truncated"});
    check_refusal("1,oops\n3,4\n", {"row 1, column 2", "'oops'"}, {.header = false});
    check_refusal("1,2\ninf,4\n", {"row 2, column 1", "inf is not a finite number"});
    check_refusal("1,2,\n3,4,5\n", {"row 1, column 3", "empty"});
    check_refusal("1,2\n3,1e999\n", {"row 2, column 2", "'1e999' is beyond the range"});
    check_error<DataError>([] { read_bytes("1,1e39\n", {.dtype = Dtype::f32}); },
                           {"column 2", "too large for float32"});
    check_error<IoError>([] { read_table({"/no/such/file.csv"}); }, {"cannot open /no/such/file.csv"});
}

TEST_CASE("a long gzipped table is read whole, and a cut one refused", "[files][cpu]") {
    const Grid x = awkward(9000, 15);
    const std::string text = csv_of(x);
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

TEST_CASE("a gzip file of many members, as bgzip writes, is read whole, and a damaged one refused", "[files][cpu]") {
    const Grid x = awkward(9000, 15);
    const std::string text = csv_of(x);
    const Scratch folder;
    for (std::size_t first = 0; first < text.size(); first += 9973) {
        gzFile file = gzopen((folder.path() / "x.gz").c_str(), "ab1");
        gzfwrite(&text[first], 1, std::min<std::size_t>(9973, text.size() - first), file);
        gzclose(file);
    }
    std::string bytes = folder.read("x.gz");
    CHECK(values_of(read_table({folder.write("padded.gz", bytes + std::string(512, '\0'))})) == x);
    CHECK(read_table({folder.write("gap.gz", bytes + std::string(1 << 20, '\0') + bytes)}).samples().rows() == 18'000);
    for (const std::string& rest : {bytes.substr(0, 1), bytes.substr(1)})
        check_error<DataError>([&] { read_table({folder.write("more.gz", bytes + rest)}); }, {"more.gz", "damaged"});
    bytes[bytes.size() - 6] ^= 1;  // in the last checksum
    check_error<DataError>([&] { read_table({folder.write("bad.gz", bytes)}); }, {"bad.gz", "damaged"});
}

TEST_CASE("short numbers of every form are rounded as the C library rounds them", "[files][cpu]") {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
    std::string text = "a,b\n";
    Grid expected;
    for (int row = 0; row < 20'000; ++row) {
        std::string number(1 + random() % 10, '0');
        for (char& digit : number) digit = static_cast<char>('0' + random() % 10);
        if (random() % 4 > 0) number.insert(random() % (number.size() + 1), ".");
        if (random() % 2 > 0) number.insert(0, "-");
        if (random() % 16 == 0) number += "e-2";
        text += fmt::format("{0},{0}\n", number);
        expected.emplace_back(2, std::stod(number));
    }
    CHECK(values_of(read_bytes(text)) == expected);
}

TEST_CASE("a long table keeps its order on any number of threads, and its quoted line breaks", "[files][cpu]") {
    Grid x;
    Strings tags;
    std::string text = "k,a,b\r\n";
    for (int i = 0; i < 100'000; ++i) {
        const std::string cell = i % 7 == 0 ? "x\nlike a row,1,2\ny" : "plain";
        text += fmt::format("\"{}\",{},{}\r\n", cell, x.emplace_back(Vector{i / 7.0, -i * 1e-9})[0], -i * 1e-9);
        tags.push_back(fmt::format("{}:{}", i + 1, cell));
    }
    const ReadOptions options{.threads = GENERATE(1, 3)};
    const Table table = read_bytes(text, options);
    CHECK((values_of(table) == x && tags_of(table) == tags));
    check_refusal(text + "z,1,oops\r\n", {"row 100001", "line 128574"}, options);
}

TEST_CASE("files are stacked if their columns agree", "[files][cpu]") {
    const Scratch folder;
    const auto first = folder.write("first.csv", "x,y\n1,2\n");
    write_matrix(folder.path() / "second.npy", Data<float>(Grid{{3, 4}}).view());
    CHECK(values_of(read_table({folder.path() / "second.npy", first})) == Grid{{3, 4}, {1, 2}});
    check_error<DataError>(
        [&] {
            read_table({first, folder.write("wide.csv", "1,2,3\n")});
        },
        {"wide.csv", "3 columns", "has 2"});
    CHECK(values_of(read_table({first, folder.write("swapped.csv", "y,x\n4,3\n")})) == Grid{{1, 2}, {3, 4}});
    const auto renamed = folder.write("renamed.csv", "x,z\n1,2\n");
    check_error<DataError>([&] { read_table({first, renamed}); }, {"renamed.csv", "no column 'y'"});
}

}  // namespace test
