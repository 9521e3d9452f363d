// A linear model whose weights are the caller's own.
#include <cmath>

#include "methods/linear_model.hpp"

namespace lowdim {
namespace {

struct GivenWeights final : methods::LinearState {
    std::string_view kind() const override { return "linear"; }
    Index n_components() const override { return encoder.rows(); }
    std::optional<backend::Weights> weights(Backend& /*backend*/, backend::Direction direction) const override {
        return {{direction == backend::Direction::forward ? encoder : decoder}};
    }
    void exchange(Archive& /*archive*/) override {
        throw InvalidArgument("a model whose weights no fit could have given cannot be saved or shortened");
    }

    Matrix<double> encoder;
    Matrix<double> decoder;
};

}  // namespace

LinearModel LinearModel::of(std::span<const double> mean, std::span<const double> scale,
                            MatrixView<const double> encoder, MatrixView<const double> decoder, const Steps& steps) {
    const Index columns =
        steps.any() ? (steps.kept.empty() ? steps.columns : std::ssize(steps.kept)) : std::ssize(mean);
    const std::array widths{std::ssize(mean), std::ssize(scale), encoder.columns, decoder.columns};
    if (columns == 0 || std::ranges::count(widths, columns) < std::ssize(widths) || encoder.rows != decoder.rows) {
        fail<InvalidArgument>("{} means, {} scales, an encoder of {} × {} and a decoder of {} × {} make no model",
                              mean.size(), scale.size(), encoder.rows, encoder.columns, decoder.rows, decoder.columns);
    }
    const auto state = std::make_shared<GivenWeights>();
    state->standardization = {
        {mean.begin(), mean.end()}, std::vector<double>(columns), {scale.begin(), scale.end()}, {}};
    state->encoder = copy_as<double>(encoder);
    state->decoder = copy_as<double>(decoder);
    state->steps = steps;

    const auto are_finite = [](std::span<const double> values) {
        return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
    };
    const std::size_t weights = encoder.rows * columns;
    if (!are_finite(mean) || !are_finite(scale) || std::ranges::min(scale) <= 0 ||
        !are_finite({state->encoder.data(), weights}) || !are_finite({state->decoder.data(), weights}))
        throw InvalidArgument("the means and weights of a model must be finite, and its scales above 0");
    return detail::Access::make<LinearModel>(state);
}

}  // namespace lowdim
