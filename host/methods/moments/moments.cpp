#include "lowdim/moments.hpp"

#include "methods/method.hpp"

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
std::vector<double> Moments::mean() const { return per_column(*state_, linalg::mean_of); }
std::vector<double> Moments::deviation() const { return per_column(*state_, linalg::deviation_of); }

Matrix<double> Moments::covariance() const {
    backend::Scaling centring = linalg::standardizing(*state_);
    for (backend::ColumnScale& column : centring) column.gain = column.gain > 0 ? 1 / column.prescale : 0;
    return linalg::second_moments(*backend::open_cpu({1}), *state_, centring);
}

Matrix<double> Moments::correlation() const {
    return linalg::second_moments(*backend::open_cpu({1}), *state_, linalg::standardizing(*state_));
}

Moments compute_moments(const Device& device, const Samples& samples, const ProgressCallback& progress) {
    check_samples(backend_of(device), samples);
    auto parts = linalg::measure(backend_of(device), samples, backend::Partition(samples.rows()), backend::Order::pairs,
                                 progress);
    return detail::Access::make<Moments>(std::make_shared<const backend::PartMoments>(std::move(parts.front())));
}

}  // namespace lowdim
