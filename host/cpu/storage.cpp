#include <algorithm>

#include "cpu/groups.hpp"
#include "lowdim/error.hpp"

namespace lowdim::cpu {
namespace {

class Storage final : public backend::Storage {
public:
    Memory native() const override { return Memory::host; }

    std::shared_ptr<void> allocate(std::size_t bytes) override { return detail::allocate_host(bytes); }

    void check(const void* /*data*/, Memory claimed) override {
        if (claimed == Memory::device) {
            throw InvalidArgument("the CPU cannot reach a matrix in device memory: download it, or use its device");
        }
    }

    void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) override {
        for (Index row = 0; row < from.rows; ++row) std::ranges::copy(from.row(row), to.row(row).begin());
    }

    backend::HeldSamples hold(const Samples& samples) override { return {samples}; }
    Matrix<double> hold(Matrix<double> matrix) override { return matrix; }
    Matrix<double> scratch(Index rows, Index columns) override { return {rows, columns}; }
};

}  // namespace

std::unique_ptr<backend::Storage> make_storage() { return std::make_unique<Storage>(); }

}  // namespace lowdim::cpu
