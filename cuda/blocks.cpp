#include "cuda/blocks.hpp"

#include <array>

#include "cuda/staging.hpp"

namespace lowdim::cuda {
namespace {

/// Two slots on the device, which blocks from the host take in turn.
template <Real T>
class Uploader {
public:
    Uploader(Context& context, const backend::Rows<T>& rows, Index length)
        : context_(context),
          rows_(rows),
          length_(length),
          stride_(device_stride<T>(rows.view.columns)),
          slots_(context, (length < rows.view.rows ? 2 : 1) * length * stride_) {
        if (rows.source != nullptr || !is_pinned(rows.view.data)) {
            staging_ = reinterpret_cast<T*>(context.pinned(Context::kUploads, slots_.size() * sizeof(T)));
        }
        if (rows.source != nullptr && staging_ == nullptr) {
            unpinned_ = Matrix<T>(1, slots_.size());
            staging_ = unpinned_.data();
        }
        for (const Index block : {0, 1}) release(block);  // the uploads wait for the allocation
    }
    ~Uploader() { cudaStreamSynchronize(context_.upload_stream()); }
    Uploader(const Uploader&) = delete;
    Uploader& operator=(const Uploader&) = delete;

    void start(Index block) {
        const MatrixView<T> to = slot(block);
        cudaStream_t stream = context_.upload_stream();
        LOWDIM_CHECKED(cudaStreamWaitEvent, stream, released_[block % 2].get(), 0);
        if (staging_ == nullptr) {
            Context::copy(backend::as_bytes(rows_.view.slice_rows(block * length_, to.rows)), backend::as_bytes(to),
                          stream);
        } else {
            const MatrixView<T> staged{staging_ + (to.data - slots_.data()), to.rows, to.columns, stride_};
            if (block >= 2) LOWDIM_CHECKED(cudaEventSynchronize, uploaded_[block % 2].get());
            if (rows_.source != nullptr) {
                rows_.source->read(block * length_, staged);
            } else {
                copy_on_host(rows_.view.slice_rows(block * length_, to.rows), staged);
            }
            LOWDIM_CHECKED(cudaMemcpyAsync, to.data, staged.data, to.rows * stride_ * sizeof(T), cudaMemcpyHostToDevice,
                           stream);
        }
        LOWDIM_CHECKED(cudaEventRecord, uploaded_[block % 2].get(), stream);
    }

    /// Work that is queued from here to `release` may read the block.
    MatrixView<const T> acquire(Index block) {
        LOWDIM_CHECKED(cudaStreamWaitEvent, context_.stream(), uploaded_[block % 2].get(), 0);
        return slot(block);
    }

    void release(Index block) { LOWDIM_CHECKED(cudaEventRecord, released_[block % 2].get(), context_.stream()); }

private:
    MatrixView<T> slot(Index block) const {
        return slots_.view(2 * length_, rows_.view.columns, stride_)
            .slice_rows(block % 2 * length_, std::min(length_, rows_.view.rows - block * length_));
    }

    Context& context_;
    backend::Rows<T> rows_;
    Index length_;
    Index stride_;
    Buffer<T> slots_;
    Matrix<T> unpinned_;
    T* staging_ = nullptr;  ///< laid out as the slots are; null where rows go straight from the caller's memory
    std::array<Event, 2> uploaded_{create_event(), create_event()};
    std::array<Event, 2> released_{create_event(), create_event()};
};

}  // namespace

template <Real T>
void for_each_block(Context& context, const backend::Rows<T>& rows, Index length,
                    const std::type_identity_t<BlockVisitor<T>>& visit) {
    if (rows.view.memory == Memory::device) {
        for (Index first = 0; first < rows.view.rows; first += length) {
            visit(rows.view.slice_rows(first, std::min(length, rows.view.rows - first)), first);
        }
        return;
    }
    const Index blocks = backend::divide_up(rows.view.rows, length);
    Uploader<T> uploader(context, rows, length);
    uploader.start(0);
    for (Index block = 0; block < blocks; ++block) {
        if (block + 1 < blocks) uploader.start(block + 1);
        visit(uploader.acquire(block), block * length);
        uploader.release(block);
    }
}

template void for_each_block<float>(Context&, const backend::Rows<float>&, Index, const BlockVisitor<float>&);
template void for_each_block<double>(Context&, const backend::Rows<double>&, Index, const BlockVisitor<double>&);

}  // namespace lowdim::cuda
