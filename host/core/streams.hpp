#pragma once

#include <cstdint>

namespace lowdim {

/// Each use of random numbers has its own range of Philox streams, so that one seed can serve them all.
enum class Purpose : std::uint64_t {
    start_weights = 1,
    low_rank_columns,
    low_rank_rows,
    krylov_start,
    null_components,
    gaussian_rows,
    sparse_rows,
    sampled_pairs,
    swiss_roll_rows,
    embedding_start,
    hadamard_rounds,
    residual_probes,
    drawn_gaps,
    layout_start,
    layout_draws,
};

constexpr std::uint64_t stream(Purpose purpose, std::uint64_t index) {
    return static_cast<std::uint64_t>(purpose) << 56 | index;
}

}  // namespace lowdim
