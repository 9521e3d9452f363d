#include "methods/pca/problem.hpp"

#include <cmath>
#include <numeric>

#include "methods/checks.hpp"
#include "methods/directions.hpp"
#include "methods/moments.hpp"
#include "methods/pca/count.hpp"
#include "methods/rows.hpp"
#include "methods/stage.hpp"
#include "methods/subspace.hpp"

namespace lowdim::methods::pca {
namespace {

using backend::Order;

backend::HeldSamples hold(backend::Backend& backend, const Samples& samples, bool from_core) {
    // A single sweep is better off streamed: each block is uploaded while the one before it is multiplied.
    if (from_core && samples.columns() <= samples.rows()) return {samples};
    const backend::HeldSamples held = backend.storage->hold(samples);
    // The core of wide samples is made from panels of columns, which a source cannot give.
    return from_core ? as_view(backend, held) : held;
}

}  // namespace

Problem::Problem(backend::Backend& device, const Samples& samples, const PcaOptions& options, bool from_core)
    : backend_(device),
      progress_(options.progress),
      precision_(counts_by_rank(options.keep) ? Dtype::f64 : samples.dtype()),
      held_(hold(device, samples, from_core)),
      moments_(sweep(from_core && samples.columns() <= samples.rows() ? Order::pairs : Order::columns)),
      has_products_(moments_->products.rows() > 0),
      columns_(*moments_, samples.dtype(), options.standardize) {}

Problem::Problem(backend::Backend& device, Scatter scatter, Dtype precision, const PcaOptions& options)
    : backend_(device),
      precision_(precision),
      moments_(std::make_shared<const backend::PartMoments>(std::move(scatter.moments))),
      has_products_(true),
      columns_(*moments_, scatter.dtype, options.standardize),
      standard_triangle_(std::move(scatter.root)) {
    for (Index j = 0; j < standard_triangle_.rows(); ++j) {
        multiply(standard_triangle_.row(j), columns_.standard[j].prescale);
        multiply(standard_triangle_.row(j), columns_.standard[j].gain);
    }
}

void Problem::raise_precision() {
    if (std::exchange(precision_, Dtype::f64) == Dtype::f32) has_products_ = false;
}

Matrix<double> Problem::core(const backend::Scaling& scaling) {
    if (!is_wide()) {
        if (!std::exchange(has_products_, true)) moments_ = sweep(Order::pairs);
        return second_moments(*moments_, scaling);
    }
    held_ = as_view(backend_, held_.value());
    const Stage stage(backend_, "Gram matrix", product_work(columns_.rows));
    Matrix<double> gram = backend_.products->gram(scaled(scaling));
    gram_diagonal_.clear();
    for (Index i = 0; i < gram.rows(); ++i) {
        for (Index j = 0; j <= i; ++j) gram(j, i) = gram(i, j) /= static_cast<double>(columns_.rows);
        gram_diagonal_.push_back(gram(i, i));
    }
    return gram;
}

Matrix<double> Problem::root(const backend::Scaling& scaling) {
    if (is_wide()) held_ = as_view(backend_, held_.value());
    const bool sweeps = is_wide() || standard_triangle_.rows() == 0;
    const Stage stage(backend_, "QR", sweeps ? product_work(2 * std::min(columns_.rows, columns_.size())) : Work());
    // Scaling the columns of tall data scales those of its triangle, so one sweep serves every scaling.
    if (!is_wide() && standard_triangle_.rows() == 0)
        standard_triangle_ = backend_.products->triangle(scaled(columns_.standard));
    Matrix<double> lower =
        is_wide() ? backend_.products->triangle(scaled(scaling)) : backend::copy_as<double>(standard_triangle_);
    for (Index j = 0; j < lower.rows(); ++j) {
        const double gain = is_wide() || scaling[j].gain == 0 ? 1 : scaling[j].gain / columns_.standard[j].gain;
        multiply(lower.row(j), gain / std::sqrt(static_cast<double>(columns_.rows)));
    }
    return backend::transpose(lower);
}

Axes Problem::lifted(Axes axes, const backend::Scaling& scaling) const {
    if (!is_wide()) return axes;
    return {axes.values, [this, &scaling, of_core = axes.vectors](Index count) {
                if (count == 0) return Matrix<double>(0, columns_.size());
                const Stage stage(backend_, "products", product_work(2 * count));
                Matrix<double> directions = backend_.products->combine(scaled(scaling), of_core(count));
                straighten(backend_, directions);
                return directions;
            }};
}

std::vector<double> Problem::core_errors() const {
    if (has_products_) {
        std::vector<double> errors = product_errors(*moments_);
        for (Index j = 0; j < columns_.size(); ++j) errors[j] *= std::pow(columns_.deviations[j], 2);
        return errors;
    }
    // A Gram matrix has longer sums, and only its trace is known in float64.
    std::vector<double> errors = gram_diagonal_;
    const double bias = std::reduce(errors.begin(), errors.end()) / columns_.total_variance - 1;
    multiply(errors, std::max(3e-7, 2 * std::abs(bias)));
    return errors;
}

double Problem::variance_outside(MatrixView<const double> directions) const {
    const Stage stage(backend_, "products", product_work(4 * directions.rows));
    const std::vector<double> errors =
        backend_.maps->errors(held_.value().samples, columns_.working, {directions}, {directions});
    return std::reduce(errors.begin(), errors.end()) / static_cast<double>(columns_.rows);
}

void Problem::times_scatter(MatrixView<const double> vectors, MatrixView<double> out) const {
    const Stage stage(backend_, "products", product_work(4 * vectors.rows));
    backend_.products->times_scatter(scaled(columns_.working), vectors, out);
}

std::shared_ptr<const backend::PartMoments> Problem::sweep(Order order) const {
    const Samples& samples = held_.value().samples;
    auto parts = measure(backend_, samples, backend::Partition(samples.rows()), order, progress_, precision_);
    return std::make_shared<const backend::PartMoments>(std::move(parts.front()));
}

Work Problem::product_work(Index operations_per_value) const {
    return sweep_of(backend_, held_.value().samples, static_cast<double>(operations_per_value), precision_);
}

backend::ScaledRows Problem::scaled(const backend::Scaling& scaling) const {
    return {held_.value().samples, scaling, precision_, [this](Index done, Index total) {
                report(progress_, {"products", done, total});
            }};
}

}  // namespace lowdim::methods::pca
