#include "methods/moments.hpp"

#include <algorithm>
#include <cmath>

#include "lowdim/moments.hpp"
#include "methods/checks.hpp"

namespace lowdim::methods {
namespace {

using backend::ColumnMoments;
using backend::PartMoments;

/// 1 if the column's deviations can be squared and summed with no overflow or underflow, and else a power of two
/// that brings its range near 1.
double prescale_for(const ColumnMoments& column, bool squared_in_float32) {
    if (column.low == column.high) return 1;
    const double range = column.high - column.low;
    const int exponent = std::clamp(std::ilogb(range), -1000, 1000);  // ilogb(∞) is INT_MAX
    return std::abs(exponent) <= (squared_in_float32 ? 40 : 400) ? 1 : std::ldexp(1.0, -exponent);
}

bool all_finite(const std::vector<PartMoments>& parts) {
    return std::ranges::all_of(parts, [](const PartMoments& part) {
        return std::ranges::all_of(part.columns, [](const ColumnMoments& c) { return std::isfinite(c.squares); });
    });
}

double prescaled_deviation(const PartMoments& moments, Index column) {
    return std::sqrt(std::max(moments.columns[column].squares, 0.0) / static_cast<double>(moments.rows));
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

}  // namespace

std::vector<PartMoments> measure(backend::Backend& backend, const Samples& samples, const backend::Partition& partition,
                                 backend::Order order, const ProgressCallback& progress) {
    backend::MomentsRequest request{
        .partition = partition,
        .order = order,
        .prescale = std::vector(partition.parts(), std::vector(samples.columns(), 1.0)),
        .report =
            [&](Index rows_done) {
                report(progress, {"moments", rows_done, partition.rows()});
            },
    };
    std::vector<PartMoments> parts = backend.statistics->moments(samples, request);
    if (!all_finite(parts)) check_finite(backend, samples);

    // Columns in extreme units show themselves by their range, and cost a second sweep.
    const bool squared_in_float32 = order == backend::Order::pairs && samples.dtype() == Dtype::f32;
    bool sweep_again = false;
    for (int part = 0; part < partition.parts(); ++part) {
        std::ranges::transform(parts[part].columns, request.prescale[part].begin(),
                               [&](const ColumnMoments& column) { return prescale_for(column, squared_in_float32); });
        sweep_again |= request.prescale[part] != parts[part].prescale;
    }
    if (!sweep_again) return parts;
    parts.clear();
    return backend.statistics->moments(samples, request);
}

double mean_of(const PartMoments& moments, Index column) {
    return (moments.columns[column].origin + moments.columns[column].offset) / moments.prescale[column];
}

double deviation_of(const PartMoments& moments, Index column) {
    return prescaled_deviation(moments, column) / moments.prescale[column];
}

backend::Scaling standardizing(const PartMoments& moments) {
    backend::Scaling scaling;
    for (Index j = 0; j < std::ssize(moments.columns); ++j) {
        const double deviation = prescaled_deviation(moments, j);
        scaling.push_back({moments.prescale[j], moments.columns[j].origin, moments.columns[j].offset,
                           deviation > 0 ? 1 / deviation : 0});
    }
    return scaling;
}

double mean_square(const PartMoments& moments, Index column, const backend::ColumnScale& scale) {
    const auto [mean, deviation] = after(scale, moments, column);
    return mean * mean + deviation * deviation;
}

Matrix<double> second_moments(const PartMoments& moments, const backend::Scaling& scaling) {
    // Entry (i, j) is the columns' correlation times their scaled deviations, plus the product of their scaled means.
    // The correlation is normalised by the products' own diagonal, so a repeated column's is 1 to the last bits.
    const Index columns = std::ssize(scaling);
    std::vector<double> factor(columns);
    std::vector<double> mean(columns);
    for (Index j = 0; j < columns; ++j) {
        const MeanAndDeviation scaled = after(scaling[j], moments, j);
        mean[j] = scaled.mean;
        if (moments.products(j, j) > 0) factor[j] = scaled.deviation / std::sqrt(moments.products(j, j));
    }

    Matrix<double> result(columns, columns);
    for (Index i = 0; i < columns; ++i) {
        for (Index j = 0; j <= i; ++j) {
            result(i, j) = result(j, i) = moments.products(i, j) * factor[i] * factor[j] + mean[i] * mean[j];
        }
    }
    return result;
}

}  // namespace lowdim::methods

namespace lowdim {
namespace {

std::vector<double> per_column(const backend::PartMoments& moments,
                               double (*value)(const backend::PartMoments&, Index)) {
    std::vector<double> values(moments.columns.size());
    for (Index j = 0; j < std::ssize(values); ++j) values[j] = value(moments, j);
    return values;
}

}  // namespace

Index Moments::rows() const { return state_->rows; }
Index Moments::columns() const { return std::ssize(state_->columns); }
std::vector<double> Moments::mean() const { return per_column(*state_, methods::mean_of); }
std::vector<double> Moments::deviation() const { return per_column(*state_, methods::deviation_of); }

Matrix<double> Moments::covariance() const {
    backend::Scaling centring = methods::standardizing(*state_);
    for (backend::ColumnScale& column : centring) column.gain = 1 / column.prescale;
    return methods::second_moments(*state_, centring);
}

Matrix<double> Moments::correlation() const {
    return methods::second_moments(*state_, methods::standardizing(*state_));
}

Moments compute_moments(const Device& device, const Samples& samples, const ProgressCallback& progress) {
    methods::check_samples(device.backend(), samples);
    auto parts = methods::measure(device.backend(), samples, backend::Partition(samples.rows()), backend::Order::pairs,
                                  progress);
    return Moments(std::make_shared<const backend::PartMoments>(std::move(parts.front())));
}

}  // namespace lowdim
