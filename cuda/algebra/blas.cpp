#include "cuda/algebra/blas.hpp"

#include <algorithm>

namespace lowdim::cuda::blas {
namespace {

template <Real T>
constexpr cudaDataType kType = std::same_as<T, float> ? CUDA_R_32F : CUDA_R_64F;

/// Full precision: TF32 would cost float32 eigenvalues three digits.
template <Real T>
constexpr cublasComputeType_t kCompute = std::same_as<T, float> ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;

cublasOperation_t operation(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

template <Real T>
void gemm(Context& context, MatrixView<const T> left, bool transpose_left, MatrixView<const T> right,
          bool transpose_right, MatrixView<T> out, T alpha, T beta, cublasComputeType_t compute) {
    LOWDIM_CHECKED(cublasGemmEx_64, context.cublas(), operation(transpose_right), operation(transpose_left),
                   out.columns, out.rows, transpose_left ? left.rows : left.columns, &alpha, right.data, kType<T>,
                   right.stride, left.data, kType<T>, left.stride, &beta, out.data, kType<T>, out.stride, compute,
                   CUBLAS_GEMM_DEFAULT);
}

}  // namespace

template <Real T>
void multiply(Context& context, MatrixView<const T> left, bool transpose_left, MatrixView<const T> right,
              bool transpose_right, MatrixView<T> out, T alpha, T beta) {
    gemm(context, left, transpose_left, right, transpose_right, out, alpha, beta, kCompute<T>);
}

void row_products(Context& context, MatrixView<const float> left, MatrixView<const float> right, MatrixView<float> out,
                  bool tf32) {
    gemm<float>(context, left, false, right, true, out, 1, 0, tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : kCompute<float>);
}

void stacked_row_products(Context& context, MatrixView<const double> x, Index height, double* out) {
    const double one = 1;
    const double zero = 0;
    const Index step = height * x.stride;
    LOWDIM_CHECKED(cublasGemmStridedBatchedEx_64, context.cublas(), CUBLAS_OP_T, CUBLAS_OP_N, height, height, x.columns,
                   &one, x.data, CUDA_R_64F, x.stride, step, x.data, CUDA_R_64F, x.stride, step, &zero, out, CUDA_R_64F,
                   height, height * height, x.rows / height, CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT);
}

void transpose(Context& context, MatrixView<const double> x, MatrixView<double> out) {
    const double one = 1;
    const double zero = 0;
    LOWDIM_CHECKED(cublasDgeam_64, context.cublas(), CUBLAS_OP_T, CUBLAS_OP_N, out.columns, out.rows, &one, x.data,
                   x.stride, &zero, out.data, out.stride, out.data, out.stride);
}

// SYRK has no batched form, and one small output cannot fill a GPU. Batched GEMMs over panels of the triangle do
// little more arithmetic, and every slice adds blocks.
template <Real T>
void sliced_cross_products(Context& context, MatrixView<const T> x, bool of_rows, Index slices, T* out) {
    const T one = 1;
    const T zero = 0;
    const Index size = of_rows ? x.rows : x.columns;
    const Index length = (of_rows ? x.columns : x.rows) / slices;
    const Index slice_step = length * (of_rows ? 1 : x.stride);
    if (!context.strategies().batched_products) {
        const auto syrk = std::get<std::same_as<T, double>>(std::pair(&cublasSsyrk_v2_64, &cublasDsyrk_v2_64));
        for (Index slice = 0; slice < slices; ++slice) {
            LOWDIM_CHECKED(syrk, context.cublas(), CUBLAS_FILL_MODE_UPPER, operation(of_rows), size, length, &one,
                           x.data + slice * slice_step, x.stride, &zero, out + slice * size * size, size);
        }
        return;
    }
    const Index panel = round_up(divide_up(size, 8), 128);
    for (Index first = 0; first < size; first += panel) {
        const Index width = std::min(panel, size - first);
        LOWDIM_CHECKED(cublasGemmStridedBatchedEx_64, context.cublas(), operation(of_rows), operation(!of_rows),
                       first + width, width, length, &one, x.data, kType<T>, x.stride, slice_step,
                       x.data + first * (of_rows ? x.stride : 1), kType<T>, x.stride, slice_step, &zero,
                       out + first * size, kType<T>, size, size * size, slices, kCompute<T>, CUBLAS_GEMM_DEFAULT);
    }
}

template void multiply(Context&, MatrixView<const float>, bool, MatrixView<const float>, bool, MatrixView<float>, float,
                       float);
template void multiply(Context&, MatrixView<const double>, bool, MatrixView<const double>, bool, MatrixView<double>,
                       double, double);
template void sliced_cross_products(Context&, MatrixView<const float>, bool, Index, float*);
template void sliced_cross_products(Context&, MatrixView<const double>, bool, Index, double*);

}  // namespace lowdim::cuda::blas
