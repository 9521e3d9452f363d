// What a PCA's components mean. The names are FactoMineR's, and docs/analysis.md has the formulas.
#pragma once

#include "lowdim/pca.hpp"

namespace lowdim {

/// Each has a row for every component, and a column for every one of the data's.
struct ColumnShares {
    Matrix<double> loadings;       ///< the components times their scores' deviations, in scaled units
    Matrix<double> correlations;   ///< of the column with the score; 0 for a constant one
    Matrix<double> contributions;  ///< the column's share of the component: each row sums to 1
    Matrix<double> cos2;           ///< the component's share of the column's variance
};
LOWDIM_API ColumnShares column_shares(const Pca& pca);

/// Each has a row for every one of the data's, and a column for every component.
struct RowShares {
    Matrix<double> contributions;  ///< the share of the component that one such row has: the fitted rows' sum to 1
    Matrix<double> cos2;           ///< the component's share of the row's squared distance from the mean
};
LOWDIM_API RowShares row_shares(const Device& device, const Pca& pca, const Samples& data);

/// The places of the `count` entries of the largest magnitude, from the largest.
LOWDIM_API std::vector<Index> leading_entries(std::span<const double> values, Index count);

/// A warning, if the columns are not scaled and one of them holds nine tenths of the variance.
LOWDIM_API std::optional<std::string> doubt_about_units(const Pca& pca, std::span<const std::string> column_names = {});

}  // namespace lowdim
