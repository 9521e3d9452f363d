// A device's memory, and what profiles ask of it. The defaults are those of a device that works in host memory.
#pragma once

#include <atomic>
#include <functional>

#include "core/precision.hpp"

namespace lowdim::backend {

/// Holds what a model has prepared on a device, until either of them lets it go.
using Slot = std::atomic<std::shared_ptr<const void>>;

/// How long a device leaves a slot filled: until it needs the memory, or until it closes.
enum class Until { needed, closing };

enum class Owner { lowdim, caller };

class Storage {
public:
    virtual ~Storage() = default;

    virtual Memory native() const { return Memory::host; }
    virtual std::shared_ptr<void> allocate(std::size_t bytes, Owner /*owner*/) { return detail::allocate_host(bytes); }

    /// Whether this much native memory is free now, with enough over for a sweep. No result may depend on that.
    virtual bool has_room_for(std::size_t /*bytes*/) const { return true; }

    /// Whether a step may count on this much, whatever is free now. Routes follow this, so that results repeat.
    virtual bool could_hold(std::size_t /*bytes*/) const { return true; }

    /// Throws `InvalidArgument` unless `data` is in the memory claimed, and this back end can reach it.
    virtual void check(const void* data, Memory claimed) = 0;

    /// Copies samples of any layout and type.
    virtual void copy(const Samples& from, const AnyView& to) = 0;

    /// Returns once all that is queued has run.
    virtual void wait() {}

    /// Moves samples that will be read many times to native memory, in their stored type, if there is room.
    virtual Samples hold(const Samples& samples) { return samples; }

    /// Copies samples in host memory to native memory, if there is room. For as long as the result lives, sweeps of
    /// those rows, or of any slice of them, read the copy.
    virtual std::shared_ptr<const void> mirror(const Samples& /*samples*/) { return nullptr; }

    virtual void lend(const std::shared_ptr<Slot>& /*slot*/, Until /*until*/) {}

    /// An uninitialised matrix: in native memory if that could hold so many `copies` of it, and else on the host.
    Matrix<double> scratch(Index rows, Index columns, std::size_t copies = 2) {
        const std::size_t bytes = detail::matrix_bytes(rows, columns, sizeof(double));
        if (!could_hold(copies * bytes)) return {rows, columns};
        return {allocate(bytes, Owner::lowdim), rows, columns, native()};
    }

    /// A `scratch` matrix of second moments, and where it would be. It is seldom the only one.
    static constexpr std::size_t kSquares = 6;
    Matrix<double> square(Index order) { return scratch(order, order, kSquares); }
    Memory home_of(Index order) const {
        return could_hold(kSquares * sizeof(double) * order * order) ? native() : Memory::host;
    }

    /// Moves a matrix to native memory, if that could hold it beside a few of its size.
    Matrix<double> resident(Matrix<double> matrix) {
        if (matrix.memory() == native()) return matrix;
        Matrix<double> moved = scratch(matrix.rows(), matrix.columns(), 4);
        if (moved.memory() != native()) return matrix;
        copy(matrix, moved);
        return moved;
    }

    /// Moves a matrix to the host.
    Matrix<double> fetched(Matrix<double> matrix) {
        if (matrix.memory() == Memory::host) return matrix;
        Matrix<double> moved(matrix.rows(), matrix.columns());
        copy(matrix, moved);
        return moved;
    }
};

class Meters {
public:
    /// Does one bare operation on memory of its own, and waits for it.
    using Exercise = std::function<void()>;

    virtual ~Meters() = default;

    /// The side of square matrices that are large enough for the device to reach its rates.
    virtual Index ample_side() const = 0;

    /// `bare_copy` copies `kCopies` times, so that starting and waiting count for little.
    static constexpr int kCopies = 4;
    virtual Exercise bare_copy(Index bytes) = 0;
    virtual Exercise bare_gemm(Index side, Dtype dtype) = 0;

    /// The rest is for a GPU.
    virtual Exercise bare_upload(Index /*bytes*/) { return {}; }
    virtual std::optional<std::size_t> take_peak_memory() { return std::nullopt; }
    virtual void open_range(const char* /*name*/) {}
    virtual void close_range() {}
};

}  // namespace lowdim::backend
