#pragma once

#include "lowdim/pca.hpp"
#include "methods/linear_model.hpp"

namespace lowdim::methods {

/// What PCA and truncated SVD share.
struct ComponentsState : LinearState {
    Index n_components() const override { return components.rows(); }
    std::optional<backend::Weights> weights(Backend& /*backend*/, Direction /*direction*/) const override {
        return {{components}};
    }
    void truncate(Index keep) override;
    void exchange(Archive& archive) override;

    std::optional<Convergence> convergence_if_any() const {
        return solver == PcaSolver::randomized ? std::optional(convergence) : std::nullopt;
    }

    Matrix<double> components;
    Index rows = 0;
    std::vector<double> explained_variance;
    std::vector<double> explained_variance_ratio;
    std::vector<double> singular_values;
    PcaSolver solver = PcaSolver::covariance;
    Convergence convergence;  ///< of `randomized`
};

/// The principal components that a model's own were turned from.
struct Rotated {
    Matrix<double> components;
    std::vector<double> variances;
    Matrix<double> rotation;  ///< from their standard scores to the model's
};

/// The components that rows can have. Weights that count as copies allow as many as those would.
inline Index most_components(Index rows, double count, Index columns) {
    return std::min(std::max<Index>(rows, std::llround(count)), columns);
}

struct PcaState final : ComponentsState {
    std::string_view kind() const override { return "pca"; }
    std::optional<backend::Weights> weights(Backend& backend, Direction direction) const override;
    Samples admit(Backend& backend, const Samples& given) const override;
    void truncate(Index keep) override;
    void exchange(Archive& archive) override;

    /// The matrix that takes z to scores of variance 1, or back.
    Matrix<double> standard_weights(Backend& backend, Direction direction) const;

    MatrixView<const double> principal_components() const { return rotated ? rotated->components : components; }
    std::span<const double> principal_variances() const { return rotated ? rotated->variances : explained_variance; }
    double count() const { return effective_rows.value_or(rows); }
    Index varying_components() const { return n_components() - std::ranges::count(explained_variance, 0); }
    double variance_left() const;
    double total_variance() const;
    GapModel gap_model() const;

    double noise_variance = 0;
    bool standardized = false;
    bool whitened = false;
    bool takes_gaps = false;
    std::optional<double> effective_rows;  ///< set if the rows had weights
    std::vector<double> residual_shape;  ///< Σλ² / (Σλ)² and Σλ³ / (Σλ)³ of the variances left out, if they are known
    std::optional<Rotated> rotated;
    std::optional<GapModel> gaps;  ///< set if the rows had any
};

/// The model of gaps that the first `factors` principal components make, with all that they leave as noise.
GapModel probabilistic_pca(const PcaState& pca, Index factors);

/// The scores, each over its deviation, on the host. One that has none is 0.
Matrix<double> standard_scores(const Device& device, const Pca& pca, const Samples& data);

}  // namespace lowdim::methods
