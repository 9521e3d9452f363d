// Writing files, each of which appears whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "lowdim/io.hpp"
#include "lowdim/model.hpp"

namespace lowdim {

namespace io {
class ParquetWriter;
}

/// Where a symbolic link leads, even to a file that is not there yet. Any other path is itself.
LOWDIM_API std::filesystem::path link_target(std::filesystem::path path);

/// A symbolic link is written through. The file has no name until `commit`, so whatever ends the program before that
/// leaves nothing behind. The path "-" is standard output, which gets each byte as it comes.
class LOWDIM_API OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(std::string_view bytes);

    /// Replaces bytes that were written.
    void overwrite(Index offset, std::string_view bytes);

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

/// What a file holds besides the values. In Parquet, columns named v[0], v[1] and so on become one list, v. CSV has a
/// header if it has names or tags. `.npy` and `.mtx` have room for none.
struct WriteOptions {
    std::vector<std::string> column_names{};  ///< none, or one for each column
    RowTags tags{};                           ///< of the table that the rows came from
    Group* group = nullptr;                   ///< each of whose ranks writes its own rows into the one file

    /// `.h5ad` then holds the values as this model's scores, with its loadings and its columns' names, after its steps.
    std::optional<Model> scores_of{};
    std::vector<std::string> model_columns{};

    /// Rounds the values to half precision, for `.npy` and `.parquet`. It is an error if one overflows, or all
    /// underflow.
    bool float16 = false;
};

/// Throws `InvalidArgument` unless the path ends in `.npy`, `.csv`, `.tsv`, `.parquet`, `.h5ad` or `.mtx`, or is "-"
/// for CSV on standard output, and suits the options, so that a caller can know before the work.
LOWDIM_API void check_matrix_path(const std::filesystem::path& path, const WriteOptions& options = {});

/// Writes a matrix in the format of the path's extension, a block of rows at a time.
class LOWDIM_API MatrixWriter {
public:
    MatrixWriter(const std::filesystem::path& path, Index rows, Index columns, Dtype dtype,
                 const WriteOptions& options = {});

    /// Starts with all the rows. Sparse ones stay sparse in `.mtx`, and in `.h5ad` unless several ranks write it.
    MatrixWriter(const std::filesystem::path& path, const Samples& matrix, const WriteOptions& options = {});

    /// Appends rows that are in host memory, and of the writer's own precision and columns.
    void append(const Samples& block);

    /// The file, to commit once every row is appended.
    OutputFile& finish();

private:
    MatrixWriter(const std::filesystem::path& path, Index rows, Index columns, Dtype dtype, const WriteOptions& options,
                 const Samples* whole);

    template <Real T>
    void append_rows(MatrixView<const T> block);

    void append_entries(const Samples& block);
    void append_row_group(const Samples& block);
    char delimiter() const { return format_ == Format::tsv ? '\t' : ','; }

    OutputFile file_;
    enum class Format { npy, csv, tsv, parquet, h5ad, mtx } format_;
    Index rows_left_;
    Index columns_;
    Dtype dtype_;
    bool float16_;
    double largest_ = 0;  ///< of the magnitudes so far, for float16
    bool numbers_rows_;
    RowTags::Reader next_tag_;
    Index next_row_ = 0;  ///< among all the ranks'
    Index entries_ = 0;   ///< of `.mtx`, whose header is yet to count them
    std::string ending_;  ///< of `.h5ad`
    std::shared_ptr<io::ParquetWriter> parquet_;
    bool is_finished_ = false;
    Group* group_;  ///< null for one rank
};

/// Writes a whole matrix as a `MatrixWriter` would.
LOWDIM_API void write_matrix(const std::filesystem::path& path, const Samples& matrix,
                             const WriteOptions& options = {});

}  // namespace lowdim
