#pragma once

#include "cpu/maps/scaled_products.hpp"

namespace lowdim::cpu {

/// Forward, rows are scaled and then multiplied by the weights, if there are any. Backward it is the other way round.
template <Real T>
class LinearMap final : public backend::RowMap {
public:
    LinearMap(backend::Direction direction, const backend::Scaling& scaling, Panels<T> weights)
        : direction_(direction), scaling_(scaling), weights_(std::move(weights)) {}

    bool apply(const backend::MapTask& task) const override;

private:
    bool map_rows(const Samples& from, MatrixView<T> to, int threads) const;

    backend::Direction direction_;
    ScalingArrays scaling_;
    Panels<T> weights_;
};

}  // namespace lowdim::cpu
