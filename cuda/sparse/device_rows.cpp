#include "cuda/sparse/device_rows.hpp"

#include "core/wording.hpp"
#include "cuda/sparse/sweeps.hpp"
#include "cuda/storage/blocks.hpp"
#include "cuda/storage/staging.hpp"

namespace lowdim::cuda::sparse {
namespace {

MatrixView<std::byte> as_line(const void* data, Index bytes, Memory memory) {
    return {static_cast<std::byte*>(const_cast<void*>(data)), 1, bytes, bytes, memory};
}

const void* advanced(const void* values, Dtype dtype, Index count) {
    return static_cast<const std::byte*>(values) + count * size_of(element_of(dtype));
}

/// Memory that the block keeps, with a copy of `from` unless that is null.
void* add_array(Context& context, Block& block, const void* from, Index bytes) {
    void* array = block.storage.emplace_back(context.allocate(std::max<Index>(bytes, 1))).get();
    if (from != nullptr && bytes > 0)
        context.copy(as_line(from, bytes, Memory::host), as_line(array, bytes, Memory::device));
    return array;
}

/// A block with these starts, whose columns and values are still to be set.
Block with_starts(Context& context, std::span<const Index> starts, Index first, Dtype dtype) {
    Block block{{.rows = std::ssize(starts) - 1, .dtype = dtype}, first, starts.back() - starts.front()};
    if (block.entries > kMostSparseColumns)
        fail<OutOfMemory>("a sparse matrix of {} entries is over a GPU's limit of {}", block.entries,
                          kMostSparseColumns);
    std::vector<int> own;
    for (const Index start : starts) own.push_back(static_cast<int>(start - starts.front()));
    block.rows.starts = static_cast<int*>(add_array(context, block, own.data(), std::ssize(own) * Index{sizeof(int)}));
    return block;
}

/// Calls `visit(starts, first_row)` on pieces that suit the context's scratch.
void for_each_piece_of(const Context& context, std::span<const Index> starts, Index entries, const auto& visit) {
    constexpr Index kBytesPerEntry = 8;
    for (Index first = 0, count = 0; first + 1 < std::ssize(starts); first += count) {
        count = rows_within(starts.subspan(first), std::min(entries, context.block_bytes() / kBytesPerEntry));
        visit(starts.subspan(first, count + 1), first);
    }
}

std::shared_ptr<void> fetch(Context& context, const void* data, Index bytes) {
    std::shared_ptr<void> copy = detail::allocate_host(std::max<Index>(bytes, 1));
    if (bytes > 0) context.copy(as_line(data, bytes, Memory::device), as_line(copy.get(), bytes, Memory::host));
    return copy;
}

Index bytes_of(const Indices& indices) { return indices.size * (indices.is_wide ? 8 : 4); }

/// Null unless the arrays can be read where they lie.
std::shared_ptr<const std::vector<Block>> in_place(Context& context, const Samples& samples) {
    const SparseView& view = *sparse_rows_of(samples).on_device();
    if (view.format != SparseFormat::csr || view.indices.is_wide || view.values.element < Element::f32) return nullptr;
    Indices offsets = view.starts;
    const std::shared_ptr<void> on_host = fetch(context, offsets.data, bytes_of(offsets));
    offsets.data = on_host.get();
    std::vector<Index> starts;
    for (Index i = 0; i < offsets.size; ++i) starts.push_back(offsets[i]);
    check_starts(starts, view.values.size);

    const auto blocks = std::make_shared<std::vector<Block>>();
    const Dtype dtype = facts_of(samples).dtype;
    Buffer<Flag> flag(context, 1);
    flag.clear();
    for_each_piece_of(context, std::span(starts).subspan(first_sparse_row(samples), samples.rows() + 1),
                      block_entries(samples.columns()), [&](std::span<const Index> own, Index first) {
                          Block& block = blocks->emplace_back(with_starts(context, own, first, dtype));
                          block.rows.columns = static_cast<const int*>(view.indices.data) + own.front();
                          block.rows.values = advanced(view.values.data, dtype, own.front());
                          flag_disorder(context, block.rows, samples.columns(), flag.data());
                      });
    return flag.front() == 0 ? blocks : nullptr;
}

}  // namespace

Block Block::upload(Context& context, const SparseBlock& rows, Index first) {
    Block block = with_starts(context, rows.starts, first, rows.dtype);
    block.rows.columns = static_cast<int*>(
        add_array(context, block, rows.columns + rows.starts.front(), block.entries * Index{sizeof(int)}));
    block.rows.values = add_array(context, block, advanced(rows.values, rows.dtype, rows.starts.front()),
                                  block.entries * size_of(element_of(rows.dtype)));
    return block;
}

void Block::transpose(Context& context, Index columns) {
    if (transposed.starts != nullptr) return;
    const Index start_bytes = (columns + 1) * Index{sizeof(int)};
    auto* starts = static_cast<int*>(add_array(context, *this, nullptr, start_bytes));
    auto* places = static_cast<int*>(add_array(context, *this, nullptr, entries * Index{sizeof(int)}));
    void* values = add_array(context, *this, nullptr, entries * size_of(element_of(rows.dtype)));
    transposed = {columns, starts, places, values, rows.dtype};
    if (entries == 0) return LOWDIM_CHECKED(cudaMemsetAsync, starts, 0, start_bytes, context.stream());

    const auto convert = [&](auto function, auto* last) {
        check(function(context.cusparse(), static_cast<int>(rows.rows), static_cast<int>(columns),
                       static_cast<int>(entries), rows.values, rows.starts, rows.columns, values, starts, places,
                       rows.dtype == Dtype::f32 ? CUDA_R_32F : CUDA_R_64F, CUSPARSE_ACTION_NUMERIC,
                       CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, last),
              "cusparseCsr2cscEx2");
    };
    std::size_t bytes = 0;
    convert(cusparseCsr2cscEx2_bufferSize, &bytes);
    convert(cusparseCsr2cscEx2, context.allocate(std::max<std::size_t>(bytes, 1)).get());
}

Sweep::Sweep(Context& context, const Samples& samples, Use use) : context_(context), samples_(samples), use_(use) {
    const auto mirror = context.mirror_of(samples);
    if (mirror && (use == Use::as_rows || mirror->on_host.rows() == samples.rows())) {
        resident_ = std::static_pointer_cast<const std::vector<Block>>(mirror->sparse);
        before_ = first_sparse_row(samples) - first_sparse_row(mirror->on_host);
    } else if (samples.memory() == Memory::device) {
        resident_ = in_place(context, samples);
        if (!resident_) samples_ = download(context, samples);
    }
}

void Sweep::for_each(Index first, Index count, const std::function<void(const Block&)>& visit) const {
    const auto in_use = [&](Block block) {
        if (use_ == Use::transposed) block.transpose(context_, samples_.columns());
        visit(block);
    };
    if (!resident_) return upload_each(first, count, in_use);
    for (const Block& block : *resident_) {
        const Index begin = std::max(block.first, before_ + first);
        const Index end = std::min(block.first + block.rows.rows, before_ + first + count);
        if (begin < end)
            in_use({block.rows.slice(begin - block.first, end - begin), begin - before_, block.entries,
                    block.transposed, block.storage});
    }
}

void Sweep::upload_each(Index first, Index count, const std::function<void(const Block&)>& visit) const {
    const int threads = staging_threads();
    for (Index done = first; done < first + count;) {
        const SparseBlock rows = read_block(samples_, done, first + count - done, threads);
        for_each_piece_of(context_, rows.starts, kMostSparseColumns, [&](std::span<const Index> own, Index before) {
            visit(Block::upload(context_, rows.slice(before, std::ssize(own) - 1), done + before));
        });
        done += rows.rows();
    }
}

Samples download(Context& context, const Samples& samples) {
    if (samples.memory() == Memory::host) return samples;
    SparseView view = *sparse_rows_of(samples).on_device();
    const auto arrays = std::make_shared<const std::array<std::shared_ptr<void>, 3>>(
        std::array{fetch(context, view.starts.data, bytes_of(view.starts)),
                   fetch(context, view.indices.data, bytes_of(view.indices)),
                   fetch(context, view.values.data, view.values.size * size_of(view.values.element))});
    view.starts.data = (*arrays)[0].get();
    view.indices.data = (*arrays)[1].get();
    view.values.data = (*arrays)[2].get();
    view.memory = Memory::host;
    const Samples rows = Samples(view).slice_rows(first_sparse_row(samples), samples.rows()).held_by(arrays);
    return samples.dtype() == Dtype::f64 ? rows.in_float64() : rows;
}

std::shared_ptr<const void> mirror(Context& context, const Samples& samples) {
    if (const auto known = context.mirror_of(samples); known && known->on_host.rows() == samples.rows()) return known;
    // An estimate may be short, so each block asks for its room too.
    const auto bytes_for = [&](Index entries) { return 2 * entries * (4 + size_of(samples.element())); };
    if (!context.has_room_for(bytes_for(samples.nonzeros()))) return nullptr;
    const auto blocks = std::make_shared<std::vector<Block>>();
    bool has_room = true;
    Sweep(context, samples, Sweep::Use::transposed).for_each([&](const Block& block) {
        has_room = has_room && context.has_room_for(bytes_for(block.entries));
        has_room ? blocks->push_back(block) : blocks->clear();
    });
    if (!has_room) return nullptr;
    const auto made = std::make_shared<const Context::Mirror>(Context::Mirror{samples, {}, blocks});
    context.add(made);
    return made;
}

void for_each_expanded_block(Context& context, const Samples& samples, Index length,
                             const std::function<void(const Samples&, Index)>& visit) {
    const Sweep sweep(context, samples, Sweep::Use::as_rows);
    with_dtype(facts_of(samples).dtype, [&]<Real T>(T) {
        const Index stride = device_stride<T>(samples.columns());
        Buffer<T> scratch(context, length * stride);
        for (Index first = 0; first < samples.rows(); first += length) {
            const MatrixView<T> dense =
                scratch.view(std::min(length, samples.rows() - first), samples.columns(), stride);
            scratch.clear();
            sweep.for_each(first, dense.rows, [&](const Block& block) {
                expand(context, block.rows, dense.slice_rows(block.first - first, block.rows.rows));
            });
            visit(dense, first);
        }
    });
}

}  // namespace lowdim::cuda::sparse
