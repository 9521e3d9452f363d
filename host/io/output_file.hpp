#pragma once

#include <filesystem>
#include <string_view>

namespace lowdim::io {

/// A file that appears whole or not at all. It is written beside its path, and takes that name in `commit`.
class OutputFile {
public:
    explicit OutputFile(std::filesystem::path path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::filesystem::path draft_;
    std::FILE* file_;
};

}  // namespace lowdim::io
