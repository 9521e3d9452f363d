// The steps that fold a block of rows into a part's moments. Every pointer is to device memory.
#pragma once

#include "cuda/storage/select.hpp"

namespace lowdim::cuda {

/// A part's columns, as the kernels see them.
struct RunningColumns {
    Index rows;  ///< before this block
    ColumnMoments* moments;
    ColumnMoments* block;   ///< set to the block's own
    ColumnScale* centring;  ///< its prescales are given; the rest is set to centre the block
    double* shifts;         ///< set to those of Chan's update
};

/// How many `ColumnSums` of scratch `merge_columns` needs for a block of up to this size.
template <Real T>
Index survey_scratch(const Context& context, Index rows, Index columns);

template <Real T>
void merge_columns(Context& context, const PickedRows<T>& rows, const RunningColumns& running, ColumnSums* scratch);

/// The lower triangle of total += Σ slices + weight · shifts shiftsᵀ, summed in float64.
template <Real T>
void merge_products(Context& context, const T* slices, Index count, double weight, const double* shifts,
                    MatrixView<double> total);

}  // namespace lowdim::cuda
