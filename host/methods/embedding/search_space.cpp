#include "methods/embedding/search_space.hpp"

#include "linalg/subspace.hpp"

namespace lowdim::methods {

SearchSpace::SearchSpace(Backend& cpu, const NullOperator& a, const SpaceSizes& sizes)
    : cpu_(cpu),
      a_(a),
      sizes_(sizes),
      basis_(std::min(1 + sizes.most(), a.points()), a.points()),
      images_(sizes.most(), a.image_size()),
      scratch_(sizes.most(), std::min<Index>(a.points(), 1 << 14)) {
    a.null_vector(basis_.row(0));
    normalize(basis_.row(0));
}

void SearchSpace::remove_known(MatrixView<double> steps) const {
    remove_span(cpu_, steps, basis_.view().slice_rows(0, 1 + used_));
}

void SearchSpace::extend(MatrixView<double> steps) {
    for (Index i = 0; i < steps.rows; ++i) normalize(steps.row(i));
    remove_known(steps);
    const Index added = extend_basis(cpu_, basis_, 1 + used_, steps);
    a_.multiply(basis_.view().slice_rows(1 + used_, added), images_.view().slice_rows(used_, added));
    used_ += added;
    diagonalize();
    used_ = std::min(used_, sizes_.kept);
}

// Rayleigh–Ritz. The dense eigensolver loses what lies far below the largest value, so those vectors go round again on
// their own scale.
void SearchSpace::diagonalize() {
    constexpr double kResolved = 1e-7;
    for (Index count = used_; count > 1;) {
        const auto [values, vectors_of] = decompose_gram(cpu_, images(count));
        const Matrix<double> rotation = last_rows_reversed(vectors_of(count), count);
        rotate(rotation, basis_.view().slice_rows(1, count));
        rotate(rotation, images_.view().slice_rows(0, count));
        count =
            std::ranges::count_if(values, [least = kResolved * values.front()](double value) { return value < least; });
    }
}

void SearchSpace::rotate(const Matrix<double>& rotation, MatrixView<double> rows) {
    for_each_piece(0, rows.columns, scratch_.columns(), [&](Index first, Index count) {
        const MatrixView<double> rotated{scratch_.data(), rows.rows, count};
        cpu_.gemm({rotation}, {rows.slice_columns(first, count)}, rotated, 1, 0);
        cpu_.copy(rotated, rows.slice_columns(first, count));
    });
}

double longest(MatrixView<const double> rows) {
    double squares = 0;
    for (Index i = 0; i < rows.rows; ++i) squares = std::max(squares, dot(rows.row(i), rows.row(i)));
    return std::sqrt(squares);
}

}  // namespace lowdim::methods
