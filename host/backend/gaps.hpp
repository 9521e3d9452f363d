// The expectation step of a factor model, z = W t + noise of variance 1, for scaled rows z whose gaps are NaN.
#pragma once

#include "backend/formulas/gap_scores.hpp"
#include "backend/products.hpp"

namespace lowdim::backend {

struct GapTask {
    enum class Sums { none, moments, covariances };  ///< see `GapSystem::expect`

    GapSystem system() const { return {loadings.columns - 1}; }

    ScaledRows z;
    MatrixView<const double> loadings;  ///< W on the host, and then a column of zeros

    /// For each column, what a row's system loses with that cell; and last, the system of a row with no gap. It is on
    /// the host, and padded with zeros to a multiple of `kPadding` columns.
    MatrixView<const double> terms;
    static constexpr Index kPadding = 16;

    std::span<const double> weights;  ///< one for each row, if there are sums
    Sums sums;
    MatrixView<double> scores{};  ///< on the host, for each row's t and one entry more, unless it has no rows
};

/// Both are on the host.
struct GapSums {
    Matrix<double> lacking;   ///< for each column, the sum of the systems of the rows that lack it; and last, of all
    Matrix<double> products;  ///< for each column, the weighted sum of its cells times (t, 1)
};

class Gaps {
public:
    virtual ~Gaps() = default;
    virtual GapSums expect(const GapTask& task) = 0;
};

}  // namespace lowdim::backend
