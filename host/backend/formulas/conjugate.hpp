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

struct ConjugateResult {
    Index steps = 0;
    bool converged = false;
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

/// With tied weights a node's loss is trace R − uᵀRu. This descends it from the unit vector in `weights`, along
/// Polak–Ribière directions with an exact search on each great circle, at one product with R per step.
///
/// It leaves y in `image` such that R − u yᵀ − y uᵀ holds the second moments of what the node does not explain.
template <class Team>
LOWDIM_PORTABLE ConjugateResult descend(Team& team, const ConjugateVectors& vectors, const ConjugateRule& rule) {
    double* u = vectors.weights;
    double* ru = vectors.image;
    double* g = vectors.descent;
    double* p = vectors.direction;
    double* rp = vectors.product;

    team.multiply(u, ru);
    double lambda = team.template sum<1>([&](Index i) {
        g[i] = p[i] = 0;
        return std::array{u[i] * ru[i]};
    })[0];

    ConjugateResult result;
    for (double last_gg = 0;; ++result.steps) {
        const auto [gg, g_last, pu] = team.template sum<3>([&](Index i) {
            const double last = g[i];
            g[i] = ru[i] - lambda * u[i];
            return std::array{g[i] * g[i], g[i] * last, p[i] * u[i]};
        });
        result.converged = std::sqrt(gg) <= rule.tolerance * std::abs(lambda) + rule.floor;
        if (result.converged || result.steps == rule.max_steps) break;

        const double beta = result.steps > 0 && gg > g_last ? (gg - g_last) / last_gg : 0;
        const double drift = pu;  // by rounding, p leans towards u
        last_gg = gg;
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
    return result;
}

}  // namespace lowdim::backend
