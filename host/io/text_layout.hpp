#pragma once

#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

inline constexpr std::string_view kNotUtf8 = "the text is not UTF-8; set `encoding`, for example to windows-1252";

/// How a text table is laid out.
struct TextLayout {
    char delimiter = ',';
    char decimal = '.';
    Index first_line = 1;   ///< of the data, after any title and header
    Index header_line = 0;  ///< if there is one
    Index columns = 0;
    bool may_start_with_header = false;  ///< none was found, and the options did not say that there is none
    std::vector<std::string> names{};
    std::vector<bool> is_text{};  ///< per column, by its first cells
    std::vector<std::string> warnings{};
};

/// Works out from the file's first lines whatever `options` leaves open. It takes only a byte-order mark off the file.
TextLayout find_layout(InputFile& file, const ReadOptions& options);

}  // namespace lowdim::io
