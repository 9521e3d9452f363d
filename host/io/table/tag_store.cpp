#include "io/table/tag_store.hpp"

#include <algorithm>
#include <cstring>

#include "lowdim/error.hpp"

namespace lowdim::io {
namespace {

using CellLength = std::uint32_t;

class TagReader {
public:
    TagReader(std::shared_ptr<const Spool> spool, std::size_t cells, Index rows_before)
        : spool_(std::move(spool)), rows_before_(rows_before), tag_{0, std::vector<std::string>(cells)} {}

    const RowTag& operator()() {
        std::memcpy(&tag_.input_row, take(sizeof(Index)), sizeof(Index));
        tag_.input_row += rows_before_;
        for (std::string& cell : tag_.cells) {
            CellLength length = 0;
            std::memcpy(&length, take(sizeof(length)), sizeof(length));
            cell.assign(take(length), length);
        }
        return tag_;
    }

private:
    const char* take(std::size_t size) {
        constexpr std::size_t kWindow = 1 << 16;
        if (next_ + size > spool_->size()) throw InvalidArgument("there are more rows than `tags`");
        if (next_ + size > start_ + window_.size()) {
            window_.resize(std::min(std::max(size, kWindow), spool_->size() - next_));
            spool_->read(start_ = next_, window_);
        }
        return window_.data() + (std::exchange(next_, next_ + size) - start_);
    }

    std::shared_ptr<const Spool> spool_;
    Index rows_before_;
    RowTag tag_;
    std::string window_;
    std::size_t start_ = 0;  ///< of the window
    std::size_t next_ = 0;
};

}  // namespace

template <class Text>
void store_tag(Spool& spool, Index input_row, std::span<const Text> cells) {
    std::size_t total = sizeof(input_row);
    for (const Text& cell : cells) total += sizeof(CellLength) + cell.size();
    char* next = spool.extend(total);
    const auto append = [&](const void* bytes, std::size_t size) {
        next = std::copy_n(static_cast<const char*>(bytes), size, next);
    };
    append(&input_row, sizeof(input_row));
    for (const Text& cell : cells) {
        const auto length = static_cast<CellLength>(cell.size());
        append(&length, sizeof(length));
        append(cell.data(), length);
    }
}

template void store_tag(Spool&, Index, std::span<const std::string>);
template void store_tag(Spool&, Index, std::span<const std::string_view>);

RowTags::Reader read_tags(std::shared_ptr<const Spool> spool, std::size_t cells, Index rows_before) {
    return TagReader(std::move(spool), cells, rows_before);
}

}  // namespace lowdim::io
