#pragma once

#include "support/harness.hpp"
#include "support/lle_reference.hpp"

namespace test {

inline Grid swiss_roll(Index rows, double noise = 0.2, std::uint64_t seed = 0) {
    return to_grid(generate_swiss_roll<double>(Device::cpu(), {rows, noise, seed}).points);
}

inline Grid shifted(Grid x, double offset) {
    for (Vector& row : x) {
        for (double& value : row) value += offset;
    }
    return x;
}

inline Grid stacked(Grid top, const Grid& bottom) {
    top.insert(top.end(), bottom.begin(), bottom.end());
    return top;
}

inline IndexGrid lists_of(const Neighbors& neighbors) {
    IndexGrid lists;
    for (auto at = neighbors.rows.begin(); at != neighbors.rows.end(); at += neighbors.n_neighbors) {
        lists.emplace_back(at, at + neighbors.n_neighbors);
    }
    return lists;
}

template <Real T = double>
Lle lle_of(const Grid& x, const LleOptions& options = {}) {
    return fit_lle(device(), Data<T>(x).samples(), options);
}

/// Holds a model of a few distinct rows to the dense eigenvectors, signs included.
inline void check_embedding(const Lle& model, const Grid& x) {
    const Eigenpairs dense = eigenpairs(lle_matrix(dense_weights(x, x, model.n_neighbors(), model.reg())));
    const Vector values(dense.values.rbegin() + 1, dense.values.rbegin() + 1 + model.n_components());
    const Grid vectors(dense.vectors.rbegin() + 1, dense.vectors.rbegin() + 1 + model.n_components());
    CHECK(largest_difference(to_vector(model.eigenvalues()), values) < 1e-12);
    CHECK(std::abs(model.reconstruction_error() - dot(values, Vector(values.size(), 1))) < 1e-12);
    CHECK(largest_difference(transpose(to_grid(model.embedding())), vectors) < 1e-6);
    CHECK(model.residual() <= 1e-8);
}

}  // namespace test
