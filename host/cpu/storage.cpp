#include <algorithm>

#include "cpu/groups.hpp"
#include "cpu/parallel.hpp"
#include "lowdim/error.hpp"

namespace lowdim::cpu {
namespace {

class Storage final : public backend::Storage {
public:
    explicit Storage(int threads) : threads_(threads) {}

    Memory native() const override { return Memory::host; }

    std::shared_ptr<void> allocate(std::size_t bytes) override { return detail::allocate_host(bytes); }

    void check(const void* /*data*/, Memory claimed) override {
        if (claimed == Memory::device) {
            throw InvalidArgument("the CPU cannot reach a matrix in device memory: download it, or use its device");
        }
    }

    void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) override {
        share_out(from.rows, workers_for(from.rows * from.columns / 8, threads_), [&](int, Index begin, Index end) {
            for (Index row = begin; row < end; ++row) std::ranges::copy(from.row(row), to.row(row).begin());
        });
    }

    backend::HeldSamples hold(const Samples& samples) override { return {samples}; }
    Matrix<double> hold(Matrix<double> matrix) override { return matrix; }
    Matrix<double> scratch(Index rows, Index columns) override { return {rows, columns}; }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Storage> make_storage(int threads) { return std::make_unique<Storage>(threads); }

}  // namespace lowdim::cpu
