#include <cstring>

#include "core/parallel.hpp"
#include "cpu/algebra/dense.hpp"
#include "cpu/cpu.hpp"

namespace lowdim::cpu {

Index Cpu::ample_side() const { return threads_ > 4 ? 4096 : 2560; }

Cpu::Exercise Cpu::bare_copy(Index bytes) {
    const std::shared_ptr<void> memory = detail::allocate_host(2 * bytes);
    char* const from = static_cast<char*>(memory.get());
    share_out(bytes, threads_, [&](int, Index begin, Index end) { std::memset(from + begin, 1, end - begin); });
    return [=, owner = memory, threads = threads_] {
        share_out(bytes, threads, [&](int, Index begin, Index end) {
            for (int i = 0; i < kCopies; ++i) std::memcpy(from + bytes + begin, from + begin, end - begin);
        });
    };
}

Cpu::Exercise Cpu::bare_gemm(Index side, Dtype dtype) {
    return with_dtype(dtype, [&]<Real T>(T) -> Exercise {
        const auto both = std::make_shared<Matrix<T>>(2 * side, side);
        std::fill_n(both->data(), side * side, T{0.1F});
        return [both, side, threads = threads_] {
            const MatrixView<T> factor = both->view().slice_rows(0, side);
            dense::multiply<T>(threads, factor, false, factor, true, both->view().slice_rows(side, side));
        };
    });
}

}  // namespace lowdim::cpu
