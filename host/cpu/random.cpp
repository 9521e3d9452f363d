#include <Random123/philox.h>

#include <algorithm>

#include "backend/normal.hpp"
#include "cpu/groups.hpp"
#include "cpu/parallel.hpp"

namespace lowdim::cpu {
namespace {

constexpr std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
constexpr std::uint32_t high_word(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }

/// What cuRAND's `curand4` gives after `curand_init(seed, stream, 4 * position)`.
std::array<std::uint32_t, 4> philox_words(std::uint64_t seed, std::uint64_t stream, std::uint64_t position) {
    const r123::Philox4x32::ctr_type words =
        r123::Philox4x32()({{low_word(position), high_word(position), low_word(stream), high_word(stream)}},
                           {{low_word(seed), high_word(seed)}});
    return {words[0], words[1], words[2], words[3]};
}

class Random final : public backend::Random {
public:
    explicit Random(int threads) : threads_(threads) {}

    Matrix<double> normals(std::uint64_t seed, std::uint64_t first_stream, Index rows, Index columns) override {
        Matrix<double> result(rows, columns);
        share_out(rows, workers_for(rows * columns, threads_), [&](int, Index begin, Index end) {
            for (Index row = begin; row < end; ++row) {
                for (Index column = 0; column < columns; column += 4) {
                    const auto four = backend::normals_from(philox_words(seed, first_stream + row, column / 4));
                    std::copy_n(four.begin(), std::min<Index>(4, columns - column), &result(row, column));
                }
            }
        });
        return result;
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<backend::Random> make_random(int threads) { return std::make_unique<Random>(threads); }

}  // namespace lowdim::cpu
