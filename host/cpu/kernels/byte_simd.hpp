// Exact dot products of signed bytes. A word of 32 bits holds a few `Term`s, and `multiply_add` adds to each lane of
// `sum` the dot product of `left` with that lane of `right`.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <cstdint>

#include "cpu/kernels/instruction_set.hpp"

namespace lowdim::cpu {

/// `Bias` is added to each of the right terms, for instructions that take one factor as unsigned.
template <class T, Index Bytes, int Bias = 0>
struct ByteSimd : Simd<std::int32_t, Bytes> {
    using Term = T;
    static constexpr int kBias = Bias;
};

struct BaselineBytes : ByteSimd<std::int16_t, 16> {
    static void multiply_add(Vector& sum, Word left, const Vector& right) {
#ifdef __x86_64__
        sum += Vector(_mm_madd_epi16(_mm_set1_epi32(left), __m128i(right)));
#else
        sum += static_cast<Term>(left) * (((right & 0xFFFF) ^ 0x8000) - 0x8000) + (left >> 16) * (right >> 16);
#endif
    }
};

#ifdef __x86_64__
inline constexpr auto kSignBits = static_cast<std::int32_t>(0x8080'8080);

struct Avx2Bytes : ByteSimd<std::int16_t, 32> {
    static constexpr Index kSums = 9;  // since each product needs a register too

    [[gnu::target("avx2")]] static void multiply_add(Vector& sum, Word left, const Vector& right) {
        sum += Vector(_mm256_madd_epi16(_mm256_set1_epi32(left), __m256i(right)));
    }
};

struct Avx512Bytes : ByteSimd<std::int16_t, 64> {
    [[gnu::target("avx512bw")]] static void multiply_add(Vector& sum, Word left, const Vector& right) {
        sum += Vector(_mm512_madd_epi16(_mm512_set1_epi32(left), __m512i(right)));
    }
};

struct AvxVnniBytes : ByteSimd<std::int8_t, 32, 128> {
    static constexpr Index kSums = 9;  // since the sign bits need a register too

    [[gnu::target("avx2,avxvnni")]] static void multiply_add(Vector& sum, Word left, const Vector& right) {
        sum = Vector(_mm256_dpbusd_avx_epi32(__m256i(sum), __m256i(right ^ kSignBits), _mm256_set1_epi32(left)));
    }

    template <class Work>
    [[gnu::target("avx2,avxvnni"), gnu::flatten]] static void run(const Work& work) {
        work(AvxVnniBytes());
    }
};

struct Avx512VnniBytes : ByteSimd<std::int8_t, 64, 128> {
    [[gnu::target("avx512f,avx512vnni")]] static void multiply_add(Vector& sum, Word left, const Vector& right) {
        sum = Vector(_mm512_dpbusd_epi32(__m512i(sum), __m512i(right ^ kSignBits), _mm512_set1_epi32(left)));
    }

    template <class Work>
    [[gnu::target("avx512f,avx512bw,avx512vl,avx512vnni"), gnu::flatten]] static void run(const Work& work) {
        work(Avx512VnniBytes());
    }
};
#elif defined(__aarch64__)
struct DotprodBytes : ByteSimd<std::int8_t, 16> {
    // In assembly, since GCC and Clang spell the intrinsic's target differently.
    static void multiply_add(Vector& sum, Word left, const Vector& right) {
#ifndef __ARM_FEATURE_DOTPROD
#define LOWDIM_WITH_DOTPROD ".arch armv8.2-a+dotprod\n"
#else
#define LOWDIM_WITH_DOTPROD
#endif
        Vector total = sum;
        asm(LOWDIM_WITH_DOTPROD "sdot %0.4s, %1.16b, %2.16b" : "+w"(total) : "w"(Vector() + left), "w"(right));
        sum = total;
    }
};
#endif

/// Calls `work(simd)` with the fastest of the above, in code that is compiled for it.
template <class Work>
void with_fastest_bytes(const Work& work) {
    switch (instruction_set()) {
#ifdef __x86_64__
        case InstructionSet::avx512_vnni: return Avx512VnniBytes::run(work);
        case InstructionSet::avx512: return in_avx512(work, Avx512Bytes());
        case InstructionSet::avx_vnni: return AvxVnniBytes::run(work);
        case InstructionSet::avx2: return in_avx2(work, Avx2Bytes());
#elif defined(__aarch64__)
        case InstructionSet::dotprod: return work(DotprodBytes());
#endif
        default: return work(BaselineBytes());
    }
}

}  // namespace lowdim::cpu
