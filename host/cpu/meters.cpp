#include <cstring>

#include "cpu/dense.hpp"
#include "cpu/groups.hpp"
#include "cpu/parallel.hpp"

namespace lowdim::cpu {
namespace {

class Meters final : public backend::Meters {
public:
    explicit Meters(int threads) : threads_(threads) {}

    Index ample_side() const override { return threads_ > 4 ? 4096 : 2560; }

    Exercise copy(Index bytes) override {
        const std::shared_ptr<void> memory = detail::allocate_host(2 * bytes);
        char* const from = static_cast<char*>(memory.get());
        share_out(bytes, threads_, [&](int, Index begin, Index end) { std::memset(from + begin, 1, end - begin); });
        return [=, owner = memory, threads = threads_] {
            share_out(bytes, threads, [&](int, Index begin, Index end) {
                for (int i = 0; i < kCopies; ++i) std::memcpy(from + bytes + begin, from + begin, end - begin);
            });
        };
    }

    Exercise multiply(Index side, Dtype dtype) override {
        return dtype == Dtype::f32 ? multiply_as<float>(side) : multiply_as<double>(side);
    }

private:
    template <Real T>
    Exercise multiply_as(Index side) {
        const auto both = std::make_shared<Matrix<T>>(2 * side, side);
        std::fill_n(both->data(), side * side, T{0.1F});
        return [both, side, threads = threads_] {
            const MatrixView<T> factor = both->view().slice_rows(0, side);
            dense::multiply<T>(threads, factor, false, factor, true, both->view().slice_rows(side, side));
        };
    }

    int threads_;
};

}  // namespace

std::unique_ptr<backend::Meters> make_meters(int threads) { return std::make_unique<Meters>(threads); }

}  // namespace lowdim::cpu
