// Which rows do not belong with those that a PCA was fitted on. docs/analysis.md has the formulas.
#pragma once

#include "lowdim/pca.hpp"

namespace lowdim {

struct OutlierOptions {
    double confidence = 0.99;  ///< the share of normal rows that stays within each limit
    bool fitted = false;       ///< whether the rows are those of the fit, which lie closer than new ones
};

/// Throws `InvalidArgument` unless the confidence lies between 0.5 and 1.
LOWDIM_API void check(const OutlierOptions& options);

/// A limit is infinite where the fit had too few rows to set it.
struct OutlierLimits {
    bool exceeded_by(double row_t2, double row_q) const { return row_t2 > t2 || (q && row_q > *q); }

    double t2 = 0;
    std::optional<double> q;  ///< unset if the fit did not measure it: see `PcaOptions::limits`
};
LOWDIM_API OutlierLimits outlier_limits(const Pca& pca, const OutlierOptions& options = {});

struct Outliers {
    bool is_outside(Index row) const { return limits.exceeded_by(t2[row], q[row]); }

    std::vector<double> t2;  ///< Hotelling's T²: how far each row lies along the components
    std::vector<double> q;   ///< its squared distance from them, in scaled units
    OutlierLimits limits;
};
LOWDIM_API Outliers find_outliers(const Device& device, const Pca& pca, const Samples& data,
                                  const OutlierOptions& options = {});

/// Each column's part in each row's T² and Q, to which they sum. A part of T² may be negative.
struct OutlierCauses {
    Matrix<double> t2;
    Matrix<double> q;
};
LOWDIM_API OutlierCauses outlier_causes(const Device& device, const Pca& pca, const Samples& data);

}  // namespace lowdim
