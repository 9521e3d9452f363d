#include "cuda/algebra/blas.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

namespace lowdim::cuda::blas {
namespace {

template <Real T>
constexpr cudaDataType kType = std::same_as<T, float> ? CUDA_R_32F : CUDA_R_64F;

/// Full precision: TF32 would cost float32 eigenvalues three digits. NVIDIA_TF32_OVERRIDE=1 turns it on for the plain
/// type, so the pedantic one then takes its place.
template <Real T>
cublasComputeType_t full_precision() {
    static const char* const kOverride = std::getenv("NVIDIA_TF32_OVERRIDE");
    static const bool kIsOverridden = kOverride != nullptr && std::string_view(kOverride) != "0";
    return std::same_as<T, double> ? CUBLAS_COMPUTE_64F
           : kIsOverridden         ? CUBLAS_COMPUTE_32F_PEDANTIC
                                   : CUBLAS_COMPUTE_32F;
}

cublasOperation_t operation(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

/// out = left · right, with each factor stored as it is or transposed.
template <Real T>
struct Product {
    enum Extent { kRows, kColumns, kDepth };

    MatrixView<const T> left;
    bool transpose_left;
    MatrixView<const T> right;
    bool transpose_right;
    MatrixView<T> out;

    std::array<Index, 3> extents() const { return {out.rows, out.columns, transpose_left ? left.rows : left.columns}; }

    /// Where to cut it, if a matrix spans `most` elements or the terms are over 32 times as many.
    std::optional<Extent> too_long(Index most) const {
        const auto is_long = [&](auto view) { return view.rows > 1 && view.rows * view.stride >= most; };
        if (is_long(out)) return kRows;
        if (is_long(left)) return transpose_left ? kDepth : kRows;
        if (is_long(right)) return transpose_right ? kColumns : kDepth;
        const std::array all = extents();
        if (all[kRows] * all[kColumns] <= 32 * most / all[kDepth]) return std::nullopt;
        return static_cast<Extent>(std::ranges::max_element(all) - all.begin());
    }

    Product slice(Extent extent, Index first, Index count) const {
        const auto cut = [&](auto view, bool of_rows) {
            return of_rows ? view.slice_rows(first, count) : view.slice_columns(first, count);
        };
        Product part = *this;
        if (extent != kColumns) part.left = cut(left, (extent == kRows) != transpose_left);
        if (extent != kRows) part.right = cut(right, (extent == kDepth) != transpose_right);
        if (extent != kDepth) part.out = cut(out, extent == kRows);
        return part;
    }
};

/// A large product is halved until no matrix spans 2³¹ elements, and no launch is long enough for a display's
/// watchdog. A card of under 2 GB has smaller blocks, and cuts finer.
template <Real T>
void gemm(Context& context, const Product<T>& product, T alpha, T beta, cublasComputeType_t compute) {
    if (const auto extent = product.too_long(32 * std::max<Index>(context.block_bytes(), 1024))) {
        const Index all = product.extents()[*extent];
        const Index half = all > 32 ? round_up(all / 2, 16) : all / 2;
        gemm(context, product.slice(*extent, 0, half), alpha, beta, compute);
        return gemm<T>(context, product.slice(*extent, half, all - half), alpha, *extent == product.kDepth ? 1 : beta,
                       compute);
    }
    const auto& [left, transpose_left, right, transpose_right, out] = product;
    LOWDIM_CHECKED(cublasGemmEx_64, context.cublas(), operation(transpose_right), operation(transpose_left),
                   out.columns, out.rows, product.extents()[product.kDepth], &alpha, right.data, kType<T>, right.stride,
                   left.data, kType<T>, left.stride, &beta, out.data, kType<T>, out.stride, compute,
                   CUBLAS_GEMM_DEFAULT);
}

}  // namespace

template <Real T>
void multiply(Context& context, MatrixView<const T> left, bool transpose_left, MatrixView<const T> right,
              bool transpose_right, MatrixView<T> out, T alpha, T beta) {
    gemm<T>(context, {left, transpose_left, right, transpose_right, out}, alpha, beta, full_precision<T>());
}

void row_products(Context& context, MatrixView<const float> left, MatrixView<const float> right, MatrixView<float> out,
                  bool tf32) {
    gemm<float>(context, {left, false, right, true, out}, 1, 0,
                tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : full_precision<float>());
}

// Not batched: the cuBLAS of CUDA 13.0 may refuse a batch of these.
void row_products(Context& context, MatrixView<const std::int8_t> left, MatrixView<const std::int8_t> right,
                  MatrixView<int> out) {
    const int one = 1;
    const int zero = 0;
    LOWDIM_CHECKED(cublasGemmEx_64, context.cublas(), CUBLAS_OP_T, CUBLAS_OP_N, out.columns, out.rows, left.columns,
                   &one, right.data, CUDA_R_8I, right.stride, left.data, CUDA_R_8I, left.stride, &zero, out.data,
                   CUDA_R_32I, out.stride, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
}

// NVIDIA's release notes say that those of CUDA 13.0 could be wrong, until its first update.
bool multiplies_integers() {
    const auto property = [](libraryPropertyType type) {
        int value = 0;
        LOWDIM_CHECKED(cublasGetProperty, type, &value);
        return value;
    };
    return property(MAJOR_VERSION) != 13 || property(MINOR_VERSION) > 0 || property(PATCH_LEVEL) > 0;
}

void solve_lower(Context& context, MatrixView<const double> lower, MatrixView<double> x) {
    const double one = 1;
    LOWDIM_CHECKED(cublasDtrsm_v2_64, context.cublas(), CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                   CUBLAS_DIAG_NON_UNIT, x.columns, x.rows, &one, lower.data, lower.stride, x.data, x.stride);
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
    if (!context.strategies().batched_products()) {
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
                       out + first * size, kType<T>, size, size * size, slices, full_precision<T>(),
                       CUBLAS_GEMM_DEFAULT);
    }
}

template void multiply(Context&, MatrixView<const float>, bool, MatrixView<const float>, bool, MatrixView<float>, float,
                       float);
template void multiply(Context&, MatrixView<const double>, bool, MatrixView<const double>, bool, MatrixView<double>,
                       double, double);
template void sliced_cross_products(Context&, MatrixView<const float>, bool, Index, float*);
template void sliced_cross_products(Context&, MatrixView<const double>, bool, Index, double*);

}  // namespace lowdim::cuda::blas
