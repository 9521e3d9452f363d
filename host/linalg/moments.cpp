#include "linalg/moments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "backend/samples.hpp"
#include "backend/stage.hpp"

namespace lowdim::linalg {
namespace {

using backend::ColumnMoments;
using backend::PartMoments;

ColumnMoments rescaled(const ColumnMoments& column, double factor) {
    return {column.origin * factor, column.offset * factor, column.squares * factor * factor, column.low, column.high};
}

bool all_finite(const std::vector<PartMoments>& parts) {
    return std::ranges::all_of(parts, [](const PartMoments& part) {
        return part.rows == 0 ||
               std::ranges::all_of(part.columns, [](const ColumnMoments& c) { return std::isfinite(c.squares); });
    });
}

double prescaled_deviation(const PartMoments& moments, Index column) {
    return std::sqrt(std::max(moments.columns[column].squares, 0.0) / static_cast<double>(moments.rows));
}

/// Whether the values differ as the results of two routes to one number do. Whole numbers are taken to be exact.
bool varies_only_by_rounding(const ColumnMoments& column) {
    constexpr int kMostUlps = 16;
    if (std::trunc(column.low) == column.low && std::trunc(column.high) == column.high) return false;
    const double size = std::max(std::abs(column.low), std::abs(column.high));
    return size >= std::numeric_limits<double>::min() &&
           column.high - column.low <= kMostUlps * (std::nextafter(size, HUGE_VAL) - size);
}

/// The deviation that a fit scales by.
double meant_deviation(const PartMoments& moments, Index column) {
    return varies_only_by_rounding(moments.columns[column]) ? 0 : prescaled_deviation(moments, column);
}

struct MeanAndDeviation {
    double mean = 0;
    double deviation = 0;
};

MeanAndDeviation after(const backend::ColumnScale& scale, const PartMoments& moments, Index column) {
    if (scale.gain == 0) return {};
    const double units = scale.prescale / moments.prescale[column];
    const ColumnMoments& own = moments.columns[column];
    return {((own.origin * units - scale.origin) + (own.offset * units - scale.offset)) * scale.gain,
            prescaled_deviation(moments, column) * units * scale.gain};
}

/// Rounding at random to a step δ adds independent noise, of a variance ν up to δ² / 4. That moves a variance λ by ν,
/// and by chance by 2√(λν / N). Both are well within 0.1% if λ is `kClearOfError` times this share of the column's own.
double rounding_as_error(const PartMoments& moments, Index column) {
    constexpr double kSixDeviations = 6 * 2 / 1e-3;
    const ColumnMoments& own = moments.columns[column];
    const double step = std::ldexp((own.high - own.low) * moments.prescale[column], 2 - moments.bits);
    const double noise = std::pow(step / prescaled_deviation(moments, column), 2) / 4;
    return noise * std::max(kSixDeviations * kSixDeviations / static_cast<double>(moments.rows) / kClearOfError, 1.0);
}

// Entry (i, j) of the second moments is the columns' correlation times their scaled deviations, plus the product of
// their scaled means. The correlation is normalised by the products' own diagonal, so a repeated column's is 1: to the
// last bits from products of floats, and to within the square of a step from those of integers.
std::vector<backend::RescaledLine> lines_of(const PartMoments& moments, const backend::Scaling& scaling) {
    std::vector<backend::RescaledLine> lines;
    for (Index j = 0; j < std::ssize(scaling); ++j) {
        const MeanAndDeviation scaled = after(scaling[j], moments, j);
        const double square = moments.product_with_itself(j);
        lines.push_back({j, square > 0 ? scaled.deviation / std::sqrt(square) : 0, scaled.mean});
    }
    return lines;
}

}  // namespace

double prescale_for(double size, Dtype precision) {
    if (size == 0) return 1;
    const int exponent = std::clamp(std::ilogb(size), -1000, 1000);  // ilogb(∞) is INT_MAX
    return std::abs(exponent) <= (precision == Dtype::f32 ? 40 : 400) ? 1 : std::ldexp(1.0, -exponent);
}

std::vector<PartMoments> measure(Backend& backend, const Samples& samples, const backend::Partition& partition,
                                 backend::Order order, const ProgressCallback& progress, Dtype precision,
                                 Memory memory) {
    backend::MomentsRequest request{
        .partition = partition,
        .order = order,
        .precision = precision,
        .prescale = std::vector(partition.parts(), std::vector(samples.columns(), 1.0)),
        .report =
            [&](Index rows_done) {
                report(progress, {"moments", rows_done, samples.rows()});
            },
        .memory = memory,
    };
    const double products_per_value = order == backend::Order::pairs ? static_cast<double>(samples.columns()) : 0;
    const Stage stage(backend, "moments", sweep_of(backend, samples, products_per_value, precision));
    std::vector<PartMoments> parts = backend.moments(samples, request);
    if (!all_finite(parts)) check_finite(backend, samples);

    // Columns in extreme units show themselves by their range, and cost a second sweep.
    const Dtype squared_in = order == backend::Order::pairs && precision == Dtype::f32 ? samples.dtype() : Dtype::f64;
    bool sweep_again = false;
    for (int part = 0; part < partition.parts(); ++part) {
        if (parts[part].rows == 0) continue;
        std::ranges::transform(parts[part].columns, request.prescale[part].begin(), [&](const ColumnMoments& column) {
            return prescale_for(column.high - column.low, squared_in);
        });
        sweep_again |= std::ranges::count(request.prescale[part], 1.0) < samples.columns();
    }
    if (!sweep_again) return parts;
    parts.clear();
    return backend.moments(samples, request);
}

void merge(PartMoments& total, PartMoments&& more) {
    if (total.rows == 0) {
        total = std::move(more);
    } else if (more.rows > 0) {
        merge(total, std::as_const(more));
    }
}

void merge(PartMoments& total, const PartMoments& more) {
    // Each side is first brought to the prescales that suit the rows of both.
    const Index columns = std::ssize(total.columns);
    std::vector<double> own(columns);
    std::vector<double> other(columns);
    std::vector<double> shifts(columns);
    for (Index j = 0; j < columns; ++j) {
        ColumnMoments& column = total.columns[j];
        const double range = std::max(column.high, more.columns[j].high) - std::min(column.low, more.columns[j].low);
        const double prescale = prescale_for(range, Dtype::f64);
        own[j] = prescale / std::exchange(total.prescale[j], prescale);
        other[j] = prescale / more.prescale[j];
        column = rescaled(column, own[j]);
        shifts[j] = backend::merge(column, total.rows, rescaled(more.columns[j], other[j]), more.rows);
    }
    const double weight = backend::merge_weight(total.rows, more.rows);
    for (Index i = 0; i < total.products.rows(); ++i) {
        for (Index j = 0; j <= i; ++j) {
            total.products(i, j) = total.products(i, j) * own[i] * own[j] + more.products(i, j) * other[i] * other[j] +
                                   weight * shifts[i] * shifts[j];
        }
    }
    total.rows += more.rows;
    total.bits = std::min(total.bits, more.bits);
}

void take_about_zero(Backend& backend, PartMoments& moments) {
    std::vector<backend::RescaledLine> lines;
    for (Index j = 0; j < std::ssize(moments.columns); ++j) {
        ColumnMoments& column = moments.columns[j];
        const double prescale = prescale_for(std::max(-column.low, column.high), Dtype::f64);
        const backend::RescaledLine line{j, prescale / moments.prescale[j],
                                         std::sqrt(moments.rows) * (mean_of(moments, j) * prescale)};
        column = {0, 0, backend::rescaled(column.squares, line, line), std::min(column.low, 0.0),
                  std::max(column.high, 0.0)};
        moments.prescale[j] = prescale;
        if (!moments.diagonal.empty()) moments.diagonal[j] = backend::rescaled(moments.diagonal[j], line, line);
        lines.push_back(line);
    }
    if (moments.products.rows() > 0) backend.rescale(moments.products, lines, moments.products);
}

double mean_of(const PartMoments& moments, Index column) {
    return (moments.columns[column].origin + moments.columns[column].offset) / moments.prescale[column];
}

double deviation_of(const PartMoments& moments, Index column) {
    return meant_deviation(moments, column) / moments.prescale[column];
}

backend::Scaling standardizing(const PartMoments& moments) {
    backend::Scaling scaling;
    for (Index j = 0; j < std::ssize(moments.columns); ++j) {
        const double deviation = meant_deviation(moments, j);
        scaling.push_back({moments.prescale[j], moments.columns[j].origin, moments.columns[j].offset,
                           deviation > 0 ? 1 / deviation : 0});
    }
    return scaling;
}

std::vector<double> product_errors(const PartMoments& moments) {
    constexpr double kLeast = 1e-7;  // since one square can be right by luck
    std::vector<double> errors(moments.columns.size(), kLeast);
    for (Index j = 0; j < moments.products.rows(); ++j) {
        const double squares = moments.columns[j].squares;
        if (squares <= 0) continue;
        errors[j] = moments.bits > 0 ? rounding_as_error(moments, j)
                                     : std::max(std::abs(moments.product_with_itself(j) / squares - 1), kLeast);
    }
    return errors;
}

bool outruns_float64_products(const PartMoments& moments, Dtype stored_as) {
    constexpr Index kTooFewToTell = 64;
    if (stored_as == Dtype::f64 || moments.rows < kTooFewToTell) return true;
    double widest = 0;  // the column of the largest variance, and its range
    double range = 0;
    for (Index j = 0; j < std::ssize(moments.columns); ++j) {
        const double deviation = deviation_of(moments, j);
        if (deviation > widest)
            std::tie(widest, range) = std::pair(deviation, moments.columns[j].high - moments.columns[j].low);
    }
    // One far row lies √rows deviations out.
    return range > std::min(20.0, 0.8 * std::sqrt(static_cast<double>(moments.rows))) * widest;
}

Matrix<double> second_moments(Backend& backend, const PartMoments& moments, const backend::Scaling& scaling) {
    Matrix<double> result = backend.square(std::ssize(scaling));
    backend.rescale(moments.products, lines_of(moments, scaling), result);
    return result;
}

std::vector<double> mean_squares(const PartMoments& moments, const backend::Scaling& scaling) {
    std::vector<double> squares;
    for (const backend::RescaledLine& line : lines_of(moments, scaling))
        squares.push_back(backend::rescaled(moments.product_with_itself(line.from), line, line));
    return squares;
}

}  // namespace lowdim::linalg
