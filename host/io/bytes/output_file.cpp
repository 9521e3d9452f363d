#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "core/wording.hpp"
#include "io/bytes/descriptor.hpp"
#include "lowdim/output.hpp"

namespace lowdim {

std::filesystem::path link_target(std::filesystem::path path) {
    constexpr int kMostLinks = 40;  // as in Linux
    std::error_code is_no_link;
    for (int links = 0; links < kMostLinks; ++links) {
        const std::filesystem::path next = std::filesystem::read_symlink(path, is_no_link);
        if (is_no_link) return path;
        path = path.parent_path() / next;
    }
    fail<IoError>("cannot write {}: {}", path.string(), std::strerror(ELOOP));
}

OutputFile::OutputFile(std::filesystem::path path)
    : path_(path == "-" ? std::move(path) : link_target(std::move(path))),
      draft_(path_.parent_path() / fmt::format(".lowdim-{:08x}.part", std::random_device()())) {
    if (path_ == "-") {
        file_ = fdopen(dup(STDOUT_FILENO), "wb");
        if (file_ == nullptr) refuse();
        return;
    }
    struct stat older {};
    const bool replaces = stat(path_.c_str(), &older) == 0;
    if (replaces && !S_ISREG(older.st_mode)) fail<IoError>("cannot write {}: it is not a regular file", path_.string());

    // Some file systems, NFS among them, have no files without names.
    const int nameless = open((path_.parent_path() / ".").c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    has_draft_ = nameless < 0;
    file_ = has_draft_ ? std::fopen(draft_.c_str(), "w+bxe") : fdopen(nameless, "wb");
    if (file_ == nullptr) refuse();
    if (!replaces) return;
    mode_ = older.st_mode & ACCESSPERMS;
    fchmod(fileno(file_), *mode_ | S_IWUSR);  // so that other ranks can add their pieces
}

OutputFile::~OutputFile() {
    std::fclose(file_);
    if (has_draft_) std::remove(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_) < bytes.size()) refuse();
}

void OutputFile::overwrite(Index offset, std::string_view bytes) {
    if (fseeko(file_, offset, SEEK_SET) != 0) refuse();
    write(bytes);
    if (fseeko(file_, 0, SEEK_END) != 0) refuse();
}

void OutputFile::flush() {
    if (std::fflush(file_) != 0 || (path_ != "-" && fsync(fileno(file_)) != 0)) refuse();
}

void OutputFile::name_draft() {
    const std::string own = fmt::format("/proc/self/fd/{}", fileno(file_));
    if (!has_draft_ && linkat(AT_FDCWD, own.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) refuse();
    has_draft_ = true;
}

void OutputFile::join(Group& group) {
    if (std::fflush(file_) != 0) refuse();
    const off_t size = ftello(file_);
    const Index offset = group.place(size).before;
    if (group.rank() == 0) name_draft();
    const std::filesystem::path whole = path_.parent_path() / group.broadcast(draft_.filename());
    if (group.rank() > 0) {
        const io::Descriptor target(open(whole.c_str(), O_WRONLY | O_CLOEXEC));
        if (!target || lseek(target.number(), offset, SEEK_SET) < 0) refuse();
        for (off_t done = 0; done < size;) {
            if (sendfile(target.number(), fileno(file_), &done, size - done) <= 0) refuse();
        }
        if (fsync(target.number()) != 0) refuse();
        handed_over_ = true;
    }
    group.gather(0);  // every piece is in place
}

// A link cannot replace a file, so it makes a draft that a rename then moves.
void OutputFile::commit() {
    if (handed_over_) return;
    flush();
    if (path_ == "-") return;
    if (mode_) fchmod(fileno(file_), *mode_);
    name_draft();
    has_draft_ = std::rename(draft_.c_str(), path_.c_str()) != 0;
    if (has_draft_) refuse();
}

void OutputFile::refuse() const { fail<IoError>("cannot write {}: {}", path_.string(), std::strerror(errno)); }

}  // namespace lowdim
