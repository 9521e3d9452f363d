#include <fmt/format.h>

#include <algorithm>

#include "cuda/blas.hpp"
#include "cuda/groups.hpp"
#include "lowdim/error.hpp"

namespace lowdim::cuda {
namespace {

using backend::Operand;

/// Gives tiles of an operand in device memory: in place if it is there, and else through a buffer.
class Tiles {
public:
    Tiles(Context& context, const Operand& operand, Index rows, Index columns)
        : context_(context), operand_(operand), buffer_(context, staged_elements(operand, rows, columns)) {}

    static Index staged_elements(const Operand& operand, Index rows, Index columns) {
        return operand.matrix.memory == Memory::host ? rows * columns : 0;
    }

    /// The tile is chosen as the product sees the operand, and returned as it is stored.
    MatrixView<const double> get(Index row, Index rows, Index column, Index columns) {
        const MatrixView<const double> tile =
            operand_.transposed ? operand_.matrix.slice_rows(column, columns).slice_columns(row, rows)
                                : operand_.matrix.slice_rows(row, rows).slice_columns(column, columns);
        if (tile.memory == Memory::device) return tile;
        const MatrixView<double> staged = buffer_.view(tile.rows, tile.columns, tile.columns);
        context_.copy(tile, staged);
        return staged;
    }

private:
    Context& context_;
    Operand operand_;
    Buffer<double> buffer_;
};

class Algebra final : public backend::Algebra {
public:
    explicit Algebra(SharedContext context) : context_(std::move(context)) {}

    /// In one piece where it fits the scratch, and else in tiles, so an operand may be larger than the device.
    Matrix<double> multiply(const Operand& left, const Operand& right) override {
        const Call call(*context_);
        std::array extents{left.rows(), left.columns(), right.columns()};
        const auto& [height, depth, width] = extents;
        const Index room = std::max<Index>(8 * context_->block_bytes() / Index{sizeof(double)}, 3);
        while (Tiles::staged_elements(left, height, depth) + Tiles::staged_elements(right, depth, width) +
                   height * width >
               room) {
            Index& largest = *std::ranges::max_element(extents);
            largest = backend::divide_up(largest, 2);
        }

        Tiles left_tiles(*context_, left, height, depth);
        Tiles right_tiles(*context_, right, depth, width);
        const Buffer<double> sum(*context_, height * width);
        Matrix<double> product(left.rows(), right.columns());
        for (Index i = 0; i < product.rows(); i += height) {
            for (Index j = 0; j < product.columns(); j += width) {
                const auto tile =
                    sum.view(std::min(height, product.rows() - i), std::min(width, product.columns() - j), width);
                for (Index k = 0; k < left.columns(); k += depth) {
                    const Index terms = std::min(depth, left.columns() - k);
                    blas::multiply(*context_, left_tiles.get(i, tile.rows, k, terms), left.transposed,
                                   right_tiles.get(k, terms, j, tile.columns), right.transposed, tile,
                                   k > 0 ? 1.0 : 0.0);
                }
                context_->copy(tile, product.view().slice_rows(i, tile.rows).slice_columns(j, tile.columns));
            }
        }
        return product;
    }

    Spectrum decompose(MatrixView<const double> symmetric, Index vectors) override {
        const Call call(*context_);
        const Index size = symmetric.rows;
        Matrix<double> matrix = context_->clone(symmetric);
        const Buffer<double> eigenvalues(*context_, size);
        const Buffer<int> info(*context_, 1);

        cusolverDnParams_t parameters = nullptr;
        LOWDIM_CHECKED(cusolverDnCreateParams, &parameters);
        const Owned<cusolverDnParams_t, cusolverDnDestroyParams> owner(parameters);
        const cusolverEigMode_t mode = vectors > 0 ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
        std::size_t device_bytes = 0;
        std::size_t host_bytes = 0;
        LOWDIM_CHECKED(cusolverDnXsyevd_bufferSize, context_->cusolver(), parameters, mode, CUBLAS_FILL_MODE_LOWER,
                       size, CUDA_R_64F, matrix.data(), size, CUDA_R_64F, eigenvalues.data(), CUDA_R_64F, &device_bytes,
                       &host_bytes);
        const std::shared_ptr<void> device_work = context_->allocate(device_bytes);
        std::vector<std::byte> host_work(host_bytes);
        LOWDIM_CHECKED(cusolverDnXsyevd, context_->cusolver(), parameters, mode, CUBLAS_FILL_MODE_LOWER, size,
                       CUDA_R_64F, matrix.data(), size, CUDA_R_64F, eigenvalues.data(), CUDA_R_64F, device_work.get(),
                       device_bytes, host_work.data(), host_bytes, info.data());
        if (const int status = info.front(); status != 0) {
            throw NumericalError(fmt::format("the eigensolver failed: cusolverDnXsyevd returned {}", status));
        }

        Spectrum spectrum{std::vector<double>(size), Matrix<double>(vectors, size)};
        eigenvalues.download(spectrum.eigenvalues);
        context_->copy(matrix.view().slice_rows(size - vectors, vectors), spectrum.eigenvectors.view());
        return spectrum;
    }

private:
    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::Algebra> make_algebra(const SharedContext& context) {
    return std::make_unique<Algebra>(context);
}

}  // namespace lowdim::cuda
