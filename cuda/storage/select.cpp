#include "cuda/storage/select.hpp"

#include "core/parallel.hpp"

namespace lowdim::cuda {

RowPicker::RowPicker(Context& context, const Partition& partition, Index most_rows)
    : partition_(partition), indices_(context, partition.parts() > 1 ? most_rows : 0) {}

// Each worker sorts its own stretch, and the stretches of a part are then joined.
void RowPicker::sort(Index first_row, Index rows) {
    const int workers = workers_for(8 * rows, thread_count());
    std::vector<std::array<std::vector<int>, 3>> found(workers);
    share_out(rows, workers, [&](int worker, Index begin, Index end) {
        std::array<std::vector<int>, 3> own;
        for (Index row = begin; row < end; ++row)
            own[partition_.part_of(first_row + row)].push_back(static_cast<int>(row));
        found[worker] = std::move(own);
    });
    std::vector<int> sorted;
    sorted.reserve(rows);
    for (int part = 0; part < partition_.parts(); ++part) {
        for (const auto& lists : found) sorted.insert(sorted.end(), lists[part].begin(), lists[part].end());
        starts_[part + 1] = std::ssize(sorted);
    }
    indices_.upload(sorted);
}

}  // namespace lowdim::cuda
