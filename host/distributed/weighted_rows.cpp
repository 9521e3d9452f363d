#include "distributed/weighted_rows.hpp"

#include <array>

#include "backend/samples.hpp"
#include "core/host_matrix.hpp"
#include "distributed/packing.hpp"
#include "linalg/moments.hpp"

namespace lowdim::distributed {
namespace {

/// Σw, Σw² and Σw³ over all the ranks, for each part. Their unit is a power of 2 near the largest weight, so none
/// overflows.
struct WeightSums {
    WeightSums(const SharedRows& rows, const backend::Partition& whole) {
        unit = std::ldexp(1.0, std::ilogb(std::ranges::max(rows.pool(std::array{largest_magnitude(rows.weights())}))));
        std::vector<double> own(9);
        for (Index i = 0; i < std::ssize(rows.weights()); ++i) {
            const double w = rows.weights()[i] / unit;
            add_multiple(std::span(own).subspan(3 * Index{whole.part_of(rows.rows_before() + i)}), w,
                         std::array{1.0, w, w * w});
        }
        const std::vector<double> all = rows.pool(own);
        for (std::size_t at = 0; at < all.size(); ++at) powers.at(at / 3 % 3).at(at % 3) += all[at];
    }

    double unit;
    std::array<std::array<double, 3>, 3> powers{};
};

}  // namespace

double count_of(const SharedRows& rows) {
    constexpr double kMostRows = 1e15;
    if (!rows.is_weighted()) return static_cast<double>(rows.rows());
    const WeightSums sums(rows, backend::Partition(rows.rows()));
    const auto [first, second, third] = sums.powers.front();
    const double count = std::clamp(first * sums.unit, first * first / second, kMostRows);
    if (count < 1 + 1e-9) refuse<DataError>("weights", "leave all but one row with no weight to speak of");
    return count;
}

WeightedRows::WeightedRows(const SharedRows& rows, const backend::Partition& whole, const HiddenScatter* hidden)
    : SharedRows(rows), whole_(whole), columns_of_x_(measure(whole, backend::Order::columns)), count_(count_of(rows)) {
    nonzeros_.reset();
    std::vector<double> factors = weights_by_part();
    if (is_weighted()) {
        share_ = centred(rows.share(), factors, nullptr);
        const std::vector<backend::PartMoments> shifts = measure(whole, backend::Order::columns);
        for (int part = 0; is_first() && part < whole.parts(); ++part) {
            for (Index j = 0; j < columns(); ++j)
                columns_of_x_[part].columns[j].offset += linalg::mean_of(shifts[part], j);
        }
    }
    for (double& factor : factors) factor = std::sqrt(factor);
    share_ = centred(rows.share(), std::move(factors), hidden);
}

/// This rank's weights, with a mean of 1 in each part.
std::vector<double> WeightedRows::weights_by_part() {
    effective_ = whole_.counts();
    std::vector<double> scaled(share_.rows(), 1);
    if (!is_weighted()) return scaled;
    const WeightSums sums(*this, whole_);
    for (Index i = 0; i < share_.rows(); ++i) {
        const int part = whole_.part_of(rows_before() + i);
        scaled[i] = weights()[i] / sums.unit / sums.powers.at(part)[0] * static_cast<double>(whole_.count(part));
    }
    const auto effective = [&](int part) {
        const auto [first, second, third] = sums.powers.at(part);
        return third > 0 ? std::max<Index>(std::llround(first * second / third), 2) : 0;
    };
    effective_ = {effective(0), effective(1), effective(2)};
    return scaled;
}

/// The rows less their parts' means so far, each times its factor. Hidden scatter follows them, as further rows.
Samples WeightedRows::centred(const Samples& rows, std::vector<double> factors, const HiddenScatter* hidden) {
    backend::Scaling centring;
    for (const backend::PartMoments& part : columns_of_x_) {
        for (std::size_t j = 0; is_first() && j < part.columns.size(); ++j)
            centring.push_back({part.prescale[j], part.columns[j].origin, part.columns[j].offset});
    }
    centring = values_of<backend::ColumnScale>(group_->broadcast(bytes_of<backend::ColumnScale>(centring)));
    factors_ = std::make_shared<const std::vector<double>>(std::move(factors));

    const auto edit = [centring, hidden, own = factors_, parts = whole_.from(rows_before())](Index i,
                                                                                             std::span<double> row) {
        const Index beyond = i - std::ssize(*own);
        const backend::ColumnScale* scales = &centring[beyond < 0 ? parts.part_of(i) * row.size() : 0];
        for (Index j = 0; j < std::ssize(row); ++j) {
            const auto [prescale, origin, offset, gain] = scales[j];
            if (beyond < 0) {
                row[j] = backend::scaled<backend::Direction::forward>(row[j], prescale, origin, offset, (*own)[i]);
            } else if (const Index k = beyond - std::ssize(row); k >= 0) {
                row[j] = prescale * hidden->shared(k, j);
            } else {
                row[j] = j == beyond ? prescale * hidden->own[j] : 0;
            }
        }
    };
    return edited(*backend_, rows, Dtype::f64, edit, hidden != nullptr ? columns() + hidden->shared.rows() : 0);
}

backend::PartMoments WeightedRows::of_x(backend::PartMoments of_y, int part) const {
    linalg::take_about_zero(*backend_, of_y);
    const backend::PartMoments& x = columns_of_x_[part];
    of_y.rows = x.rows;
    of_y.bits = 0;
    for (Index j = 0; j < columns(); ++j) {
        const double units = std::exchange(of_y.prescale[j], of_y.prescale[j] * x.prescale[j]);
        const auto [origin, offset, squares, low, high] = x.columns[j];
        of_y.columns[j] = {origin * units, offset * units, of_y.columns[j].squares, low, high};
    }
    return of_y;
}

Measured WeightedRows::measure_weighted(backend::Order order, Dtype precision, Memory memory) const {
    std::vector<backend::PartMoments> parts = measure(whole_, order, precision, memory);
    for (int part = 0; is_first() && part < whole_.parts(); ++part) parts[part] = of_x(std::move(parts[part]), part);
    return {std::move(parts), effective_, *factors_};
}

Measured measure_parts(const SharedRows& rows, const backend::Partition& whole, backend::Order order, Dtype precision,
                       Memory memory) {
    if (rows.is_weighted()) return WeightedRows(rows, whole).measure_weighted(order, precision, memory);
    return {rows.measure(whole, order, precision, memory), whole.counts()};
}

backend::PartMoments WeightedRows::moments(backend::Order order, Dtype precision) {
    return of_x(SharedRows::moments(order, precision), 0);
}

/// A solver's scaling of X centres it on μ, which Y is already.
backend::Scaling WeightedRows::for_y(const Form& z) const {
    backend::Scaling scaling;
    for (Index j = 0; j < columns(); ++j)
        scaling.push_back(
            {.prescale = z.scaling[j].prescale / columns_of_x_[0].prescale[j], .gain = z.scaling[j].gain});
    return scaling;
}

void WeightedRows::times_scatter(const Form& z, MatrixView<const double> vectors, MatrixView<double> out) {
    SharedRows::times_scatter({for_y(z)}, vectors, out);
}
double WeightedRows::squared_residual(const Form& z, MatrixView<const double> directions) {
    return SharedRows::squared_residual({for_y(z)}, directions);
}
Matrix<double> WeightedRows::triangle(const Form& z) { return SharedRows::triangle({for_y(z)}); }
Matrix<double> WeightedRows::row_products(const Form& z) { return SharedRows::row_products({for_y(z)}); }
Matrix<double> WeightedRows::combine(const Form& z, MatrixView<const double> weights) {
    return SharedRows::combine({for_y(z)}, weights);
}

}  // namespace lowdim::distributed
