#pragma once

#include <functional>
#include <string>

#include "methods/method.hpp"

namespace lowdim::methods::pca {

/// The centred cross-products of rows that cannot be seen again, in a form that loses no variance.
///
/// Products in float64 hold variances down to about 10⁻¹² of the largest. While the rows so far have a smaller one, a
/// triangular square root of the products is kept too, by QR, which holds twice the digits.
class Scatter {
public:
    void add(Backend& backend, const Samples& rows, const ProgressCallback& progress);
    void merge(Backend& backend, Scatter more);
    Scatter copy() const;

    std::string to_bytes() const;
    static Scatter from_bytes(std::string_view bytes);

    backend::PartMoments moments;
    Matrix<double> root;       ///< empty, or L, with LLᵀ the products in the data's own units
    Dtype dtype = Dtype::f64;  ///< the coarsest that any rows had

private:
    using LazyRoot = std::function<Matrix<double>(const backend::PartMoments& of_more)>;
    void fold(Backend& backend, backend::PartMoments more, Dtype more_dtype, const LazyRoot& more_root);
};

}  // namespace lowdim::methods::pca
