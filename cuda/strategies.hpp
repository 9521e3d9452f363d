// Each choice between two strategies that only a GPU can settle. lowdim-bench times both sides of each.
#pragma once

#include <string>
#include <string_view>

#include "lowdim/error.hpp"

namespace lowdim::cuda {

struct Strategies {
    /// Cross-products of slices by a few batched GEMMs, and not by one SYRK for each slice. That does an eighth more
    /// arithmetic, but fills the GPU however few the columns are.
    bool batched_products;

    /// Neighbours' candidates from TF32 products, and not float32 ones. That is faster, but leaves more to measure.
    bool tf32_candidates;

    /// `alternative` names the one choice to reverse, or is empty.
    explicit Strategies(std::string_view alternative)
        : batched_products(alternative != "syrk"), tf32_candidates(alternative != "float32") {
        if (alternative.empty() || !batched_products || !tf32_candidates) return;
        throw InvalidArgument("`alternative` is '" + std::string(alternative) +
                              "', but must be 'syrk', 'float32' or empty");
    }
};

}  // namespace lowdim::cuda
