#pragma once

#include <array>

#include "methods/network/nodes.hpp"

namespace lowdim::methods {

/// How well the nodes so far predict each validation cell from the other cells of its row.
///
/// The plain MSE falls with every node, since a cell's own noise goes in and comes out again. This one rises once the
/// nodes hold only noise (Bro, Kjeldahl, Smilde and Kiers, 2008). Columns count by the inverse of their noise. Repeated
/// and independent ones do not count: the first would give each other away, and nothing predicts the second.
class HeldOutError {
public:
    explicit HeldOutError(const SplitData& data);

    /// Given the output weights of each node in turn, sets the vector whose products with the moments `add` will need.
    void probe(std::span<const double> decoder, std::span<double> vector);

    /// Takes in the next node that was probed. Returns whether it lies among the columns that count.
    bool add(std::span<const double> training_product, std::span<const double> validation_product);

    /// Entry k is for k nodes. It is scaled to start at the validation MSE.
    const std::vector<double>& curve() const { return curve_; }

    /// About what the best linear prediction would leave. It is 0 where the rows are too few to tell.
    double attainable() const { return attainable_; }

private:
    /// With z a weighted row and r what the nodes leave of it, the means of zⱼ², zⱼrⱼ and rⱼ² over one part.
    struct Sums {
        std::vector<double> zz;
        std::vector<double> zr;
        std::vector<double> rr;
    };

    void update(std::span<const double> product, Sums& sums) const;
    double error() const;

    std::vector<double> weights_;
    VectorStack basis_;         ///< orthonormal, of the weighted nodes that were probed and count
    std::vector<bool> counts_;  ///< for each node that was probed
    Index used_ = 0;            ///< of the basis, by the nodes that were added
    std::vector<double> room_;  ///< 1 − Pⱼⱼ, for the projection P on that basis
    Sums training_;
    Sums validation_;
    double unit_ = 0;
    double attainable_ = 0;
    std::vector<double> curve_;
};

}  // namespace lowdim::methods
