// The choice among the kernels that are compiled for each instruction set.
#pragma once

#include <string_view>

#include "lowdim/matrix.hpp"

// Kernels lie between these two. GCC's `flatten` inlines all that a function leads to, but Clang's only what it calls.
#ifdef __clang__
#define LOWDIM_BEGIN_KERNELS _Pragma("clang attribute push(__attribute__((always_inline)), apply_to = function)")
#define LOWDIM_END_KERNELS _Pragma("clang attribute pop")
#else
#define LOWDIM_BEGIN_KERNELS
#define LOWDIM_END_KERNELS
#endif

namespace lowdim::cpu {

/// From the slowest to the fastest. `dotprod` is Arm's, and those after it are x86's.
enum class InstructionSet { baseline, dotprod, avx2, avx_vnni, avx512, avx512_vnni };

bool processor_has(InstructionSet set);

/// The fastest that the processor has, up to the one that LOWDIM_INSTRUCTIONS names.
InstructionSet instruction_set();
std::string_view name_of(InstructionSet set);

/// Vectors of so many bytes, in the compiler's own arithmetic.
template <class T, Index Bytes>
struct Simd {
    using Word = T;
    using Vector [[gnu::vector_size(Bytes), gnu::may_alias]] = T;
    static constexpr Index kCount = Bytes / sizeof(T);

    /// How many sums stay in registers beside the factors of a product.
    static constexpr Index kSums = Bytes == 64 ? 24 : Bytes == 32 ? 12 : 9;

    static void multiply_add(Vector& sum, T left, const Vector& right) { sum += left * right; }
};

// Each of these compiles all that `work` calls for its own instruction set.
#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void in_avx2(const Work& work, auto simd) {
    work(simd);
}

template <class Work>
[[gnu::target("avx512f,avx512bw,avx512vl,avx512dq,fma"), gnu::flatten]] void in_avx512(const Work& work, auto simd) {
    work(simd);
}
#endif

/// Calls `work(Simd<T, Bytes>())` for the widest vectors, in code that is compiled for them.
template <Real T, class Work>
void with_widest_simd(const Work& work) {
#ifdef __x86_64__
    if (instruction_set() >= InstructionSet::avx512) return in_avx512(work, Simd<T, 64>());
    if (instruction_set() >= InstructionSet::avx2) return in_avx2(work, Simd<T, 32>());
#endif
    work(Simd<T, 16>());
}

}  // namespace lowdim::cpu
