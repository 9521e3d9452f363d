#include "methods/shared_rows.hpp"

#include "methods/checks.hpp"
#include "methods/moments.hpp"
#include "methods/packed_moments.hpp"
#include "methods/pca/cost.hpp"

namespace lowdim::methods {
namespace {

std::string bytes_of(std::span<const double> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::vector<double> values_of(std::string_view bytes) {
    std::vector<double> values(bytes.size() / sizeof(double));
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    return values;
}

}  // namespace

SharedRows::SharedRows(backend::Backend& backend, const Samples& share, Group* group)
    : backend_(&backend),
      group_(group),
      held_{share},
      place_{0, share.rows()},
      columns_(share.columns()),
      dtype_(share.dtype()) {
    check_reachable(backend, share);
    if (group != nullptr) {
        place_ = group->place(share.rows());
        columns_ = std::ranges::max(group->gather(share.rows() > 0 ? share.columns() : 0));
        if (share.rows() > 0 && share.columns() != columns_) {
            throw DataError(
                fmt::format("this rank's rows have {} columns, but another's have {}", share.columns(), columns_));
        }
        dtype_ = group->place(share.dtype() == Dtype::f32 ? share.rows() : 0).total > 0 ? Dtype::f32 : Dtype::f64;
    }
    check_shape(rows(), columns_);
}

SharedRows SharedRows::held() const {
    SharedRows result = *this;
    if (share().rows() == 0) return result;
    if (backend::HeldSamples copy = backend_->storage->hold(share()); copy.storage) result.held_ = std::move(copy);
    return result;
}

SharedRows SharedRows::subset(RowSubset subset) const {
    SharedRows result = *this;
    result.held_ = subset_of(*backend_, held_, std::move(subset));
    const Index own = result.share().rows();
    result.place_ = group_ != nullptr ? group_->place(own) : Group::Place{0, own};
    return result;
}

std::vector<backend::PartMoments> SharedRows::measure(const backend::Partition& whole, backend::Order order,
                                                      const ProgressCallback& progress, Dtype precision) const {
    if (group_ == nullptr) return methods::measure(*backend_, share(), whole, order, progress, precision);
    if (order == backend::Order::pairs && !pca::core_fits(*backend_, columns_))
        throw OutOfMemory(pca::core_too_large(columns_));
    const std::string own = pack(share().rows() == 0 ? std::vector<backend::PartMoments>(whole.parts())
                                                     : methods::measure(*backend_, share(), whole.from(place_.before),
                                                                        order, progress, precision));
    return unpack(group_->reduce(own, [](std::string& lower, std::string_view higher) {
        std::vector<backend::PartMoments> total = unpack(lower);
        std::vector<backend::PartMoments> more = unpack(higher);
        for (std::size_t part = 0; part < total.size(); ++part) merge(total[part], std::move(more.at(part)));
        lower = pack(total);
    }));
}

std::vector<double> SharedRows::broadcast(std::vector<double> values) const {
    if (group_ == nullptr) return values;
    return values_of(group_->broadcast(bytes_of(values)));
}

std::vector<double> SharedRows::pool(std::vector<double> values) const {
    if (group_ == nullptr) return values;
    const auto append = [](std::string& lower, std::string_view higher) { lower += higher; };
    return values_of(group_->broadcast(group_->reduce(bytes_of(values), append)));
}

}  // namespace lowdim::methods
