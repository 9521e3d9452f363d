#include <libdeflate.h>
#include <lzf.h>

#include <climits>
#include <optional>

#include "core/parallel.hpp"
#include "io/containers/hdf5.hpp"

namespace lowdim::io {
namespace {

struct Chunking {
    Index length;  ///< in values
    bool is_shuffled;
};

/// Set for a vector in this machine's type whose chunks are short, and deflated after at most a shuffle.
std::optional<Chunking> deflated_chunking(hid_t array, hid_t type) {
    const Id layout(H5Dget_create_plist(array));
    hsize_t length = 0;
    if (H5Pget_layout(layout) != H5D_CHUNKED || H5Pget_chunk(layout, 1, &length) != 1 || length > (1 << 18) ||
        H5Tequal(type, Id(H5Tget_native_type(type, H5T_DIR_ASCEND))) <= 0)
        return std::nullopt;
    std::vector<H5Z_filter_t> filters;
    for (int i = 0; i < H5Pget_nfilters(layout); ++i)
        filters.push_back(H5Pget_filter2(layout, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr));
    const bool is_shuffled = filters == std::vector{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE};
    if (!is_shuffled && filters != std::vector{H5Z_FILTER_DEFLATE}) return std::nullopt;
    return Chunking{static_cast<Index>(length), is_shuffled};
}

/// The third of its settings is the size of a chunk.
std::size_t undo_lzf(unsigned flags, std::size_t count, const unsigned* settings, std::size_t stored,
                     std::size_t* capacity, void** buffer) {
    constexpr std::size_t kBestCompression = 90;
    if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
    const std::size_t size =
        std::min<std::size_t>(count > 2 && settings[2] > 0 ? settings[2] : UINT_MAX, kBestCompression * stored);
    void* whole = H5allocate_memory(size, false);
    const unsigned length =
        whole != nullptr ? lzf_decompress(*buffer, static_cast<unsigned>(stored), whole, static_cast<unsigned>(size))
                         : 0;
    H5free_memory(length > 0 ? std::exchange(*buffer, whole) : whole);
    if (length > 0) *capacity = size;
    return length;
}

}  // namespace

bool inflate_chunks(hid_t array, Index first, std::span<char> bytes, int threads, const std::string& context) {
    const Id type(H5Dget_type(array));
    const std::optional<Chunking> chunking = deflated_chunking(array, type);
    if (!chunking) return false;
    const auto size = static_cast<Index>(H5Tget_size(type));
    const Index length = chunking->length;
    const Index end = first + std::ssize(bytes) / size;

    std::vector<std::vector<char>> chunks;
    for (hsize_t start = first / length * length; std::cmp_less(start, end); start += length) {
        hsize_t stored = 0;
        std::uint32_t skipped_filters = 0;
        if (H5Dget_chunk_storage_size(array, &start, &stored) < 0 || stored == 0 ||
            std::cmp_greater(stored, 2 * length * size + 1024))
            return false;
        succeeded<DataError>(
            H5Dread_chunk(array, H5P_DEFAULT, &start, &skipped_filters, chunks.emplace_back(stored).data()), context);
        if (skipped_filters != 0) return false;
    }

    const int workers =
        workers_for(std::ssize(bytes) / 4, static_cast<int>(std::min<Index>(threads, std::ssize(chunks))));
    share_out(std::ssize(chunks), workers, [&](int, Index begin_chunk, Index end_chunk) {
        const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        if (!inflater) throw std::bad_alloc();
        std::vector<char> whole(length * size);
        for (Index chunk = begin_chunk; chunk < end_chunk; ++chunk) {
            if (libdeflate_zlib_decompress(inflater.get(), chunks[chunk].data(), chunks[chunk].size(), whole.data(),
                                           whole.size(), nullptr) != LIBDEFLATE_SUCCESS)
                fail<DataError>("{}: a compressed chunk is damaged", context);
            const Index start = (first / length + chunk) * length;
            const Index from = std::max(first, start);
            const Index count = std::min(end, start + length) - from;
            char* to = &bytes[(from - first) * size];
            if (!chunking->is_shuffled) std::copy_n(&whole[(from - start) * size], count * size, to);
            for (Index byte = 0; chunking->is_shuffled && byte < size; ++byte) {
                const char* plane = &whole[byte * length + from - start];
                for (Index i = 0; i < count; ++i) to[i * size + byte] = plane[i];
            }
        }
    });
    return true;
}

void register_lzf() {
    constexpr H5Z_filter_t kLzf = 32000;
    static constexpr H5Z_class2_t kFilter{H5Z_CLASS_T_VERS, kLzf, 0, 1, "lzf", nullptr, nullptr, undo_lzf};
    if (H5Zfilter_avail(kLzf) <= 0) H5Zregister(&kFilter);
}

}  // namespace lowdim::io
