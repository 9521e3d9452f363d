#include "cuda/storage/blocks.hpp"

#include <array>

#include "core/strided.hpp"
#include "cuda/algebra/elementwise.hpp"
#include "cuda/sparse/sweeps.hpp"
#include "cuda/storage/staging.hpp"

namespace lowdim::cuda {
namespace {

/// Two slots on the device, which blocks from the host take in turn.
class Uploader {
public:
    Uploader(Context& context, const Samples& samples, Index length)
        : context_(context),
          samples_(samples),
          length_(length),
          element_(samples.element()),
          pitch_(device_pitch(samples.columns(), element_)),
          slots_(context, (length < samples.rows() ? 2 : 1) * length * pitch_) {
        if (!samples.is_row_major() || !is_pinned(samples.data()))
            staging_ = context.pinned(Context::kUploads, slots_.size());
        if (!samples.is_row_major() && staging_ == nullptr) {
            unpinned_ = detail::allocate_host(slots_.size());
            staging_ = static_cast<std::byte*>(unpinned_.get());
        }
        for (const Index block : {0, 1}) release(block);  // the uploads wait for the allocation
    }
    ~Uploader() { cudaStreamSynchronize(context_.upload_stream()); }
    Uploader(const Uploader&) = delete;
    Uploader& operator=(const Uploader&) = delete;

    void start(Index block) {
        const MatrixView<std::byte> to = slot(block);
        const Samples from = samples_.slice_rows(block * length_, to.rows);
        cudaStream_t stream = context_.upload_stream();
        LOWDIM_CHECKED(cudaStreamWaitEvent, stream, released_[block % 2].get(), 0);
        if (staging_ == nullptr) {
            Context::copy(bytes_of(from), to, stream);
        } else {
            const MatrixView<std::byte> staged{staging_ + (to.data - slots_.data()), to.rows, to.columns, pitch_};
            if (block >= 2) LOWDIM_CHECKED(cudaEventSynchronize, uploaded_[block % 2].get());
            stage(from, staged);
            LOWDIM_CHECKED(cudaMemcpyAsync, to.data, staged.data, to.rows * pitch_, cudaMemcpyHostToDevice, stream);
        }
        LOWDIM_CHECKED(cudaEventRecord, uploaded_[block % 2].get(), stream);
    }

    /// Work that is queued from here to `release` may read the block.
    Samples acquire(Index block) {
        LOWDIM_CHECKED(cudaStreamWaitEvent, context_.stream(), uploaded_[block % 2].get(), 0);
        return {slot(block).data,           element_,      slot(block).rows, samples_.columns(),
                pitch_ / size_of(element_), Memory::device};
    }
    void release(Index block) { LOWDIM_CHECKED(cudaEventRecord, released_[block % 2].get(), context_.stream()); }

private:
    MatrixView<std::byte> slot(Index block) const {
        return slots_.view(2 * length_, samples_.columns() * size_of(element_), pitch_)
            .slice_rows(block % 2 * length_, std::min(length_, samples_.rows() - block * length_));
    }

    void stage(const Samples& from, MatrixView<std::byte> to) const {
        if (from.is_row_major()) return copy_on_host(bytes_of(from), to);
        with_element(element_, [&]<Storable T>(T) {
            const MatrixView<T> rows{reinterpret_cast<T*>(to.data), to.rows, from.columns(), pitch_ / Index{sizeof(T)}};
            if constexpr (Real<T>) return from.read(rows, staging_threads());
            convert_strided(static_cast<const T*>(from.data()), from.strides(), rows, staging_threads());
        });
    }

    Context& context_;
    const Samples& samples_;
    Index length_;
    Element element_;
    Index pitch_;
    Buffer<std::byte> slots_;
    std::shared_ptr<void> unpinned_;
    std::byte* staging_ = nullptr;  ///< laid out as the slots are; null where rows go straight from the caller's memory
    std::array<Event, 2> uploaded_{create_event(), create_event()};
    std::array<Event, 2> released_{create_event(), create_event()};
};

}  // namespace

void for_each_stored_block(Context& context, const Samples& samples, Index length,
                           const std::function<void(const Samples&, Index)>& visit) {
    if (samples.is_sparse()) return sparse::for_each_expanded_block(context, samples, length, visit);
    if (const Samples rows = context.mirrored(samples); rows.memory() == Memory::device) {
        for (Index first = 0; first < rows.rows(); first += length)
            visit(rows.slice_rows(first, std::min(length, rows.rows() - first)), first);
        return;
    }
    const Index blocks = divide_up(samples.rows(), length);
    Uploader uploader(context, samples, length);
    uploader.start(0);
    for (Index block = 0; block < blocks; ++block) {
        if (block + 1 < blocks) uploader.start(block + 1);
        visit(uploader.acquire(block), block * length);
        uploader.release(block);
    }
}

template <Real T>
void for_each_block(Context& context, const Samples& samples, Index length,
                    const std::type_identity_t<BlockVisitor<T>>& visit) {
    const Index stride = device_stride<T>(samples.columns());
    std::optional<Buffer<T>> scratch;
    for_each_stored_block(context, samples, length, [&](const Samples& block, Index first) {
        if (block.is<T>()) return visit(block.view<T>(), first);
        if (!scratch) scratch.emplace(context, length * stride);
        const MatrixView<T> converted = scratch->view(block.rows(), block.columns(), stride);
        widen(context, block, converted);
        visit(converted, first);
    });
}

template <Real T>
void copy_samples(Context& context, const Samples& from, MatrixView<T> to) {
    if (from.memory() == Memory::host && to.memory == Memory::host) return from.read(to, thread_count());
    if (from.is<T>()) return context.copy(from.view<T>(), to);
    for_each_block<T>(
        context, from, block_rows<T>(context, to.rows, to.columns),
        [&](MatrixView<const T> block, Index first) { context.copy(block, to.slice_rows(first, block.rows)); });
}

template void for_each_block<float>(Context&, const Samples&, Index, const BlockVisitor<float>&);
template void for_each_block<double>(Context&, const Samples&, Index, const BlockVisitor<double>&);
template void copy_samples(Context&, const Samples&, MatrixView<float>);
template void copy_samples(Context&, const Samples&, MatrixView<double>);

}  // namespace lowdim::cuda
