#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lowdim/neighbors/embedding.hpp"

namespace lowdim {

enum class LleVariant {
    standard,
    modified,  ///< several sets of weights for each row, so that `reg` matters little
    hessian,   ///< the coordinates that curve least, for a surface with little noise
    ltsa,      ///< local tangent space alignment
};

/// "standard", "modified", "hessian" or "ltsa".
LOWDIM_API std::string_view name_of(LleVariant variant);

struct LleOptions {
    Index n_neighbors = 10;
    Index keep = 2;                   ///< the dimensions of the embedding
    double reg = 1e-3;                ///< the share of its trace that is added to each local Gram matrix's diagonal
    bool standardize = false;         ///< z-scale the columns first
    bool allow_disconnected = false;  ///< only warn if the neighbours form several closed groups
    std::uint64_t seed = 0;           ///< of the eigensolver's start, which matters only where eigenvalues tie
    ProgressCallback progress{};
    LleVariant variant = LleVariant::standard;
    Search search = Search::exact;
};

/// Throws `InvalidArgument` for an option that no data could make valid. Every fit starts with this.
LOWDIM_API void check(const LleOptions& options);

/// A locally linear embedding (Roweis and Saul, 2000). Over the distinct rows, the columns of its `embedding` have mean
/// 0 and are orthonormal. A new row gets its neighbours' scores, by the weights that rebuild it from them.
class LOWDIM_API Lle : public Embedding {
public:
    LleVariant variant() const;
    double reg() const;

    /// Each component's squared residuals, smallest first: ‖y − Wy‖² in the standard kind. `reconstruction_error` is
    /// their sum.
    std::span<const double> eigenvalues() const;
    double reconstruction_error() const;

    /// The largest length of a step that shift-invert iteration would still add to a component.
    double residual() const;

private:
    friend struct detail::Access;
    using Embedding::Embedding;
};

/// Neighbours and weights are computed on the device, and the sparse eigenproblem on the CPU.
LOWDIM_API Lle fit_lle(const Device& device, const Samples& samples, const LleOptions& options = {});

/// The size of that fit, for `choose_device`.
LOWDIM_API double fit_operations(const Samples& samples, const LleOptions& options);

}  // namespace lowdim
