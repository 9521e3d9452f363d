#include <algorithm>

#include "backend/normal.hpp"
#include "cpu/groups.hpp"
#include "cpu/parallel.hpp"
#include "cpu/philox.hpp"

namespace lowdim::cpu {
namespace {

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
