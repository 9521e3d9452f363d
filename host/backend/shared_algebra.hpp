#pragma once

#include "backend/backend.hpp"

namespace lowdim::backend {

/// A GPU's algebra, which leaves to the CPU those products of host matrices that take it less time than a round trip.
class SharedAlgebra final : public Algebra {
public:
    SharedAlgebra(std::unique_ptr<Algebra> gpu, std::shared_ptr<Backend> cpu)
        : gpu_(std::move(gpu)), cpu_(std::move(cpu)) {}

    void multiply_into(const Operand& left, const Operand& right, MatrixView<double> out, double factor,
                       double keep) override {
        constexpr Index kMostTerms = 1 << 19;
        const bool on_host =
            left.matrix.memory == Memory::host && right.matrix.memory == Memory::host && out.memory == Memory::host;
        const bool small = out.rows * out.columns <= kMostTerms / left.columns();
        (on_host && small ? cpu_->algebra : gpu_)->multiply_into(left, right, out, factor, keep);
    }

    Eigensystem decompose(MatrixView<const double> symmetric, Wanted wanted) override {
        return gpu_->decompose(symmetric, wanted);
    }
    std::optional<Matrix<double>> invert(MatrixView<const double> symmetric) override {
        return gpu_->invert(symmetric);
    }

private:
    std::unique_ptr<Algebra> gpu_;
    std::shared_ptr<Backend> cpu_;
};

}  // namespace lowdim::backend
