// The `sgd` optimiser's loop, written once for both back ends.
//
// The frozen nodes map a row x to P x, where P = Σ vⱼuⱼᵀ. The new node gives h = u·x and leaves the error
// e = x − P x − h v. A batch moves its weights down the summed gradient of ½‖e‖²:
//
//   u += rate · Σ (e·v) x          v += rate · Σ h e
//
// Here e·v = b·x with b = (I − P)ᵀv − ‖v‖²u, and Σ h e = (I − P) Σ h x − v Σ h². So the rows enter only through
// s = Σ (u·x) x and t = Σ (b·x) x, and a row costs the same however many nodes are frozen.
//
// The team is as in conjugate.hpp. In place of `multiply` it has
//
//   add_products(begin, end, vectors)   adds those rows' terms to s and t
//   subtract_frozen(read, write, x)     x −= Σⱼ (readⱼ·x) writeⱼ
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "backend/formulas/portable.hpp"

namespace lowdim::backend {

struct SgdRule {
    double learning_rate = 0;
    Index batch_size = 0;
    Index rows = 0;         ///< in an epoch
    double tolerance = 0;   ///< stop when an epoch changes the MSE by no more than this,
    Index patience = 0;     ///< but not on the opening plateau before this many epochs
    double divergence = 0;  ///< a node that adds this much to the MSE has diverged
};

enum class SgdPhase { running, converged, diverged };

struct SgdStatus {
    SgdPhase phase = SgdPhase::running;
    Index epochs = 0;
    double gain = 0;       ///< the squared error that the node has removed so far in this epoch
    double last_gain = 0;  ///< the MSE that it removed in the last one
};

/// The loop's vectors, which lie one after another in memory.
struct SgdVectors {
    static constexpr int kCount = 5;

    double* u;
    double* v;
    double* b;
    double* s;
    double* t;

    LOWDIM_PORTABLE SgdVectors(double* memory, Index size)
        : u(memory), v(u + size), b(v + size), s(b + size), t(s + size) {}
};

/// The frozen nodes' weights, a node per row.
struct FrozenNodes {
    MatrixView<const double> encoder;
    MatrixView<const double> decoder;
};

namespace sgd {

template <class Team>
LOWDIM_PORTABLE void begin_batch(Team& team, const SgdVectors& node, const FrozenNodes& frozen) {
    const double vv = team.template sum<1>([&](Index i) {
        node.b[i] = node.v[i];
        node.s[i] = node.t[i] = 0;
        return std::array{node.v[i] * node.v[i]};
    })[0];
    team.subtract_frozen(frozen.decoder, frozen.encoder, node.b);
    team.for_each([&](Index i) { node.b[i] -= vv * node.u[i]; });
}

/// Steps the weights, and returns the squared error that the node removed from the batch.
template <class Team>
LOWDIM_PORTABLE double end_batch(Team& team, const SgdVectors& node, const FrozenNodes& frozen, double rate) {
    const auto totals = team.template sum<3>([&](Index i) {
        return std::array{node.u[i] * node.s[i], node.b[i] * node.s[i], node.v[i] * node.v[i]};
    });
    const double hh = totals[0];
    team.subtract_frozen(frozen.encoder, frozen.decoder, node.s);
    team.for_each([&](Index i) {
        node.u[i] += rate * node.t[i];
        node.v[i] += rate * (node.s[i] - hh * node.v[i]);
    });
    return 2 * totals[1] + totals[2] * hh;
}

/// The loss is as flat at the start, where u·v is near 0, as at the minimum, where u·v is 1.
template <class Team>
LOWDIM_PORTABLE void end_epoch(Team& team, const SgdVectors& node, const SgdRule& rule, SgdStatus& status) {
    const double uv = team.template sum<1>([&](Index i) { return std::array{node.u[i] * node.v[i]}; })[0];
    const double gain = status.gain / static_cast<double>(rule.rows);
    const bool flat = status.epochs > 0 && std::abs(gain - status.last_gain) <= rule.tolerance;
    const bool at_minimum = std::abs(uv - 1) < 0.1;
    const bool nothing_to_find = uv < 0.5 && status.epochs >= rule.patience;
    const bool bounded = gain > -rule.divergence && std::abs(uv) < 1e6;  // false for NaN too
    if (!bounded) status.phase = SgdPhase::diverged;
    if (bounded && flat && (at_minimum || nothing_to_find)) status.phase = SgdPhase::converged;
    ++status.epochs;
    status.last_gain = gain;
    status.gain = 0;
}

}  // namespace sgd

/// Trains on `count` rows of the epoch, from row `first`. The team holds just those, and numbers them from 0.
/// A batch may span several calls.
template <class Team>
LOWDIM_PORTABLE void train_on_rows(Team& team, const SgdVectors& node, const FrozenNodes& frozen, const SgdRule& rule,
                                   Index first, Index count, SgdStatus& status) {
    const Index last = first + count;
    for (Index batch = first - first % rule.batch_size; batch < last; batch += rule.batch_size) {
        const Index batch_end = std::min(batch + rule.batch_size, rule.rows);
        if (batch >= first) sgd::begin_batch(team, node, frozen);
        team.add_products(std::max(batch, first) - first, std::min(batch_end, last) - first, node);
        if (batch_end <= last) status.gain += sgd::end_batch(team, node, frozen, rule.learning_rate);
    }
    if (last == rule.rows) sgd::end_epoch(team, node, rule, status);
}

}  // namespace lowdim::backend
