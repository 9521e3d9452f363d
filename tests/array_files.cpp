#include <fmt/format.h>

#include <cmath>

#include "support/network_checks.hpp"

namespace test {
namespace {

using namespace std::string_literals;

std::string npy(std::string_view descr, std::string_view shape, std::string_view values, bool fortran_order = false) {
    const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", descr,
                                           fortran_order ? "True" : "False", shape);
    return fmt::format("\x93NUMPY{:c}{:c}{:c}{:c}{}{}", 1, 0, header.size(), 0, header, values);
}

Table read_bytes(std::string_view bytes, const ReadOptions& options = {}) {
    const Scratch folder;
    return read_table({folder.write("array.npy", bytes)}, options);
}

}  // namespace

TEMPLATE_TEST_CASE("what is written reads back exactly", "[files]", float, double) {
    const Scratch folder;
    const auto path = folder.write(GENERATE("x.npy", "x.csv"), "an older file");
    Data<TestType> data(awkward(5003, 21), Place::host, 2);
    write_matrix(path, data.view());
    CHECK(values_of(read_table({path}, {.dtype = kDtypeOf<TestType>})) == data.stored());
    CHECK(Samples(read_table({path}).values).dtype() == (path.extension() == ".npy" ? kDtypeOf<TestType> : Dtype::f64));
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("IDX files are big-endian, and their images are flattened", "[files]") {
    const std::string images = "\0\0\x08\x03\0\0\0\x02\0\0\0\x01\0\0\0\x02\x01\x02\x03\xFF"s;
    CHECK(values_of(read_bytes(images)) == Grid{{1, 2}, {3, 255}});
    CHECK(values_of(read_bytes("\0\0\x0B\x01\0\0\0\x02\x01\x02\xFF\xFE"s)) == Grid{{258}, {-2}});
    CHECK(values_of(read_bytes("\0\0\x0D\x01\0\0\0\x01\x3F\xC0\0\0"s)) == Grid{{1.5}});
    check_error<DataError>([&] { read_bytes(images.substr(0, 10)); }, {"truncated", "IDX header"});
    check_error<DataError>([&] { read_bytes(images.substr(0, 19)); }, {"truncated", "2 × 2"});
    check_error<DataError>([&] { read_bytes("\0\0\x08\x03"s + std::string(12, '\xFF')); }, {"impossible shape"});
}

TEST_CASE("a write that fails leaves nothing behind", "[files]") {
    const Scratch folder;
    Data<float> data(Grid{{1, 2}});
    std::filesystem::create_directory(folder.path() / "taken.npy");
    check_error<IoError>([&] { write_matrix(folder.path() / "taken.npy", data.view()); },
                         {"cannot write", "taken.npy"});
    check_error<IoError>([&] { write_matrix(folder.path() / "no" / "x.npy", data.view()); }, {"cannot write"});
    check_error<InvalidArgument>([&] { write_matrix(folder.path() / "x.xlsx", data.view()); }, {".npy or .csv"});
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE(".npy arrays of any order, byte order and rank", "[files]") {
    const std::string counting = "\0\1\2\3\4\5\6\7\10\11\12\13"s;
    CHECK(values_of(read_bytes(npy("|u1", "3,", "\1\2\xFF"))) == Grid{{1}, {2}, {255}});
    CHECK(values_of(read_bytes(npy(">i2", "1L, 2L", "\1\0\xFF\xFE"s))) == Grid{{256, -2}});
    CHECK(values_of(read_bytes(npy(">f4", "1, 1", "\x3F\xC0\0\0"s))) == Grid{{1.5}});
    CHECK(values_of(read_bytes(npy("|i1", "2, 2, 3", counting))) == Grid{{0, 1, 2, 3, 4, 5}, {6, 7, 8, 9, 10, 11}});
    CHECK(values_of(read_bytes(npy("|i1", "2, 2, 3", counting, true))) ==
          Grid{{0, 4, 8, 2, 6, 10}, {1, 5, 9, 3, 7, 11}});
    CHECK(values_of(read_bytes(npy("|i1", "4, 3", counting), {.label = "2"})) == Grid{{0, 2}, {3, 5}, {6, 8}, {9, 11}});
    CHECK(warns(read_bytes(npy("<i4", "1, 1", "\1\0\0\1"s)).warnings, "lose digits"));
}

TEST_CASE("a bad .npy file is refused with its cause", "[files]") {
    const auto refuses = [](const std::string& bytes, std::string_view phrase) {
        check_error<DataError>([&] { read_bytes(bytes); }, {"array.npy", phrase});
    };
    const std::string whole = npy("<f4", "2, 1", "\0\0\0\0\0\0\xC0\x7F"s);
    refuses(whole, "row 2, column 1: NaN is not a finite number");
    for (std::size_t size = 6; size < whole.size(); ++size) refuses(whole.substr(0, size), "truncated");
    refuses(npy("<f8", "1000000000000, 1000", "", GENERATE(false, true)), "truncated");
    refuses(npy("<f8", "99999999999, 99999999999", ""), "impossible shape");
    refuses(npy("<f8", "-1, 2", ""), "impossible shape");
    refuses(npy("<f8", "0, 2", ""), "empty");
    refuses(npy("<c8", "1, 1", ""), "'<c8'");
}

}  // namespace test
