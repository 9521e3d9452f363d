// Each choice between two strategies that only a GPU can settle. lowdim-bench times both sides of each.
#pragma once

#include <string>
#include <string_view>

namespace lowdim::cuda {

class Strategies {
public:
    /// `alternative` names the one choice to reverse, or is empty.
    explicit Strategies(std::string_view alternative);

    /// Whether cross-products are those of integers, given whether the card and the shape suggest it.
    bool integer_products(bool suggested) const {
        return alternative_ == "integers" || (suggested && alternative_ != "floats" && batched_products());
    }

    /// Cross-products of floats by a few batched GEMMs, and not by one SYRK for each slice. That does an eighth more
    /// arithmetic, but fills the GPU however few the columns are.
    bool batched_products() const { return alternative_ != "syrk"; }

    /// A few leading eigenvectors by `syevdx`, and not all of them by `syevd`.
    bool leading_eigenvectors() const { return alternative_ != "syevd"; }

    /// A few rows' scores from one kernel, and not from cuBLAS between two.
    bool fused_maps() const { return alternative_ != "cublas"; }

    /// Neighbours' candidates from TF32 products, and not float32 ones. That is faster, but leaves more to measure.
    bool tf32_candidates() const { return alternative_ != "float32"; }

    /// Each block of `sgd` adds up all the blocks' sums itself, and does not meet the others again to share that work.
    bool one_barrier() const { return alternative_ != "barriers"; }

private:
    std::string alternative_;
};

}  // namespace lowdim::cuda
