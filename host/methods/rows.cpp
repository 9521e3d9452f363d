#include "methods/rows.hpp"

#include <fmt/format.h>

#include "lowdim/error.hpp"

namespace lowdim::methods {

bool may_be_held(const Samples& samples) {
    return samples.visit([](const auto& rows) { return rows.source == nullptr || rows.source->may_be_held(); });
}

void check_may_be_held(const Samples& samples) {
    if (may_be_held(samples)) return;
    throw OutOfMemory(
        fmt::format("this fit needs all {} × {} values at once, but they exceed their share of `memory`; raise that{}",
                    samples.rows(), samples.columns(),
                    samples.columns() > samples.rows() ? ". With more columns than rows, only z-scaling, projections "
                                                         "and randomized PCA with a count to `keep` can stream"
                                                       : ""));
}

AnyMatrix copy_to_host(backend::Backend& backend, const Samples& samples) {
    check_may_be_held(samples);
    return samples.visit([&]<Real T>(const backend::Rows<T>& rows) -> AnyMatrix {
        Matrix<T> copy(rows.view.rows, rows.view.columns);
        if (rows.source != nullptr) {
            rows.source->read(0, copy);
        } else {
            backend.storage->copy(backend::as_bytes(rows.view), backend::as_bytes(copy.view()));
        }
        return copy;
    });
}

backend::HeldSamples as_view(backend::Backend& backend, const backend::HeldSamples& held) {
    if (held.samples.visit([](const auto& rows) { return rows.source == nullptr; })) return held;
    const auto all = std::make_shared<AnyMatrix>(copy_to_host(backend, held.samples));
    return {*all, all};
}

Matrix<double> draw_rows(backend::Backend& backend, const Samples& samples, Index count, std::uint64_t seed,
                         const backend::Scaling& scaling) {
    const backend::Partition drawn({count, samples.rows() - count, 0}, seed);
    return backend.nearest_to(samples).maps->gather({samples, drawn, backend::Partition::kTraining, scaling});
}

}  // namespace lowdim::methods
