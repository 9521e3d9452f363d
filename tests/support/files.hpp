// Data files, made in place and read back.
#pragma once

#include <fmt/format.h>

#include "support/harness.hpp"

namespace test {

using Strings = std::vector<std::string>;

inline Table read_bytes(std::string_view bytes, const ReadOptions& options = {}) {
    const Scratch folder;
    return read_table({folder.write("data.file", bytes)}, options);
}

inline void check_refusal(std::string_view bytes, std::initializer_list<std::string_view> phrases,
                          const ReadOptions& options = {}) {
    CAPTURE(bytes.substr(0, 200));
    check_error<DataError>([&] { read_bytes(bytes, options); }, phrases);
}

/// A `.npy` file of version 1.0.
inline std::string npy(std::string_view descr, std::string_view shape, std::string_view values,
                       bool fortran_order = false) {
    const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", descr,
                                           fortran_order ? "True" : "False", shape);
    return fmt::format("\x93NUMPY{:c}{:c}{:c}{:c}{}{}", 1, 0, header.size(), 0, header, values);
}

inline std::string csv_of(const Grid& rows) {
    std::string text;
    for (const Vector& row : rows) text += fmt::format("{}\n", fmt::join(row, ","));
    return text;
}

/// Each row's number in the input and its carried cells, as "3:a|b".
inline Strings tags_of(const Table& table) {
    Strings tags;
    const RowTags::Reader next = table.tags.open();
    for (Index i = 0; i < table.samples().rows(); ++i) {
        const RowTag& tag = next();
        tags.push_back(fmt::format("{}:{}", tag.input_row, fmt::join(tag.cells, "|")));
    }
    return tags;
}

inline Index files_in(const Scratch& folder) {
    return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

}  // namespace test
