// The methods as a textbook gives them, in plain float64 loops. They share no code with the library.
#pragma once

#include <cstdint>
#include <vector>

#include "lowdim/split.hpp"

namespace test {

using Vector = std::vector<double>;
using Grid = std::vector<Vector>;

/// Independent standard normals.
Grid cloud(lowdim::Index rows, lowdim::Index columns, unsigned seed = 1);

/// `rank` normal factors of falling weight, mixed into columns, plus noise.
Grid low_rank(lowdim::Index rows, lowdim::Index columns, lowdim::Index rank, double noise, unsigned seed = 1);

/// Correlated columns of full rank, on different scales and far from 0.
Grid awkward(lowdim::Index rows, lowdim::Index columns);

Grid times(Grid x, double factor);
Grid rows_in(const Grid& x, const std::vector<lowdim::Part>& parts, lowdim::Part part);

/// Infinite if the shapes differ or a value is NaN.
double largest_difference(const Vector& a, const Vector& b);
double largest_difference(const Grid& a, const Grid& b);

double dot(const Vector& a, const Vector& b);
Grid transpose(const Grid& a);
Grid product(const Grid& a, const Grid& b);

Vector means(const Grid& x);
Vector deviations(const Grid& x);

/// `x`, z-scaled as `fitted` dictates. A constant column is only centred.
Grid z_scores(const Grid& x, const Grid& fitted);

/// XᵀX/N
Grid second_moments(const Grid& x);

struct Eigenpairs {
    Vector values;  ///< largest first
    Grid vectors;   ///< one per row, its largest entry positive
};

/// By Jacobi's rotations.
Eigenpairs eigenpairs(Grid symmetric);

/// A network's weights, a node per row.
struct Weights {
    Grid u;
    Grid v;
};

/// The MSE with 0, 1, 2, ... of the nodes.
Vector mse_curve(const Grid& z, const Weights& weights);

/// Backpropagation for the last node, one row at a time, with a step after each batch.
void train_last_node(const Grid& z, Weights& weights, double rate, lowdim::Index batch_size, lowdim::Index epochs);

}  // namespace test
