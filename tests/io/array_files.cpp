#include <cmath>

#include "support/files.hpp"

namespace test {

using namespace std::string_literals;

TEST_CASE("IDX files are big-endian, and their images are flattened", "[files][cpu]") {
    const std::string images = "\0\0\x08\x03\0\0\0\x02\0\0\0\x01\0\0\0\x02\x01\x02\x03\xFF"s;
    CHECK(values_of(read_bytes(images)) == Grid{{1, 2}, {3, 255}});
    CHECK(values_of(read_bytes("\0\0\x0B\x01\0\0\0\x02\x01\x02\xFF\xFE"s)) == Grid{{258}, {-2}});
    CHECK(values_of(read_bytes("\0\0\x0D\x01\0\0\0\x01\x3F\xC0\0\0"s)) == Grid{{1.5}});
    check_error<DataError>([&] { read_bytes(images.substr(0, 10)); }, {"truncated", "IDX header"});
    check_error<DataError>([&] { read_bytes(images.substr(0, 19)); }, {"truncated", "2 × 2"});
    check_error<DataError>([&] { read_bytes("\0\0\x08\x03"s + std::string(12, '\xFF')); }, {"impossible shape"});
}

TEST_CASE(".npy arrays of any order, byte order and rank", "[files][cpu]") {
    const std::string counting = "\0\1\2\3\4\5\6\7\10\11\12\13"s;
    CHECK(values_of(read_bytes(npy("|u1", "3,", "\1\2\xFF"))) == Grid{{1}, {2}, {255}});
    CHECK(values_of(read_bytes(npy(">i2", "1L, 2L", "\1\0\xFF\xFE"s))) == Grid{{256, -2}});
    CHECK(values_of(read_bytes(npy(">f4", "1, 1", "\x3F\xC0\0\0"s))) == Grid{{1.5}});
    CHECK(values_of(read_bytes(npy("|i1", "2, 2, 3", counting))) == Grid{{0, 1, 2, 3, 4, 5}, {6, 7, 8, 9, 10, 11}});
    CHECK(values_of(read_bytes(npy("|i1", "2, 2, 3", counting, true))) ==
          Grid{{0, 4, 8, 2, 6, 10}, {1, 5, 9, 3, 7, 11}});
    CHECK(values_of(read_bytes(npy("|i1", "4, 3", counting), {.label = "2"})) == Grid{{0, 2}, {3, 5}, {6, 8}, {9, 11}});
}

TEST_CASE("bytes and float16 are held as they are stored", "[files][cpu]") {
    const std::string bytes = npy("|u1", "2, 3", "\1\2\3\4\5\xFF");
    for (const ReadOptions& options : {ReadOptions{.drop = {"2"}}, ReadOptions{.carry = {"2"}, .dtype = Dtype::f64}}) {
        const Table table = read_bytes(bytes, options);
        CHECK(table.samples().element() == Element::u8);
        CHECK(table.samples().dtype() == options.dtype.value_or(Dtype::f32));
        CHECK(values_of(table) == Grid{{1, 3}, {4, 255}});
    }

    const std::string halves = npy("<f2", "4, 1", "\0\x3C\0\x7E\0\x3C\0\x40"s);  // 1, NaN, 1 and 2
    CHECK(read_bytes(halves, {.missing = Missing::drop}).samples().element() == Element::f16);
    CHECK(values_of(read_bytes(halves, {.missing = Missing::drop})) == Grid{{1}, {1}, {2}});
    CHECK(values_of(read_bytes(halves, {.missing = Missing::drop, .memory = 2})) == Grid{{1}, {1}, {2}});
    CHECK(values_of(read_bytes(halves, {.missing = Missing::mean})) == Grid{{1}, {4.0F / 3}, {1}, {2}});

    const Scratch folder;
    const Table mixed = read_table({folder.write("a", bytes), folder.write("b", npy("|i1", "1, 3", "\1\2\xFF"))});
    CHECK(values_of(mixed) == Grid{{1, 2, 3}, {4, 5, 255}, {1, 2, -1}});
}

TEST_CASE("no integer loses a digit", "[files][cpu]") {
    CHECK(values_of(read_bytes(npy("<i4", "1, 1", "\1\0\0\1"s))) == Grid{{0x1000001}});
    CHECK(read_bytes(npy("<i2", "1, 1", "\1\0"s)).samples().dtype() == Dtype::f32);
    const std::array<std::int64_t, 2> values{(std::int64_t{1} << 60) + 1, 1'700'000'001};
    const std::string bytes = npy("<i8", "1, 2", {reinterpret_cast<const char*>(values.data()), sizeof(values)});
    check_refusal(bytes, {"row 1, column 1", "2^53", "`dtype`"});
    const Table table = read_bytes(bytes, {.carry = {"1"}});
    CHECK(values_of(table) == Grid{{1'700'000'001}});
    CHECK(tags_of(table) == Strings{"1:1152921504606846977"});
}

TEST_CASE("a second array in a file is not dropped", "[files][cpu]") {
    check_refusal(npy("|u1", "1, 1", "\1") + npy("|u1", "1, 1", "\2"), {"more bytes follow"});
}

TEST_CASE(".npy files of every version and real type", "[files][cpu]") {
    const std::string first = npy("<u2", "1, 2", "\1\0\0\1"s);
    for (const char version : {'\2', '\3'}) {  // whose header has a length of four bytes
        CHECK(values_of(read_bytes(std::string(first).replace(6, 1, 1, version).insert(10, 2, '\0'))) ==
              Grid{{1, 256}});
    }
    CHECK(values_of(read_bytes(npy("|b1", "1, 2", "\1\0"s))) == Grid{{1, 0}});
    CHECK(values_of(read_bytes(npy(">u8", "1,", "\x80\0\0\0\0\0\0\0"s), {.dtype = Dtype::f64})) == Grid{{0x1p63}});
    CHECK(values_of(read_bytes(npy(">f2", "1, 3", "\x3E\0\xFB\xFF\0\1"s))) == Grid{{1.5, -65504, 0x1p-24}});
    const long double extended = -2.25L;
    const std::string_view bytes(reinterpret_cast<const char*>(&extended), sizeof(extended));
    CHECK(values_of(read_bytes(npy("<f16", "1,", bytes))) == Grid{{-2.25}});
    CHECK(read_bytes(npy("|u1", "1, 2, 3", "abcdef")).row_shape == std::vector<Index>{2, 3});
}

TEST_CASE("a bad .npy file is refused with its cause", "[files][cpu]") {
    const auto refuses = [](const std::string& bytes, std::string_view phrase) {
        check_refusal(bytes, {"data.file", phrase});
    };
    const std::string whole = npy("<f4", "2, 1", "\0\0\0\0\0\0\xC0\x7F"s);
    refuses(whole, "row 2, column 1: the value is missing");
    for (std::size_t size = 6; size < whole.size(); ++size) refuses(whole.substr(0, size), "truncated");
    refuses(npy("<f8", "1000000000000, 1000", "", GENERATE(false, true)), "truncated");
    refuses(npy("<f8", "99999999999, 99999999999", ""), "impossible shape");
    refuses(npy("<f8", "-1, 2", ""), "impossible shape");
    refuses(npy("<f8", "0, 2", ""), "empty");
    refuses(npy("<c8", "1, 1", ""), "'<c8'");
}

}  // namespace test
