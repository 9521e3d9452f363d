// The loop of every transform, wherever its input and its output are.
#pragma once

#include <array>

#include "cuda/storage/blocks.hpp"
#include "cuda/storage/staging.hpp"

namespace lowdim::cuda {

/// Brings blocks of results to the host through two pinned buffers, each of which is emptied while the next block is
/// computed.
template <Real T>
class Downloader {
public:
    Downloader(Context& context, MatrixView<T> out, Index length)
        : context_(context), out_(out), length_(length), results_(context, length * out.columns) {
        if (length < out.rows && !is_pinned(out.data)) {
            staging_ = reinterpret_cast<T*>(context.pinned(Context::kDownloads, 2 * results_.size() * sizeof(T)));
        }
    }

    /// Where a block is to be computed.
    MatrixView<T> place(Index block) const {
        return results_.view(destination(block).rows, out_.columns, out_.columns);
    }

    /// The host has every block once the last is sent, and the stream has been waited for.
    void send(Index block) {
        Context::copy(as_bytes<const T>(place(block)),
                      as_bytes(staging_ != nullptr ? staged(block) : destination(block)), context_.stream());
        if (staging_ == nullptr) return;
        LOWDIM_CHECKED(cudaEventRecord, arrived_[block % 2].get(), context_.stream());
        if (block > 0) unload(block - 1);
        if ((block + 1) * length_ >= out_.rows) unload(block);
    }

private:
    MatrixView<T> destination(Index block) const {
        return out_.slice_rows(block * length_, std::min(length_, out_.rows - block * length_));
    }
    MatrixView<T> staged(Index block) const {
        return {staging_ + block % 2 * results_.size(), destination(block).rows, out_.columns};
    }
    void unload(Index block) {
        LOWDIM_CHECKED(cudaEventSynchronize, arrived_[block % 2].get());
        copy_on_host(as_bytes<const T>(staged(block)), as_bytes(destination(block)));
    }

    Context& context_;
    MatrixView<T> out_;
    Index length_;
    Buffer<T> results_;
    T* staging_ = nullptr;  ///< null where results go straight to the caller's memory
    std::array<Event, 2> arrived_{create_event(), create_event()};
};

/// Calls `map(from, to)` to queue the results of each `length` rows, all in device memory.
template <Real T>
void map_blocks(Context& context, const MapTask& task, Index length, const auto& map) {
    const auto out = std::get<MatrixView<T>>(task.out);
    std::optional<Downloader<T>> downloader;
    if (out.memory == Memory::host) downloader.emplace(context, out, length);
    for_each_block<T>(context, task.in, length, [&](MatrixView<const T> from, Index first) {
        task.report(static_cast<double>(first) / static_cast<double>(out.rows));
        map(from, downloader ? downloader->place(first / length) : out.slice_rows(first, from.rows));
        if (downloader) downloader->send(first / length);
    });
}

/// A map that a GPU has prepared.
class DeviceMap : public RowMap {
public:
    explicit DeviceMap(SharedContext context) : context_(std::move(context)) {
        context_->check_not_capturing();
        context_->flag(Context::kWaited);
    }

    bool apply(const MapTask& task) const final {
        const Call call(*context_);
        if (is_capturing(context_->stream()))
            throw InvalidArgument("the stream is being captured, and `transform` waits for it: use `transform_async`");
        try {
            run(task, context_->flag(Context::kWaited));
        } catch (...) {
            context_->take_flag(Context::kWaited);  // or the next call would be blamed
            throw;
        }
        return !context_->take_flag(Context::kWaited);
    }

    void queue(const MapTask& task) const final {
        const Call call(*context_);
        run(task, context_->flag(Context::kQueued));
    }

protected:
    Context& context() const { return *context_; }

private:
    /// Queues the task, which raises the flag if an input or a result is not finite.
    virtual void run(const MapTask& task, Flag* not_finite) const = 0;

    SharedContext context_;
};

}  // namespace lowdim::cuda
