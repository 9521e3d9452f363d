#pragma once

#include "backend/explicit_columns.hpp"
#include "methods/linear_model.hpp"

namespace lowdim::methods {

/// From this many columns on, it pays to find those that count for nothing.
inline constexpr Index kManyColumns = 1 << 16;

/// A linear model's forward map, for sparse rows.
class SparseMap {
public:
    /// Its weights are still to be set. Only the `used` columns have any, unless that is empty.
    SparseMap(const Standardization& standardization, Index columns, std::span<const Index> used = {});
    SparseMap(const SparseMap&) = delete;
    SparseMap& operator=(const SparseMap&) = delete;

    /// The map of these weights, ready to apply.
    static std::shared_ptr<const SparseMap> of(Backend& backend, const Standardization& standardization,
                                               const backend::Weights& weights, Dtype dtype);

    /// The rows that the back end's map is to get, and the scaling that is left for it to do.
    Samples rows(Backend& backend, const Samples& given, Dtype dtype) const;
    const backend::Scaling& scaling() const { return explicit_.scaling(); }

    std::unique_ptr<backend::RowMap> map;

private:
    std::vector<SparseColumn> places_;
    backend::Scaling whole_;
    backend::ExplicitColumns explicit_;
};

}  // namespace lowdim::methods
