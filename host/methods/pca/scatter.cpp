#include "methods/pca/scatter.hpp"

#include <array>
#include <cmath>

#include "distributed/packing.hpp"
#include "linalg/axes.hpp"

namespace lowdim::methods::pca {
namespace {

using backend::PartMoments;

PartMoments copy_of(const PartMoments& moments) {
    return {moments.rows, moments.prescale, moments.columns, copy_as<double>(moments.products)};
}

/// Whether no variance of the z-scores is near the rounding of their products.
bool is_well_conditioned(Backend& backend, const PartMoments& moments) {
    const backend::Scaling scaling = standardizing(moments);
    if (moments.rows <= std::ssize(scaling) - std::ranges::count(scaling, 0.0, &backend::ColumnScale::gain))
        return false;
    Matrix<double> correlation = second_moments(backend.on_host(), moments, scaling);
    const double least = kLeastShare * static_cast<double>(correlation.rows());
    for (Index j = 0; j < correlation.rows(); ++j) correlation(j, j) = 1 - least;
    return backend.on_host().is_positive_definite(correlation);
}

// Each of these gives a B whose BᵀB is some rows' centred products, in the data's own units.

Matrix<double> root_of_rows(Backend& backend, const Samples& rows, const PartMoments& moments) {
    backend::Scaling centring = standardizing(moments);
    for (backend::ColumnScale& column : centring) column.gain = 1 / column.prescale;
    return root_of(backend, {rows, centring});
}

Matrix<double> root_of_products(Backend& backend, const PartMoments& moments) {
    const auto [values, vectors_of] = backend.decompose(second_moments(backend, moments, standardizing(moments)), {});
    Matrix<double> root = vectors_of(std::ssize(values));
    for (Index k = 0; k < root.rows(); ++k) {
        const double length = std::sqrt(std::max(values[k], 0.0) * static_cast<double>(moments.rows));
        for (Index j = 0; j < root.columns(); ++j) root(k, j) *= length * deviation_of(moments, j);
    }
    return root;
}

Matrix<double> kept_root(Backend& backend, const PartMoments& moments, const Matrix<double>& lower) {
    return lower.rows() > 0 ? transpose(lower) : root_of_products(backend, moments);
}

/// Chan's update adds the product of this row with itself.
Matrix<double> root_of_shift(const PartMoments& one, const PartMoments& other) {
    const double weight = std::sqrt(backend::merge_weight(one.rows, other.rows));
    Matrix<double> shift(1, std::ssize(one.columns));
    for (Index j = 0; j < shift.columns(); ++j) {
        const auto step = [&](double backend::ColumnMoments::*term) {
            return other.columns[j].*term / other.prescale[j] - one.columns[j].*term / one.prescale[j];
        };
        shift(0, j) = weight * (step(&backend::ColumnMoments::origin) + step(&backend::ColumnMoments::offset));
    }
    return shift;
}

}  // namespace

void Scatter::add(Backend& backend, const Samples& rows, const ProgressCallback& progress) {
    auto parts = measure(backend, rows, backend::Partition(rows.rows()), backend::Order::pairs, progress, Dtype::f64);
    fold(backend, std::move(parts.front()), rows.dtype(),
         [&](const PartMoments& of_rows) { return root_of_rows(backend, rows, of_rows); });
}

void Scatter::merge(Backend& backend, Scatter more) {
    if (more.moments.rows == 0) return;
    if (moments.rows == 0) {
        *this = std::move(more);
        return;
    }
    fold(backend, std::move(more.moments), more.dtype,
         [&](const PartMoments& of_more) { return kept_root(backend, of_more, more.root); });
}

// Nothing changes until nothing more can fail.
void Scatter::fold(Backend& backend, PartMoments more, Dtype more_dtype, const LazyRoot& more_root) {
    PartMoments all = copy_of(moments.rows > 0 ? moments : more);
    if (moments.rows > 0) methods::merge(all, more);
    const Dtype coarsest = dtype == Dtype::f32 ? dtype : more_dtype;

    std::vector<Matrix<double>> roots;
    if (outruns_float64_products(all, coarsest) && !is_well_conditioned(backend, all)) {
        roots.push_back(more_root(more));
        if (moments.rows > 0) roots.push_back(kept_root(backend, moments, root));
        if (moments.rows > 0) roots.push_back(root_of_shift(moments, more));
    }
    root = roots.empty() ? Matrix<double>()
                         : joined(backend, std::vector<MatrixView<const double>>(roots.begin(), roots.end()));
    moments = std::move(all);
    dtype = coarsest;
}

Scatter Scatter::copy() const { return {copy_of(moments), copy_as<double>(root), dtype}; }

// The root goes as the products of a second part.
std::string Scatter::to_bytes() const {
    std::string bytes = pack({&moments, 1});
    if (root.rows() == 0) return bytes;
    return bytes + pack(std::array{PartMoments{0, moments.prescale, moments.columns, copy_as<double>(root)}});
}

Scatter Scatter::from_bytes(std::string_view bytes) {
    std::vector<PartMoments> parts = unpack(bytes);
    const auto is_square = [&](const PartMoments& part) {
        return part.products.rows() == std::ssize(parts.front().columns);
    };
    if (parts.empty() || parts.size() > 2 || !std::ranges::all_of(parts, is_square))
        throw DataError("the bytes are not those of an IncrementalPca");
    Scatter scatter{std::move(parts.front()), parts.size() == 2 ? std::move(parts.back().products) : Matrix<double>()};
    for (Index i = 0; i < scatter.root.rows(); ++i) std::ranges::fill(scatter.root.row(i).subspan(i + 1), 0.0);
    return scatter;
}

}  // namespace lowdim::methods::pca
