#include <array>
#include <numeric>

#include "methods/lle/state.hpp"

namespace lowdim {
namespace {

using methods::LleState;

const LleState& own(const Lle& model) { return methods::state_of<LleState>(model); }

const methods::Registration kLle("lle", methods::blank<LleState>);

}  // namespace

std::string_view name_of(LleVariant variant) {
    return std::array{"standard", "modified", "hessian", "ltsa"}.at(static_cast<std::size_t>(variant));
}

std::string LleState::why_no_weights() const {
    return fmt::format(
        "has linearly dependent steps to its neighbours, so a `reg` of {} leaves their weights undecided: raise it",
        reg);
}

Matrix<double> LleState::place(const NeighborIndex& training, const NeighborIndex::Query& query,
                               std::span<const Neighbor> neighbors) const {
    const Matrix<double> weights = training.solve(query, neighbors, {LocalProblem::weights, reg});
    Matrix<double> scores = zeros<double>(weights.rows(), n_components());
    for (Index row = 0; row < scores.rows(); ++row) {
        if (!std::isfinite(weights(row, 0))) throw RowError(row, why_no_weights());
        for (Index k = 0; k < n_neighbors; ++k)
            add_multiple(scores.row(row), weights(row, k), scores_of(neighbors[row * n_neighbors + k].row));
    }
    return scores;
}

void LleState::truncate(Index keep) {
    if (variant != LleVariant::standard) return EmbeddingState::truncate(keep);
    embedding = copy_as<double>(embedding.view().slice_columns(0, keep));
    eigenvalues.resize(keep);
}

void LleState::exchange(Archive& archive) {
    using enum LleVariant;
    EmbeddingState::exchange(archive);
    archive.expect(n_neighbors < distinct_rows(), "n_neighbors");
    archive.number("reg", reg, 0, kLargestReg);
    archive.number("residual", residual, 0);
    archive.vector("eigenvalues", eigenvalues, n_components(), 0);
    if (archive.has("variant", variant != standard)) archive.choice("variant", variant, {modified, hessian, ltsa});
}

template <>
struct methods::StateOf<Lle> {
    using Type = LleState;
};
template std::optional<Lle> Model::as() const;

LleVariant Lle::variant() const { return own(*this).variant; }
double Lle::reg() const { return own(*this).reg; }
std::span<const double> Lle::eigenvalues() const { return own(*this).eigenvalues; }
double Lle::reconstruction_error() const { return std::reduce(eigenvalues().begin(), eigenvalues().end()); }
double Lle::residual() const { return own(*this).residual; }

}  // namespace lowdim
