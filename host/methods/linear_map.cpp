#include "methods/linear_map.hpp"

#include "methods/moments.hpp"
#include "methods/projection/projection.hpp"

namespace lowdim::methods {

using backend::Direction;

LinearMap LinearMap::of(const backend::PartMoments& moments, bool standardize) {
    LinearMap map;
    for (Index j = 0; j < std::ssize(moments.columns); ++j) {
        const backend::ColumnMoments& column = moments.columns[j];
        const double rounded = column.origin + column.offset;
        const double deviation = deviation_of(moments, j);
        map.mean.push_back(mean_of(moments, j));
        map.mean_remainder.push_back(((column.origin - rounded) + column.offset) / moments.prescale[j]);
        map.deviation.push_back(deviation);
        map.scale.push_back(standardize && deviation > 0 ? deviation : 1);
        if (deviation == 0 && column.low < column.high) map.screening.constant_columns.push_back(j);
    }
    return map;
}

backend::Scaling LinearMap::scaling(Direction direction) const {
    backend::Scaling scaling(input_columns(Direction::forward));
    for (std::size_t j = 0; j < mean.size(); ++j) {
        const double prescale = prescale_for(scale[j], Dtype::f64);
        const backend::ColumnScale column{prescale, mean[j] * prescale, mean_remainder[j] * prescale,
                                          1 / (scale[j] * prescale)};
        scaling[j] = direction == Direction::forward ? column : column.inverted();
    }
    return scaling;
}

Index LinearMap::input_columns(Direction direction) const {
    const bool forward = direction == Direction::forward;
    if (projection) return forward ? projection->recipe().columns : projection->recipe().n_components;
    return forward || !encoder ? std::ssize(mean) : encoder->rows();
}

Index LinearMap::output_columns(Direction direction) const {
    return input_columns(direction == Direction::forward ? Direction::backward : Direction::forward);
}

backend::Weights LinearMap::weights(backend::Backend& backend, Direction direction) const {
    if (projection) {
        if (direction == Direction::backward) return {projection->decoder(backend)};
        const auto generated = std::make_shared<const Matrix<double>>(projection->encoder(backend));
        return {.matrix = *generated, .storage = generated};
    }
    if (direction == Direction::backward) return {*decoder, whitening};
    backend::Weights weights{*encoder};
    for (const double divisor : whitening) weights.factors.push_back(divisor > 0 ? 1 / divisor : 0);
    return weights;
}

}  // namespace lowdim::methods
