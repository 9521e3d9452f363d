// The `conjugate` optimiser's loop, written once for both back ends.
//
// It runs on a team: one CPU thread, or one CUDA block among several that all hold the same vectors. A team has
//
//   for_each(f)      calls f(i) for every element i; a given i always goes to the same member
//   sum<N>(f)        the same, adding up the N numbers that f returns; every member gets the totals
//   multiply(p, q)   q = R p
#pragma once

#include <array>
#include <cmath>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

struct ConjugateRule {
    double tolerance = 0;  ///< stop when ‖Ru − λu‖ ≤ tolerance · λ + floor
    double floor = 0;
    Index max_steps = 0;
};

/// Where a node's training stands.
struct ConjugateState {
    Index steps = 0;
    bool converged = false;
    bool has_started = false;
    double lambda = 0;   ///< uᵀRu
    double last_gg = 0;  ///< the squared length of the last gradient
};

/// The loop's vectors, which lie one after another in memory.
struct ConjugateVectors {
    static constexpr int kCount = 5;

    double* weights;    ///< u, a unit vector
    double* image;      ///< R u
    double* descent;    ///< R u − λ u: downhill for the loss, along the unit sphere
    double* direction;  ///< p, orthogonal to u
    double* product;    ///< R p

    LOWDIM_PORTABLE ConjugateVectors(double* memory, Index size)
        : weights(memory),
          image(weights + size),
          descent(image + size),
          direction(descent + size),
          product(direction + size) {}
};

/// Starts from the unit vector along what row `node` of `weights` has outside the rows before it, which are trained.
template <class Team>
LOWDIM_PORTABLE ConjugateState start_node(Team& team, const ConjugateVectors& vectors, MatrixView<const double> weights,
                                          Index node) {
    double* u = vectors.weights;
    team.for_each([&](Index i) { u[i] = weights(node, i); });
    for (Index earlier = 0; earlier < node; ++earlier) {
        const double overlap = team.template sum<1>([&](Index i) { return std::array{u[i] * weights(earlier, i)}; })[0];
        team.for_each([&](Index i) { u[i] -= overlap * weights(earlier, i); });
    }
    const double length = std::sqrt(team.template sum<1>([&](Index i) { return std::array{u[i] * u[i]}; })[0]);
    team.for_each([&](Index i) { u[i] = length > 0 ? u[i] / length : 0; });

    team.multiply(u, vectors.image);
    const double lambda = team.template sum<1>([&](Index i) {
        vectors.descent[i] = vectors.direction[i] = 0;
        return std::array{u[i] * vectors.image[i]};
    })[0];
    return {.has_started = true, .lambda = lambda};
}

/// With tied weights a node's loss is trace R − uᵀRu. This descends it along Polak–Ribière directions with an exact
/// search on each great circle, at one product with R per step. It pauses once it has spent `budget` steps, and
/// returns whether the node is done.
///
/// It then leaves y in `image` such that R − u yᵀ − y uᵀ holds the second moments of what the node does not explain.
template <class Team>
LOWDIM_PORTABLE bool descend(Team& team, const ConjugateVectors& vectors, const ConjugateRule& rule,
                             ConjugateState& state, Index& budget) {
    double* u = vectors.weights;
    double* ru = vectors.image;
    double* g = vectors.descent;
    double* p = vectors.direction;
    double* rp = vectors.product;

    double& lambda = state.lambda;
    for (;; ++state.steps) {
        if (budget-- <= 0) return false;
        const auto [gg, g_last, pu] = team.template sum<3>([&](Index i) {
            const double last = g[i];
            g[i] = ru[i] - lambda * u[i];
            return std::array{g[i] * g[i], g[i] * last, p[i] * u[i]};
        });
        state.converged = std::sqrt(gg) <= rule.tolerance * std::abs(lambda) + rule.floor;
        if (state.converged || state.steps == rule.max_steps) break;

        const double beta = state.steps > 0 && gg > g_last ? (gg - g_last) / state.last_gg : 0;
        const double drift = pu;  // by rounding, p leans towards u
        state.last_gg = gg;
        team.for_each([&](Index i) { p[i] = g[i] + beta * (p[i] - drift * u[i]); });
        team.multiply(p, rp);

        // The best point of the circle through u and p is the top eigenvector of R restricted to their plane.
        const auto [pp, pg, prp] = team.template sum<3>([&](Index i) {
            return std::array{p[i] * p[i], p[i] * g[i], p[i] * rp[i]};
        });
        const double length = std::sqrt(pp);
        const double angle = std::atan2(2 * pg / length, lambda - prp / pp) / 2;
        const double cosine = std::cos(angle);
        const double sine = std::sin(angle);
        const double along = sine / length;
        const auto [uru, uu] = team.template sum<2>([&](Index i) {
            const double turned = cosine * p[i] - sine * length * u[i];  // p turns with u
            u[i] = cosine * u[i] + along * p[i];
            ru[i] = cosine * ru[i] + along * rp[i];
            p[i] = turned;
            return std::array{u[i] * ru[i], u[i] * u[i]};
        });
        lambda = uru / uu;
    }
    team.for_each([&](Index i) { ru[i] -= lambda / 2 * u[i]; });
    return true;
}

}  // namespace lowdim::backend
