#include "core/checks.hpp"

#include "core/host_matrix.hpp"

namespace lowdim {

void check_shape(Index rows, Index columns) {
    if (rows <= 0 || columns <= 0) fail<DataError>("the data is empty: it is {} × {}", rows, columns);
    if (rows == 1) throw DataError("the data has only 1 row, and one row has no variance");
}

void check_columns(Index columns, Index expected) {
    if (columns != expected)
        fail<InvalidArgument>("the input has {} columns, but the model takes {}", columns, expected);
}

void check_host_memory(double bytes, std::string_view what, std::string_view remedy) {
    constexpr double kNotWorthAsking = 1e7;
    if (bytes < kNotWorthAsking) return;
    if (const double free = free_host_bytes(); bytes > free) {
        fail<OutOfMemory>("{} would take {:.3g} GB, but only {:.3g} GB of memory are free: {}", what, bytes / 1e9,
                          free / 1e9, remedy);
    }
}

void report(const ProgressCallback& callback, const Progress& progress) {
    if (callback && !callback(progress))
        fail<Cancelled>("cancelled by the progress callback, in the {} stage", progress.stage);
}

}  // namespace lowdim
