// The fast Walsh–Hadamard transform, a row at a time, in the cache.
#include <atomic>
#include <utility>

#include "core/parallel.hpp"
#include "cpu/cpu.hpp"
#include "cpu/kernels/instruction_set.hpp"
#include "cpu/maps/scale_rows.hpp"

namespace lowdim::cpu {
namespace {

LOWDIM_BEGIN_KERNELS

// NOLINTBEGIN(modernize-avoid-c-arrays): a template argument drops the attributes of a vector
/// A butterfly turns two values a and b into a + b and a − b. H is those of values that lie 1, 2, 4, ... apart.
template <class S>
class Butterflies {
    using T = typename S::Word;
    using Vector = typename S::Vector;

public:
    /// line = H · diag(diagonal) · line
    static void apply(const T* diagonal, T* line, Index order) {
        constexpr Index kCached = (16 << 10) / sizeof(Vector);
        const auto* factors = reinterpret_cast<const Vector*>(diagonal);
        auto* vectors = reinterpret_cast<Vector*>(line);
        const Index count = order / S::kCount;
        const Index chunk = std::min(count, kCached);
        for (Index first = 0; first < count; first += chunk) {
            for (Index at = first; at < first + chunk; at += 8) start(factors + at, vectors + at);
            combine(vectors + first, chunk, 8);
        }
        combine(vectors, count, chunk);
    }

private:
    template <Index Apart, Index... Lane>
    static void within(Vector& x, std::integer_sequence<Index, Lane...> lanes) {
        if constexpr (Apart < S::kCount) {
            x = x * Vector{((Lane & Apart) == 0 ? 1 : -1)...} + __builtin_shufflevector(x, x, (Lane ^ Apart)...);
            within<2 * Apart>(x, lanes);
        }
    }

    template <Index Radix>
    static void across(Vector (&x)[Radix]) {
#pragma GCC unroll 3
        for (Index apart = 1; apart < Radix; apart *= 2) {
#pragma GCC unroll 8
            for (Index i = 0; i < Radix; ++i) {
                if ((i & apart) != 0) continue;
                const Vector difference = x[i] - x[i + apart];
                x[i] += x[i + apart];
                x[i + apart] = difference;
            }
        }
    }

    /// The factors, and all the butterflies among eight neighbouring vectors.
    static void start(const Vector* factors, Vector* vectors) {
        Vector x[8];
#pragma GCC unroll 8
        for (Index i = 0; i < 8; ++i) {
            x[i] = vectors[i] * factors[i];
            within<1>(x[i], std::make_integer_sequence<Index, S::kCount>());
        }
        across(x);
#pragma GCC unroll 8
        for (Index i = 0; i < 8; ++i) vectors[i] = x[i];
    }

    template <Index Radix>
    static void pass(Vector* vectors, Index count, Index apart) {
        for (Index first = 0; first < count; first += Radix * apart) {
            for (Vector* at = vectors + first; at < vectors + first + apart; ++at) {
                Vector x[Radix];
#pragma GCC unroll 8
                for (Index i = 0; i < Radix; ++i) x[i] = at[i * apart];
                across(x);
#pragma GCC unroll 8
                for (Index i = 0; i < Radix; ++i) at[i * apart] = x[i];
            }
        }
    }

    /// The butterflies of vectors that lie `apart` or further, three levels in each pass.
    static void combine(Vector* vectors, Index count, Index apart) {
        for (; 8 * apart <= count; apart *= 8) pass<8>(vectors, count, apart);
        if (4 * apart == count) pass<4>(vectors, count, apart);
        if (2 * apart == count) pass<2>(vectors, count, apart);
    }
};
// NOLINTEND(modernize-avoid-c-arrays)

LOWDIM_END_KERNELS

template <Real T>
class HadamardMap final : public RowMap {
public:
    HadamardMap(const HadamardMatrix& matrix, const Scaling& scaling)
        : scaling_(scaling),
          diagonals_(Weights{{matrix.diagonals.data(), 2, matrix.order()}}.as<T>()),
          picks_(matrix.picks) {}

    bool apply(const MapTask& task) const override {
        const auto out = std::get<MatrixView<T>>(task.out);
        const Index order = diagonals_.columns();
        std::atomic<bool> finite = true;
        for_each_piece(0, out.rows, task.threads * divide_up(Index{1} << 24, order), [&](Index first, Index count) {
            task.report(static_cast<double>(first) / static_cast<double>(out.rows));
            const int workers = workers_for(count * order, static_cast<int>(std::min<Index>(task.threads, count)));
            share_out(count, workers, [&](int, Index begin, Index end) {
                for (Index row = first + begin; row < first + end; ++row) {
                    if (!map_row(task.in.slice_rows(row, 1), out.slice_rows(row, 1))) finite = false;
                }
            });
        });
        return finite;
    }

private:
    /// A thread keeps its line from call to call, so that a few rows allocate nothing.
    bool map_row(const Samples& row, MatrixView<T> scores) const {
        thread_local Matrix<T> kept;
        const Index order = diagonals_.columns();
        if (kept.columns() < order) kept = Matrix<T>(1, order);
        T* line = kept.data();
        scale_factor<T>(scaling_, row, {line, 1, row.columns()}, 0);
        std::fill(line + row.columns(), line + order, T{0});
        with_widest_simd<T>([&]<class S>(S) {
            for (const Index round : {0, 1}) Butterflies<S>::apply(&diagonals_(round, 0), line, order);
        });
        std::ranges::transform(picks_, scores.data, [line](std::uint32_t pick) { return line[pick]; });
        return all_finite<T>(scores);  // every input reaches every result of its row
    }

    ScalingArrays scaling_;
    Matrix<T> diagonals_;
    std::vector<std::uint32_t> picks_;
};

}  // namespace

std::unique_ptr<RowMap> Cpu::hadamard(const HadamardMatrix& matrix, const Scaling& scaling, Dtype dtype) {
    if (dtype == Dtype::f32) return std::make_unique<HadamardMap<float>>(matrix, scaling);
    return std::make_unique<HadamardMap<double>>(matrix, scaling);
}

}  // namespace lowdim::cpu
