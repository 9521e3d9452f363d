#include "methods/checks.hpp"

#include "backend/host_matrix.hpp"
#include "methods/stage.hpp"

namespace lowdim::methods {

void check_reachable(backend::Backend& backend, const Samples& samples) {
    samples.visit([&](const auto& rows) {
        if (rows.source == nullptr) check_view(backend, rows.view, "the data");
    });
}

void check_shape(Index rows, Index columns) {
    if (rows <= 0 || columns <= 0) throw DataError(fmt::format("the data is empty: it is {} × {}", rows, columns));
    if (rows == 1) throw DataError("the data has only 1 row, and one row has no variance");
}

void check_samples(backend::Backend& backend, const Samples& samples) {
    check_reachable(backend, samples);
    check_shape(samples.rows(), samples.columns());
}

void check_columns(Index columns, Index expected) {
    if (columns != expected) {
        throw InvalidArgument(fmt::format("the input has {} columns, but the model takes {}", columns, expected));
    }
}

void check_finite(backend::Backend& backend, const Samples& samples) {
    const Stage stage(backend, "finite check", sweep_of(backend, samples));
    if (const auto cell = backend.statistics->find_non_finite(samples)) {
        throw DataError(
            fmt::format("row {}, column {} (counting from 1) is NaN or infinite", cell->row + 1, cell->column + 1));
    }
}

void check_host_memory(double bytes, std::string_view what, std::string_view remedy) {
    constexpr double kNotWorthAsking = 1e7;
    if (bytes < kNotWorthAsking) return;
    if (const double free = backend::free_host_bytes(); bytes > free) {
        throw OutOfMemory(fmt::format("{} would take {:.3g} GB, but only {:.3g} GB of memory are free: {}", what,
                                      bytes / 1e9, free / 1e9, remedy));
    }
}

void report(const ProgressCallback& callback, const Progress& progress) {
    if (callback && !callback(progress)) {
        throw Cancelled(fmt::format("cancelled by the progress callback, in the {} stage", progress.stage));
    }
}

}  // namespace lowdim::methods
