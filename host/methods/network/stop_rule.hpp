#pragma once

#include <optional>

#include "methods/network/held_out.hpp"

namespace lowdim::methods {

struct Stop {
    Index nodes;  ///< to keep, which may be fewer than were trained
    StopReason reason;
};

/// Decides when a network has grown enough. It sees the network's own errors, and never the spectrum.
class StopRule {
public:
    StopRule(const SplitData& data, const NetworkOptions& options) : data_(data), options_(options) {
        if (!data.noise.empty()) held_out_.emplace(data);
    }

    /// As in `HeldOutError`, if the rule has any use for that.
    bool probes() const { return held_out_.has_value(); }
    void probe(std::span<const double> decoder, std::span<double> vector) { held_out_.value().probe(decoder, vector); }

    /// Takes in the node that `growth` now ends with, and the products of its probe.
    void see(const Growth& growth, std::span<const double> training_product,
             std::span<const double> validation_product);

    /// Nothing, if another node should be trained.
    std::optional<Stop> verdict(const Growth& growth) const;

    std::vector<double> held_out_mse() const { return held_out_ ? held_out_->curve() : std::vector<double>(); }

private:
    std::optional<Stop> by_min_gain(const Growth& growth, double min_gain) const;
    std::optional<Stop> by_held_out_cells(const Growth& growth, const HeldOutError& held_out) const;
    bool is_exhausted(const Growth& growth) const;
    bool is_drop(const Growth& growth, Index nodes, double next_gain) const;

    const SplitData& data_;
    const NetworkOptions& options_;
    std::optional<HeldOutError> held_out_;  ///< if the data's noise is known, as it must be without `min_gain`
    Index best_ = 0;                        ///< the nodes with the least held-out error
    Index idle_ = 0;                        ///< those since then that could have lowered it
    Index drop_ = 0;                        ///< the nodes before the last clear drop
};

}  // namespace lowdim::methods
