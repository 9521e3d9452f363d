// PCA as a textbook gives it, in plain float64 loops. It shares no code with the library.
#pragma once

#include "support/reference.hpp"

namespace test {

/// Less its means, and if it is to `standardize` divided by its deviations.
Grid scaled(const Grid& x, bool standardize);

/// The min(rows, columns) variances (divisor N − 1) and directions of centred rows, by one-sided Jacobi rotations.
Eigenpairs principal_axes(const Grid& centred);

/// Rows with means of 0, these singular values, and right singular vectors that mix all the columns.
Grid with_singular_values(lowdim::Index rows, lowdim::Index columns, const Vector& singular_values);

/// The count with the most evidence, by equation 30 of Minka's "Automatic choice of dimensionality for PCA".
lowdim::Index minka_count(const Vector& variances, lowdim::Index rows);

Grid identity(lowdim::Index size);

template <class Values>
Values first(const Values& values, lowdim::Index count) {
    return {values.begin(), values.begin() + count};
}

}  // namespace test
