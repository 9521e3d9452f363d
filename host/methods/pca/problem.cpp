#include "methods/pca/problem.hpp"

#include <cmath>
#include <numeric>

#include "linalg/subspace.hpp"
#include "methods/pca/count.hpp"

namespace lowdim::methods::pca {
namespace {

using backend::Order;

backend::PartMoments first_sweep(Operator& rows, bool from_gram, Dtype precision) {
    const bool with_products = from_gram && !rows.is_wide();
    // A single sweep is better off streamed: each block is uploaded while the one before it is multiplied.
    if (!with_products) rows.hold();
    if (from_gram && rows.is_wide()) rows.hold_whole();
    return rows.moments(with_products ? Order::pairs : Order::columns, precision);
}

}  // namespace

Problem::Problem(Operator& rows, const PcaOptions& options, bool from_gram)
    : backend_(rows.backend()),
      rows_(&rows),
      precision_(counts_by_rank(options.keep) ? Dtype::f64 : rows.dtype()),
      moments_(first_sweep(rows, from_gram, precision_)),
      has_products_(moments_.products.rows() > 0),
      columns_(moments_, rows.dtype(), options.standardize, rows.is_centred()) {
    columns_.effective_rows = rows.count();
}

Problem::Problem(Backend& device, Scatter scatter, Dtype precision, const PcaOptions& options)
    : backend_(device),
      precision_(precision),
      moments_(std::move(scatter.moments)),
      has_products_(true),
      columns_(moments_, scatter.dtype, options.standardize),
      standard_triangle_(std::move(scatter.root)) {
    for (Index j = 0; j < standard_triangle_.rows(); ++j) {
        multiply(standard_triangle_.row(j), columns_.standard[j].prescale);
        multiply(standard_triangle_.row(j), columns_.standard[j].gain);
    }
}

void Problem::raise_precision() {
    if (std::exchange(precision_, Dtype::f64) == Dtype::f32) has_products_ = false;
}

Matrix<double> Problem::gram(const backend::Scaling& scaling) {
    if (!is_wide()) {
        if (!std::exchange(has_products_, true)) moments_ = rows_->moments(Order::pairs, precision_);
        return second_moments(backend_, moments_, scaling);
    }
    rows_->hold_whole();
    std::vector<backend::RescaledLine> lines;
    for (Index i = 0; i < columns_.rows; ++i) lines.push_back({i, 1 / std::sqrt(static_cast<double>(columns_.rows))});
    Matrix<double> gram = rows_->row_products({scaling, precision_});
    backend_.rescale(gram, lines, gram);
    gram_diagonal_.resize(columns_.rows);
    backend_.copy(diagonal_of(gram), {gram_diagonal_.data(), columns_.rows, 1});
    return gram;
}

Matrix<double> Problem::root(const backend::Scaling& scaling) {
    if (is_wide()) rows_->hold_whole();

    // Scaling the columns of tall data scales those of its triangle, so one sweep serves every scaling.
    if (!is_wide() && standard_triangle_.rows() == 0) standard_triangle_ = rows_->triangle({columns_.standard});
    Matrix<double> lower = is_wide() ? rows_->triangle({scaling}) : copy_as<double>(standard_triangle_);
    for (Index j = 0; j < lower.rows(); ++j) {
        const double gain = is_wide() || scaling[j].gain == 0 ? 1 : scaling[j].gain / columns_.standard[j].gain;
        multiply(lower.row(j), gain / std::sqrt(static_cast<double>(columns_.rows)));
    }
    return transpose(lower);
}

Axes Problem::lifted(Axes axes, const backend::Scaling& scaling) const {
    if (!is_wide()) return axes;
    return {axes.values,
            [this, &scaling, of_gram = axes.vectors](Index count) {
                if (count == 0) return Matrix<double>(0, columns_.size());
                const Stage stage(backend_, "products");
                return orthonormalized(backend_, rows_->combine({scaling, precision_}, of_gram(count)));
            },
            axes.partial};
}

std::vector<double> Problem::gram_errors() const {
    if (has_products_) {
        std::vector<double> errors = product_errors(moments_);
        for (Index j = 0; j < columns_.size(); ++j) errors[j] *= std::pow(columns_.deviations[j], 2);
        return errors;
    }
    // The Gram matrix of rows has longer sums, and only its trace is known in float64.
    std::vector<double> errors = gram_diagonal_;
    const double bias = std::reduce(errors.begin(), errors.end()) / columns_.total_variance - 1;
    multiply(errors, std::max(3e-7, 2 * std::abs(bias)));
    return errors;
}

double Problem::variance_outside(MatrixView<const double> directions) const {
    return rows_->squared_residual({columns_.working, precision_}, directions) / static_cast<double>(columns_.rows);
}

bool Problem::multiplies_rows() const { return is_sparse() && is_wide() && backend_.cards() == 1; }

void Problem::multiply_by_data(MatrixView<const double> vectors, MatrixView<double> out) const {
    if (multiplies_rows()) return rows_->times_gram({columns_.working, precision_}, vectors, out);
    times_scatter(vectors, out);
}

void Problem::times_scatter(MatrixView<const double> vectors, MatrixView<double> out) const {
    rows_->times_scatter({columns_.working, precision_}, vectors, out);
}

}  // namespace lowdim::methods::pca
