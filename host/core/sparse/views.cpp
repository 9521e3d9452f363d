// Samples from the caller's sparse arrays, which are checked once, and then read where they lie.
#include <numeric>

#include "core/precision.hpp"
#include "core/sparse/rows.hpp"
#include "core/vectorized.hpp"
#include "core/wording.hpp"

namespace lowdim {
namespace {

using SharedSparse = std::shared_ptr<const detail::SparseRows>;

Dtype dtype_of(const Values& values) { return values.element == Element::f64 ? Dtype::f64 : Dtype::f32; }

auto with_array(const Indices& indices, const auto& function) {
    return indices.is_wide ? function(static_cast<const std::int64_t*>(indices.data))
                           : function(static_cast<const std::int32_t*>(indices.data));
}

auto with_array(const Values& values, const auto& function) {
    return with_element(values.element, [&]<Storable T>(T) { return function(static_cast<const T*>(values.data)); });
}

void check_extents(Index rows, Index columns) {
    if (rows < 0 || columns < 0)
        fail<InvalidArgument>("a matrix is {} × {}, but no extent may be negative", rows, columns);
    if (columns > kMostSparseColumns)
        fail<DataError>("a sparse matrix has indices for {} lines, over the limit of {}", columns, kMostSparseColumns);
}

/// The same arrays as CSR, which for CSC is the transpose.
SparseView as_csr(SparseView view) {
    if (std::exchange(view.format, SparseFormat::csr) == SparseFormat::csc) std::swap(view.rows, view.columns);
    return view;
}

void check_arrays(const SparseView& view) {
    const SparseView csr = as_csr(view);
    check_extents(view.rows, view.columns);
    check_extents(csr.rows, csr.columns);
    if (view.starts.size - 1 != csr.rows)
        fail<DataError>("a sparse matrix of {} × {} has {} offsets, but must have {}", view.rows, view.columns,
                        view.starts.size, static_cast<std::uint64_t>(csr.rows) + 1);
    if (view.indices.size != view.values.size || view.values.size < 0)
        fail<DataError>("a sparse matrix has {} indices, but {} values", view.indices.size, view.values.size);
    if (view.starts.data == nullptr ||
        (view.values.size > 0 && (view.indices.data == nullptr || view.values.data == nullptr)))
        throw InvalidArgument("an array of a sparse matrix is a null pointer");
}

template <class I>
LOWDIM_VECTORIZED bool rises_within(const I* indices, Index count, Index limit) {
    int falls = 0;
#pragma omp simd reduction(| : falls)
    for (Index at = 1; at < count; ++at) falls |= static_cast<int>(indices[at] <= indices[at - 1]);
    return falls == 0 && (count == 0 || (indices[0] >= 0 && indices[count - 1] < limit));
}

/// Whether each line's indices rise. Throws `DataError` for one that is out of range.
bool check_indices(const SparseView& view, std::span<const Index> starts) {
    const bool is_csr = view.format == SparseFormat::csr;
    const Index limit = is_csr ? view.columns : view.rows;
    std::atomic<bool> is_sorted = true;
    const auto check_line = [&](Index line, const auto* indices) {
        const std::span own(indices + starts[line], indices + starts[line + 1]);
        if (rises_within(own.data(), std::ssize(own), limit)) return;
        is_sorted = false;
        const auto [least, most] = std::ranges::minmax(own);
        if (least >= 0 && most < limit) return;
        const std::string problem =
            fmt::format("has the index {}, but the {} {} have indices from 0 to {}", least < 0 ? least : most, limit,
                        is_csr ? "columns" : "rows", limit - 1);
        if (is_csr) throw RowError(line, problem);
        fail<DataError>("column {} {}", line + 1, problem);
    };
    const SparseBlock lines{starts};
    const Index work = lines.entries() / 4;
    lines.share_out(workers_for(work, work < (1 << 16) ? 1 : thread_count()), [&](int, Index begin, Index end) {
        with_array(view.indices, [&](const auto* indices) {
            for (Index line = begin; line < end; ++line) check_line(line, indices);
        });
    });
    return is_sorted;
}

/// The lines of a view in host memory, as rows.
class CsrRows final : public detail::SparseRows {
public:
    explicit CsrRows(const SparseView& view)
        : SparseRows({as_csr(view).rows, as_csr(view).columns, 0, dtype_of(view.values), Keeping::in_memory}),
          view_(view) {
        with_array(view.starts, [&](const auto* all) { starts_.assign(all, all + view.starts.size); });
        check_starts(starts_, view.values.size);
        nonzeros = starts_.back() - starts_.front();
        if (!check_indices(view, starts_)) keeping = Keeping::derived;
    }

    SparseBlock read(Index first, Index most, int threads) const override {
        std::span starts = std::span(starts_).subspan(first, most + 1);
        starts = starts.first(1 + rows_within(starts, block_entries(columns)));
        if (keeping == Keeping::derived || view_.values.element < Element::f32) return rebuilt(starts, threads);
        if (!view_.indices.is_wide)
            return {starts, static_cast<const SparseColumn*>(view_.indices.data), view_.values.data, dtype};
        return narrowed(starts, threads);
    }

private:
    SparseBlock rebuilt(std::span<const Index> starts, int threads) const {
        const auto fill = [&](Index row, SparseRow& entries) {
            const auto copy_to = [&](auto& to) {
                return [&](const auto* all) { to.assign(all + starts[row], all + starts[row + 1]); };
            };
            with_array(view_.indices, copy_to(entries.columns));
            with_array(view_.values, copy_to(entries.values));
            entries.canonicalize();
        };
        return build_block(std::ssize(starts) - 1, dtype, starts.back() - starts.front(), threads, fill);
    }

    SparseBlock narrowed(std::span<const Index> starts, int threads) const {
        const Index base = starts.front();
        std::vector<Index> own(starts.begin(), starts.end());
        for (Index& start : own) start -= base;
        const NewBlock made(std::move(own), dtype);
        const Index size = size_of(view_.values.element);
        share_out(made.block.entries(), workers_for(made.block.entries(), threads), [&](int, Index begin, Index end) {
            std::copy_n(static_cast<const Index*>(view_.indices.data) + base + begin, end - begin,
                        made.columns + begin);
            std::copy_n(static_cast<const char*>(view_.values.data) + (base + begin) * size, (end - begin) * size,
                        static_cast<char*>(made.values) + begin * size);
        });
        return made.block;
    }

    SparseView view_;
    std::vector<Index> starts_;
};

/// The rows of a CSC matrix. Products take its columns as they lie, and other sweeps turn a block at a time.
class CscRows final : public detail::SparseRows {
public:
    CscRows(const SparseView& view, const SharedSparse& lines)
        : SparseRows({view.rows, view.columns, lines->nonzeros, lines->dtype, Keeping::in_memory}),
          view_(view),
          transposed_(detail::Access::make<Samples>(lines)),
          starts_(rows + 1) {
        if (lines->keeping == Keeping::derived) {  // a search needs each column in order
            sorted_ = to_sparse(transposed_);
            view_ = {rows, columns, sorted_.row_starts, sorted_.columns, sorted_.values, SparseFormat::csc};
            transposed_ = view_.indices.size > 0 ? loaded(transposed_, thread_count()) : transposed_;
        }
        for (Index at = view_.starts[0]; at < view_.starts[columns]; ++at) ++starts_[view_.indices[at] + 1];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    }

    const Samples* transposed() const override { return &transposed_; }

    SparseBlock read(Index first, Index most, int threads) const override {
        const std::span all = std::span(starts_).subspan(first, most + 1);
        std::vector<Index> next(all.begin(), all.begin() + 1 + rows_within(all, block_entries(columns)));
        for (Index& start : next) start -= all.front();
        const NewBlock made(next, dtype);
        made.block.share_out(workers_for(made.block.entries(), threads), [&](int, Index begin, Index end) {
            const auto turn = [&](const auto* indices, const auto* values, auto* to) {
                for (Index j = 0; j < columns; ++j) {
                    const auto* last = indices + view_.starts[j + 1];
                    for (const auto* at = std::lower_bound(indices + view_.starts[j], last, first + begin);
                         at < last && *at < first + end; ++at) {
                        const Index place = next[*at - first]++;
                        made.columns[place] = static_cast<SparseColumn>(j);
                        to[place] = static_cast<std::remove_pointer_t<decltype(to)>>(values[at - indices]);
                    }
                }
            };
            with_array(view_.indices, [&](const auto* indices) {
                with_array(view_.values, [&](const auto* values) {
                    with_dtype(dtype, [&]<Real T>(T) { turn(indices, values, static_cast<T*>(made.values)); });
                });
            });
        });
        return made.block;
    }

private:
    SparseView view_;
    SparseMatrix sorted_;
    Samples transposed_;
    std::vector<Index> starts_;  ///< of the rows
};

class DeviceRows final : public detail::SparseRows {
public:
    explicit DeviceRows(const SparseView& view)
        : SparseRows({view.rows, view.columns, view.values.size, dtype_of(view.values), Keeping::source}),
          view_(view) {}

    const SparseView* on_device() const override { return &view_; }

    SparseBlock read(Index /*first*/, Index /*most*/, int /*threads*/) const override {
        throw InvalidArgument("a matrix is in device memory, and must first be copied to the host");
    }

private:
    SparseView view_;
};

SharedSparse rows_of(const SparseView& view) {
    check_arrays(view);
    if (view.memory == Memory::device) return std::make_shared<DeviceRows>(view);
    const SharedSparse lines = std::make_shared<CsrRows>(view);
    return view.format == SparseFormat::csr ? lines : std::make_shared<CscRows>(view, lines);
}

Samples rows_of(SparseSource& source) {
    const SparseFacts facts{source.rows(), source.columns(), std::max<Index>(source.nonzeros(), 0), source.dtype(),
                            Keeping::source};
    check_extents(facts.rows, facts.columns);
    return sparse_samples(facts, [&source, facts](Index first, Index most, int threads) {
        const SparseView view = source.read(first, most);
        if (view.rows < 1 || view.rows > most || view.columns != facts.columns)
            fail<InvalidArgument>("a SparseSource gave {} × {}, but was asked for 1 to {} rows of {} columns",
                                  view.rows, view.columns, most, facts.columns);
        try {
            const Samples given(view);
            std::vector<SparseBlock> blocks;
            for_each_sparse_block(given, threads, [&](const SparseBlock& block, Index) { blocks.push_back(block); });
            std::vector<std::pair<const SparseBlock*, Index>> places;
            for (const SparseBlock& block : blocks) {
                for (Index row = 0; row < block.rows(); ++row) places.emplace_back(&block, row);
            }
            return build_block(view.rows, facts.dtype, given.nonzeros(), threads, [&](Index row, SparseRow& entries) {
                places[row].first->copy_row(places[row].second, entries);
            });
        } catch (const RowError& error) {
            throw error.after(first);
        }
    });
}

}  // namespace

void check_starts(std::span<const Index> starts, Index entries) {
    if (starts.front() < 0) fail<DataError>("the first offset of a sparse matrix is {}, below 0", starts.front());
    if (const auto fall = std::ranges::adjacent_find(starts, std::greater()); fall != starts.end())
        fail<DataError>("the offsets of a sparse matrix fall from {} to {}, after line {}", fall[0], fall[1],
                        fall - starts.begin());
    if (starts.back() > entries)
        fail<DataError>("the offsets of a sparse matrix reach {}, but it has only {} values", starts.back(), entries);
}

Samples::Samples(const SparseView& view) : Samples(rows_of(view)) {}
Samples::Samples(SparseSource& source) : Samples(rows_of(source)) {}

}  // namespace lowdim
