// Cross-products on the integer tensor cores, after Ootomo, Ozaki and Yokota (2024).
//
// A line is a column of a block, or for a Gram matrix of rows a row of a panel. Its values are rounded to whole steps
// of a power of two, and split into planes of signed bytes. Every pair of planes is multiplied, with no rounding, so
// the result is the Gram matrix of the rounded values: its errors are those of the data, and do not grow in the sums.
//
// Each value goes up or down at random, with the odds that leave its mean as it is. Rounded to the nearest step, equal
// values would all err alike, and columns that are copies, or have few levels, would add their errors up.
#pragma once

#include "cuda/storage/select.hpp"

namespace lowdim::cuda {

/// How a line's values x become integers: (x · prescale − origin) · gain, rounded, less shift.
struct Quantization {
    double prescale;
    double origin;
    double gain;
    long long shift;
    double step;  ///< 1 / gain
    double sum;   ///< of the integers, which is what centring takes away
};

class DigitProducts {
public:
    /// The planes for values of this type and products of this precision. It is 0 where floats would be faster.
    static int planes_for(const Context& context, Element element, Dtype precision, Index lines);
    static int pairs_of(int planes) { return planes * (planes + 1) / 2; }

    /// How many terms to take at once, where a block of the context's size has `usual`. Each turn passes over the whole
    /// result, so a large one gets more.
    static Index terms_at_once(const Context& context, Index lines, Index usual, Index all);

    DigitProducts(Context& context, int planes, Index lines, Index most_terms);

    /// Adds the centred products of the columns, whose own moments are given, and weight · shifts shiftsᵀ.
    template <Real T>
    void add_columns(const PickedRows<T>& rows, const ColumnScale* centring, const ColumnMoments* moments,
                     double weight, const double* shifts, MatrixView<double> total);

    /// Adds the products of the rows.
    template <Real T>
    void add_rows(MatrixView<const T> panel, MatrixView<double> total);

    /// Turns a total into the lower triangle of the products. Until then an entry and its mirror share their sum.
    static void finish(Context& context, MatrixView<double> total);

private:
    template <Real T>
    void add(const PickedRows<T>& values, bool of_rows, double weight, const double* shifts, MatrixView<double> total);

    Context& context_;
    int planes_;
    Index lines_;         ///< of a plane, with its padding
    Index stride_;        ///< of a line
    int down_;            ///< the planes on the left of one product,
    int across_;          ///< and on its right
    unsigned turns_ = 0;  ///< of `add`, which seed its rounding
    Buffer<Quantization> quantization_;
    Buffer<std::int8_t> digits_;
    Buffer<int> products_;
};

}  // namespace lowdim::cuda
