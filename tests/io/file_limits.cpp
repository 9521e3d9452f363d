// Files that lowdim does not read: other formats, and those past its limits.
#include "support/files.hpp"

namespace test {

using namespace std::string_literals;

TEST_CASE("another format is named, with the way to convert it", "[files][cpu]") {
    check_refusal("PK\3\4....xl/workbook.xml", {"xlsx", "damaged"});
    check_refusal("\x1F\x9D\x90", {".Z", "gzip -d"});
    check_refusal("\x89HDF\r\n", {"HDF5"});
    CHECK(read_bytes("PAR1,PAR2\n1,2\n").column_names == Strings{"PAR1", "PAR2"});
    CHECK(read_bytes("BZh,MATLAB \n1,2\n").samples().rows() == 1);
}

TEST_CASE("a file past a limit is refused", "[limits][cpu][unsanitized]") {
    check_refusal(npy("|u1", "1, 16777217", ""), {"limit of 16777216"});
    check_refusal("\x93NUMPY\2\0\xFF\xFF\xFF\x7F"s, {"header", "limit"});
    check_refusal("1,2\n" + std::string(std::size_t{1} << 21, ',') + "3\n", {"line 2", "limit of 2097152 columns"});
    check_refusal("a,b\n1,x\n2,\"" + std::string(std::size_t{66} << 20, 'y'), {"line 3", "limit of 64 MB"});
    for (const char* start : {"", "a,b\n", "a,b\n1,2\n"})
        check_refusal(start + std::string(3 << 20, '\n'), {"limit is 1048576"});
    check_refusal(csv_of(awkward(3000, 4)) + std::string(3 << 20, '\n'), {"limit is 1048576"});
}

TEST_CASE("a model's header past a limit is refused", "[limits][cpu][unsanitized]") {
    const auto check_header = [](const std::string& header, std::string_view phrase) {
        const std::uint64_t length = header.size();
        const std::string bytes = std::string(reinterpret_cast<const char*>(&length), sizeof(length)) + header;
        check_error<DataError>([&] { SavedModel::from_bytes(bytes); }, {phrase});
    };
    const std::string nested = std::string(1'000'000, '[') + std::string(1'000'000, ']');
    check_header(R"({"x":)" + nested + "}", "deeper than the limit of 8");
    check_header(R"({"__metadata__":{"format":"lowdim","format_version":")" + nested + R"("}})",
                 "deeper than the limit");
    check_header(fmt::format(R"({{"x":[{}]}})", fmt::join(std::vector(200'000, 0), ",")), "limit of 100000 items");
}

}  // namespace test
