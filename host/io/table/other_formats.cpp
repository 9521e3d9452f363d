// The formats that lowdim knows by sight, and does not read.
#include <array>

#include "io/table/reader.hpp"

namespace lowdim::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
    std::string_view start;
    std::string_view advice;
    std::string_view later{};  ///< what must also come among the first bytes
};

constexpr std::array<Signature, 10> kSignatures{{
    {"PK\x03\x04", "a workbook in a pipe, a compressed one, or an .xlsb; give an .xlsx file itself", "xl/"},
    {"PK\x03\x04", "an OpenDocument file (ods); save the sheet as CSV", "opendocument"},
    {"PK\x03\x04", "a zip archive; unzip it, or if it is a workbook (xlsx), give the file itself"},
    {"\xD0\xCF\x11\xE0", "an old Excel workbook (xls), or one with a password; save it as a plain .xlsx"},
    {"ARROW1\0"sv, "Arrow or Feather; convert it with pandas.read_feather(FILE).to_parquet(NEW)"},
    {"MATLAB ", "a MATLAB file; write the matrix with writematrix", "MAT-file"},
    {"SQLite format 3", "an SQLite database; export the table with 'sqlite3 -csv -header'"},
    {"\x1F\x9D", "compressed as .Z; unpack it with 'gzip -d' or 'uncompress'"},
    {"", "a tar archive; unpack it with 'tar -xf'", "\0ustar"sv},
    {"", "a lowdim model or other safetensors file, and no data", "\0{\"__metadata__"sv},
}};

}  // namespace

void refuse_other_formats(InputFile& file) {
    const std::string_view bytes = file.peek(4096);
    for (const auto& [start, advice, later] : kSignatures) {
        if (bytes.starts_with(start) && bytes.find(later) != std::string_view::npos)
            throw file.error("the file is {}", advice);
    }
}

}  // namespace lowdim::io
