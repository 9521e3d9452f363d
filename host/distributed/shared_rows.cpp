#include "distributed/shared_rows.hpp"

#include <numeric>

#include "backend/explicit_columns.hpp"
#include "backend/samples.hpp"
#include "backend/stage.hpp"
#include "core/host_matrix.hpp"
#include "distributed/packing.hpp"
#include "linalg/moments.hpp"

namespace lowdim::distributed {

using backend::Order;
using backend::PartMoments;

SharedRows::SharedRows(Group& group, Backend& backend, const Samples& share, ProgressCallback progress)
    : group_(&group), backend_(&backend), share_(share), progress_(std::move(progress)), place_{} {
    check_reachable(backend, share);
    if (is_alone()) check_shape(share.rows(), share.columns());
    place_ = group.place(share.rows());
    columns_ = std::ranges::max(group.gather(share.rows() > 0 ? share.columns() : 0));
    if (share.rows() > 0 && share.columns() != columns_)
        fail<DataError>("this rank's rows have {} columns, but another's have {}", share.columns(), columns_);
    dtype_ = group.place(share.dtype() == Dtype::f32 ? share.rows() : 0).total > 0 ? Dtype::f32 : Dtype::f64;
    if (group.place(share.is_sparse() ? 1 : 0).total > 0) nonzeros_ = group.place(share.nonzeros()).total;
    check_shape(rows(), columns_);
}

std::vector<PartMoments> SharedRows::measure(const backend::Partition& whole, Order order, Dtype precision,
                                             Memory memory) const {
    if (order == Order::pairs && (!is_alone() || nonzeros_))
        linalg::check_gram_fits(*backend_, columns_, nonzeros_.has_value());
    std::vector<PartMoments> own(whole.parts());
    try {
        if (share_.rows() > 0)
            own = linalg::measure(*backend_, share_, whole.from(place_.before), order, progress_, precision,
                                  is_alone() ? memory : Memory::host);
    } catch (const RowError& error) {
        throw error.after(place_.before);
    }
    if (is_alone()) return own;
    return unpack(group_->reduce(pack(std::exchange(own, {})), [](std::string& lower, std::string_view higher) {
        std::vector<PartMoments> total = unpack(lower);
        std::vector<PartMoments> more = unpack(higher);
        for (std::size_t part = 0; part < total.size(); ++part) linalg::merge(total[part], std::move(more.at(part)));
        lower = pack(total);
    }));
}

std::vector<double> SharedRows::broadcast(std::span<const double> values) const {
    return values_of<double>(group_->broadcast(bytes_of(values)));
}

std::vector<double> SharedRows::pool(std::span<const double> values) const {
    const auto append = [](std::string& lower, std::string_view higher) { lower += higher; };
    return values_of<double>(group_->broadcast(group_->reduce(bytes_of(values), append)));
}

// ---- Rank 0 announces each product, and the other ranks then make the same call.

void SharedRows::lead(const std::function<void()>& solve) {
    if (is_first()) solve();
    announce(Request::done, {{}});
    while (!is_first() && serve()) {
    }
}

void SharedRows::announce(Request request, const Form& z, const Samples& vectors) const {
    if (is_alone() || !is_first()) return;
    std::vector<double> values(vectors.rows() * vectors.columns());
    if (!values.empty()) backend_->copy(vectors, {values.data(), vectors.rows(), vectors.columns()});
    group_->broadcast({static_cast<char>(request), static_cast<char>(z.precision)});
    group_->broadcast(bytes_of<backend::ColumnScale>(z.scaling));
    broadcast(values);
}

bool SharedRows::serve() {
    const std::string head = group_->broadcast("");
    const auto scaling = values_of<backend::ColumnScale>(group_->broadcast(""));
    std::vector<double> values = broadcast({});
    const auto request = static_cast<Request>(head.at(0));
    const Form z{scaling, static_cast<Dtype>(head.at(1))};
    const MatrixView<double> vectors{values.data(), std::ssize(values) / columns_, columns_};

    // Rank 0 has put the request in terms of this class's own rows.
    if (request == Request::column_moments || request == Request::pair_moments)
        SharedRows::moments(request == Request::pair_moments ? Order::pairs : Order::columns, z.precision);
    if (request == Request::times_scatter) SharedRows::times_scatter(z, vectors, vectors);
    if (request == Request::squared_residual) SharedRows::squared_residual(z, vectors);
    if (request == Request::triangle) SharedRows::triangle(z);
    return request != Request::done;
}

void SharedRows::hold() {
    if (share_.rows() == 0) return;
    if (share_.is_sparse() && facts_of(share_).keeping == Keeping::derived &&
        32 * static_cast<double>(share_.nonzeros()) < free_host_bytes())
        share_ = loaded(share_, backend_->on_host().info.cores);
    share_ = backend_->hold(share_);
}

void SharedRows::hold_whole() {
    if (share_.is_source() && !share_.is_sparse()) share_ = owning(copy_to_host(*backend_, share_));
}

backend::ScaledRows SharedRows::scaled(const Form& z) const {
    return {share_, z.scaling, z.precision, [this](Index done, Index total) {
                report(progress_, {"products", done, total});
            }};
}

// A solver's scaling brings the largest deviation near 1.
void SharedRows::with_factor(const Form& z, const std::function<void(const backend::ScaledRows&)>& multiply) const {
    if (!share_.is_sparse()) return multiply(scaled(z));
    const backend::ExplicitColumns columns(z.scaling, backend::ExplicitColumns::kHarmlessMean);
    multiply({columns.rows(*backend_, share_, z.precision), columns.scaling(), z.precision, scaled(z).report});
}

PartMoments SharedRows::moments(Order order, Dtype precision) {
    announce(order == Order::pairs ? Request::pair_moments : Request::column_moments, {{}, precision});
    std::vector<PartMoments> parts = measure(backend::Partition(rows()), order, precision, backend_->home_of(columns_));
    return is_first() ? std::move(parts.front()) : PartMoments();
}

void SharedRows::times_scatter(const Form& z, MatrixView<const double> vectors, MatrixView<double> out) {
    const Stage stage(*backend_, "products",
                      sweep_of(*backend_, share_, 4 * static_cast<double>(vectors.rows), z.precision));
    const auto multiply_into = [&](MatrixView<double> product) {
        with_factor(z, [&](const backend::ScaledRows& rows) { backend_->times_scatter(rows, vectors, product); });
    };
    if (is_alone()) return multiply_into(out);

    announce(Request::times_scatter, z, vectors);
    hold();
    std::vector<double> sum(out.rows * out.columns);
    if (share_.rows() > 0) multiply_into({sum.data(), out.rows, out.columns});
    sum = values_of<double>(group_->reduce(bytes_of<double>(sum), add_doubles));
    if (is_first()) backend_->copy({sum.data(), out.rows, out.columns}, out);
}

void SharedRows::times_gram(const Form& z, MatrixView<const double> vectors, MatrixView<double> out) {
    const Stage stage(*backend_, "products",
                      sweep_of(*backend_, share_, 4 * static_cast<double>(vectors.rows), z.precision));
    with_factor(z, [&](const backend::ScaledRows& rows) { backend_->times_gram(rows, vectors, out); });
}

double SharedRows::squared_residual(const Form& z, MatrixView<const double> directions) {
    const Stage stage(*backend_, "products",
                      sweep_of(*backend_, share_, 4 * static_cast<double>(directions.rows), z.precision));
    announce(Request::squared_residual, z, directions);
    const std::vector<double> errors =
        share_.rows() > 0 ? backend_->errors(share_, z.scaling, {directions}, {directions}) : std::vector<double>();
    const std::vector<double> sums = pool(std::array{std::reduce(errors.begin(), errors.end())});
    return std::reduce(sums.begin(), sums.end());
}

Matrix<double> SharedRows::triangle(const Form& z) {
    const Stage stage(*backend_, "QR", sweep_of(*backend_, share_, 2 * static_cast<double>(gram_order()), Dtype::f64));
    if (is_alone()) {
        if (is_wide() && share_.is_sparse() && !is_sparse_in_memory(share_)) {  // threads take panels of columns
            check_may_be_held(share_);
            share_ = loaded(backend_->sparse_on_host(share_), backend_->on_host().info.cores);
        }
        Matrix<double> lower(gram_order(), gram_order());
        backend_->triangle(scaled(z), lower);
        return lower;
    }
    announce(Request::triangle, z);
    const auto packed = [](const Matrix<double>& root) {
        return bytes_of<double>({root.data(), root.data() + root.rows() * root.columns()});
    };
    const auto lower_of = [&](std::string_view roots) {
        const std::vector<double> stack = values_of<double>(roots);
        return linalg::joined(
            *backend_, std::array{MatrixView<const double>{stack.data(), std::ssize(stack) / columns_, columns_}});
    };
    const auto join = [&](std::string& lower, std::string_view higher) {
        lower = packed(transpose(lower_of(lower += higher)));
    };
    const std::string all =
        group_->reduce(share_.rows() > 0 ? packed(linalg::root_of(*backend_, scaled(z))) : "", join);
    return is_first() ? lower_of(all) : Matrix<double>();
}

Matrix<double> SharedRows::row_products(const Form& z) {
    const Stage stage(*backend_, "Gram matrix", sweep_of(*backend_, share_, static_cast<double>(rows()), z.precision));
    Matrix<double> products = backend_->square(rows());
    if (!share_.is_sparse()) {
        backend_->gram(scaled(z), products);
        return products;
    }
    // This costs far less than the eigenproblem that follows, so it needs no kernel of its own.
    for_each_piece(0, rows(), 8 * backend::kSparseLanes, [&](Index first, Index count) {
        Matrix<double> identity = zeros<double>(count, rows());
        for (Index i = 0; i < count; ++i) identity(i, first + i) = 1;
        times_gram({z.scaling}, identity, products.view().slice_rows(first, count));
    });
    return products;
}

Matrix<double> SharedRows::combine(const Form& z, MatrixView<const double> weights) {
    const Stage stage(*backend_, "products",
                      sweep_of(*backend_, share_, 2 * static_cast<double>(weights.rows), z.precision));
    Matrix<double> combinations = backend_->scratch(weights.rows, columns_, 4);
    with_factor(z, [&](const backend::ScaledRows& rows) { backend_->combine(rows, weights, combinations); });
    return combinations;
}

}  // namespace lowdim::distributed
