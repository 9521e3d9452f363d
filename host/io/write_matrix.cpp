#include <fmt/format.h>

#include <bit>

#include "io/output_file.hpp"
#include "io/reader.hpp"

namespace lowdim {
namespace {

template <Real T>
void write_npy(io::OutputFile& file, MatrixView<const T> matrix) {
    // Version 1.0, padded so that the values start at a multiple of 64 bytes.
    constexpr int kDictionaryBytes = 128 - 10;
    const std::string dictionary =
        fmt::format("{{'descr': '{}f{}', 'fortran_order': False, 'shape': ({}, {}), }}",
                    std::endian::native == std::endian::little ? '<' : '>', sizeof(T), matrix.rows, matrix.columns);
    file.write(fmt::format("{}{:c}{:c}{:c}{:c}{:<{}}\n", io::kNpyMagic, 1, 0, kDictionaryBytes, 0, dictionary,
                           kDictionaryBytes - 1));
    for (Index row = 0; row < matrix.rows; ++row) {
        file.write({reinterpret_cast<const char*>(matrix.row(row).data()), matrix.row(row).size_bytes()});
    }
}

/// Each value in the fewest digits that read back as itself.
template <Real T>
void write_csv(io::OutputFile& file, MatrixView<const T> matrix) {
    for (Index row = 0; row < matrix.rows; ++row) file.write(fmt::format("{}\n", fmt::join(matrix.row(row), ",")));
}

template <Real T>
void write(const std::filesystem::path& path, MatrixView<const T> matrix) {
    check_matrix_path(path);
    if (matrix.memory != Memory::host) throw InvalidArgument("the matrix is in device memory: download it first");
    io::OutputFile file(path);
    (path.extension() == ".npy" ? write_npy<T> : write_csv<T>)(file, matrix);
    file.commit();
}

}  // namespace

void check_matrix_path(const std::filesystem::path& path) {
    if (path.extension() != ".npy" && path.extension() != ".csv") {
        throw InvalidArgument(fmt::format("the output is '{}', but must end in .npy or .csv", path.string()));
    }
}

void write_matrix(const std::filesystem::path& path, MatrixView<const float> matrix) { write(path, matrix); }
void write_matrix(const std::filesystem::path& path, MatrixView<const double> matrix) { write(path, matrix); }

}  // namespace lowdim
