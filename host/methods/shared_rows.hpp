#pragma once

#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "lowdim/group.hpp"
#include "lowdim/progress.hpp"
#include "methods/row_subset.hpp"

namespace lowdim::methods {

/// The rows of all a group's ranks, as one of them sees them. With no group, one process has them all.
/// Every rank makes the same calls.
class SharedRows {
public:
    SharedRows(backend::Backend& backend, const Samples& share, Group* group = nullptr);

    backend::Backend& backend() const { return *backend_; }
    const Samples& share() const { return held_.samples; }
    bool is_first() const { return group_ == nullptr || group_->rank() == 0; }

    Index rows() const { return place_.total; }
    Index rows_before() const { return place_.before; }
    Index columns() const { return columns_; }
    Dtype dtype() const { return dtype_; }  ///< the coarsest that any rank has

    /// Whether the rows themselves take the place of their cross-products. Ranks can share only the products.
    bool is_wide() const { return group_ == nullptr && columns_ > rows(); }

    /// The same rows, in the device's memory if there is room.
    SharedRows held() const;

    /// `subset` is of this rank's share.
    SharedRows subset(RowSubset subset) const;

    /// Each part's moments over all the rows, on rank 0.
    std::vector<backend::PartMoments> measure(const backend::Partition& whole, backend::Order order,
                                              const ProgressCallback& progress, Dtype precision = Dtype::f32) const;

    /// Rank 0's values, on every rank.
    std::vector<double> broadcast(std::vector<double> values) const;

    /// Every rank's values in turn, on every rank.
    std::vector<double> pool(std::vector<double> values) const;

private:
    backend::Backend* backend_;
    Group* group_;
    backend::HeldSamples held_;
    Group::Place place_;
    Index columns_;
    Dtype dtype_;
};

}  // namespace lowdim::methods
