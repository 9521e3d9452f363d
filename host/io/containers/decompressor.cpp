// zstd, xz and bzip2, through libarchive.
#include <archive.h>

#include "io/containers/archives.hpp"

namespace lowdim::io {
namespace {

class ArchiveDecompressor final : public Decompressor {
public:
    std::size_t read(const ByteSource& packed, std::span<char> buffer) override {
        packed_ = &packed;
        std::size_t done = 0;
        if (!archive_) open();
        while (done < buffer.size() && fault_.empty() && !has_ended_) {
            const la_ssize_t count = archive_read_data(archive_.get(), &buffer[done], buffer.size() - done);
            if (count < 0) note_fault();
            if (count == 0) finish();
            done += std::max<la_ssize_t>(count, 0);
        }
        if (failure_) std::rethrow_exception(failure_);
        return done;
    }

    std::string_view fault() const override { return fault_; }

private:
    void open() {
        archive_.reset(archive_read_new());
        for (const auto support :
             {archive_read_support_filter_zstd, archive_read_support_filter_xz, archive_read_support_filter_bzip2,
              archive_read_support_format_raw, archive_read_support_format_empty})
            support(archive_.get());
        archive_entry* entry = nullptr;
        int status = archive_read_open(archive_.get(), this, nullptr, supply, nullptr);
        if (status == ARCHIVE_OK) status = archive_read_next_header(archive_.get(), &entry);
        has_ended_ = status == ARCHIVE_EOF;
        if (status < ARCHIVE_OK || archive_filter_count(archive_.get()) < 2) note_fault();
    }

    static la_ssize_t supply(archive* /*archive*/, void* own, const void** bytes) {
        auto& self = *static_cast<ArchiveDecompressor*>(own);
        try {
            const auto count = static_cast<la_ssize_t>((*self.packed_)(self.input_));
            *bytes = self.input_.data();
            self.supplied_ += count;
            return count;
        } catch (...) {
            self.failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    /// libarchive stops without a word where bytes that are no bzip2 follow a stream of it.
    void finish() {
        has_ended_ = true;
        if (archive_filter_bytes(archive_.get(), -1) < supplied_)
            fault_ = "the compressed stream is damaged: what follows a part of it is no other part";
    }

    void note_fault() {
        const char* cause = archive_error_string(archive_.get());
        fault_ = fmt::format("the compressed stream is truncated or damaged{}",
                             cause != nullptr ? fmt::format(" ({})", cause) : "");
    }

    std::unique_ptr<archive, int (*)(archive*)> archive_{nullptr, archive_read_free};
    const ByteSource* packed_ = nullptr;
    std::vector<char> input_ = std::vector<char>(1 << 18);
    Index supplied_ = 0;
    bool has_ended_ = false;
    std::string fault_;
    std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Decompressor> open_decompressor() { return std::make_unique<ArchiveDecompressor>(); }

}  // namespace lowdim::io
