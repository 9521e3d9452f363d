// Writing files, each of which appears whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "lowdim/io.hpp"

namespace lowdim {

/// Where a symbolic link leads, even to a file that is not there yet. Any other path is itself.
LOWDIM_API std::filesystem::path link_target(std::filesystem::path path);

/// A symbolic link is written through. The file has no name until `commit`, so whatever ends the program before that
/// leaves nothing behind.
class LOWDIM_API OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(std::string_view bytes);

    /// Waits until the disk has all of it. Flush several files before committing any, and a full disk replaces none.
    void flush();

    /// Appends the other ranks' files to rank 0's, through a file system that they share. Their `commit` then does
    /// nothing.
    void join(Group& group);

    /// Flushes it, and puts it in place of any older file.
    void commit();

private:
    void name_draft();
    [[noreturn]] void refuse() const;

    std::filesystem::path path_;
    std::filesystem::path draft_;
    std::FILE* file_ = nullptr;
    std::optional<unsigned> mode_;  ///< of the file that it replaces
    bool has_draft_ = false;
    bool handed_over_ = false;
};

/// What CSV holds besides the values. It has a header if it has either of these. `.npy` has room for neither.
struct WriteOptions {
    std::vector<std::string> column_names{};  ///< none, or one for each column
    RowTags tags{};                           ///< of the table that the rows came from
    Group* group = nullptr;                   ///< each of whose ranks writes its own rows into the one file
};

/// Throws `InvalidArgument` unless the path ends in `.npy` or `.csv`, so that a caller can know before the work.
LOWDIM_API void check_matrix_path(const std::filesystem::path& path);

/// Writes a matrix as `.npy` or `.csv`, by the path's extension, a block of rows at a time.
class LOWDIM_API MatrixWriter {
public:
    MatrixWriter(const std::filesystem::path& path, Index rows, Index columns, Dtype dtype,
                 const WriteOptions& options = {});

    /// Appends rows that are in host memory, and of the writer's own precision and columns.
    void append(const Samples& block);

    /// The file, to commit once every row is appended.
    OutputFile& finish();

private:
    template <Real T>
    void append_rows(MatrixView<const T> block);

    OutputFile file_;
    bool is_csv_;
    Index rows_left_;
    Index columns_;
    Dtype dtype_;
    bool numbers_rows_;
    RowTags::Reader next_tag_;
    Group* group_;  ///< until its files are joined
};

/// Writes a whole matrix as a `MatrixWriter` would.
LOWDIM_API void write_matrix(const std::filesystem::path& path, const Samples& matrix,
                             const WriteOptions& options = {});

}  // namespace lowdim
