// The moments of samples, in one sweep.
#pragma once

#include <functional>
#include <optional>

#include "backend/formulas/column_moments.hpp"
#include "backend/formulas/partition.hpp"
#include "lowdim/samples.hpp"

namespace lowdim::backend {

enum class Order {
    columns,  ///< each column's own moments
    pairs,    ///< and the cross-products
};

/// The moments of one part's rows, with each column multiplied by its prescale.
struct PartMoments {
    Index rows = 0;
    std::vector<double> prescale{};
    std::vector<ColumnMoments> columns{};

    /// Centred, and set only on and below the diagonal. Blocks of rows may be multiplied in float32, so the
    /// diagonal is less exact than `ColumnMoments::squares`.
    Matrix<double> products{};
    std::vector<double> diagonal{};  ///< of the products, if those are on a GPU

    /// Above 0 if the products are exact for the values rounded to so many bits of their column's range.
    int bits = 0;

    double product_with_itself(Index column) const {
        return products.memory() == Memory::host ? products(column, column) : diagonal[column];
    }
};

struct MomentsRequest {
    Partition partition;
    Order order = Order::columns;
    Dtype precision = Dtype::f64;                 ///< see `with_precision`
    std::vector<std::vector<double>> prescale{};  ///< for each part and column
    std::function<void(Index rows_done)> report{};
    Memory memory = Memory::host;  ///< for the products, which a back end may leave on the host all the same
};

struct Cell {
    Index row = 0;
    Index column = 0;
};

class Statistics {
public:
    virtual ~Statistics() = default;

    /// A value that is not finite leaves its column's `squares` not finite.
    virtual std::vector<PartMoments> moments(const Samples& samples, const MomentsRequest& request) = 0;

    /// The first in row order.
    virtual std::optional<Cell> find_non_finite(const Samples& samples) = 0;
};

}  // namespace lowdim::backend
