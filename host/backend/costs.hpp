#pragma once

#include <cmath>

#include "lowdim/matrix.hpp"

namespace lowdim::backend {

struct Extent {
    double rows;
    double columns;
    double nonzeros;
};

/// How long a device's steps take, in operations at its rate for a large matrix product. The defaults are the CPU's.
struct Costs {
    double gram_term = 1;          ///< each of the rows × columns × order terms of a Gram matrix
    double swept_value = 0;        ///< each value of a sweep, beyond its products
    double sweep = 0;              ///< the launches and waits of a sweep
    double eigensolver_row = 0;    ///< those of each step of a reduction to tridiagonal form
    double eigensolver_cube = 20;  ///< that reduction is bound by memory

    double sparse_term = 80;    ///< each product of two entries of a sparse row; infinite if rows are expanded
    double sparse_value = 2.5;  ///< an entry of a sparse sweep, in values of a dense one

    /// The centred products of the columns, by the cheaper of the two routes.
    double dense_pairs(const Extent& x) const { return x.rows * x.columns * x.columns * gram_term; }
    double sparse_pairs(const Extent& x) const { return x.nonzeros * (x.nonzeros / x.rows + 1) / 2 * sparse_term; }

    double eigensolver(Index order) const {
        return eigensolver_row * static_cast<double>(order) + eigensolver_cube * std::pow(order, 3);
    }
};

}  // namespace lowdim::backend
