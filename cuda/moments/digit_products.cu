#include <cmath>

#include "cuda/algebra/blas.hpp"
#include "cuda/launch.cuh"
#include "cuda/moments/digit_products.hpp"

namespace lowdim::cuda {
namespace {

/// Tensor cores want every extent and address to be a multiple of this.
constexpr int kAlignment = 16;

/// Products of two bytes are at most 2¹⁴, so this many sum within 32 bits.
constexpr Index kMostTerms = 1 << 16;

/// The power of two that brings values up to `reach` within the planes. Signed digits end 0.4% short of a power of two.
__device__ double gain_for(double reach, int planes) {
    const int exponent = static_cast<int>(__double_as_longlong(1.01 * reach) >> 52 & 0x7FF) - 1022;
    return __longlong_as_double((1023LL + std::clamp(8 * planes - 1 - exponent, -1000, 1000)) << 52);
}

/// A thread owns a column. Bytes are whole numbers that one plane holds. Floats are centred, to the nearest step.
__global__ void __launch_bounds__(kItemThreads)
    quantize_columns(const ColumnScale* centring, const ColumnMoments* moments, Index columns, Index rows, int planes,
                     Quantization* out) {
    if (thread_index() >= columns) return;
    const double prescale = centring[thread_index()].prescale;
    const ColumnMoments own = moments[thread_index()];
    const double low = own.low * prescale - own.origin;
    const double high = own.high * prescale - own.origin;
    const double gain = planes == 1 ? 1 : gain_for(std::max(high - own.offset, own.offset - low), planes);
    const double shift = planes == 1 ? low + 128 : rint(own.offset * gain);
    const double sum = rint((own.offset * gain - shift) * static_cast<double>(rows));
    out[thread_index()] = {prescale, own.origin, gain, __double2ll_rn(shift), 1 / gain, sum};
}

/// A warp owns a row.
template <Real T>
__global__ void __launch_bounds__(kItemThreads) quantize_rows(MatrixView<const T> rows, int planes, Quantization* out) {
    const Index row = thread_index() / kWarp;
    if (row >= rows.rows) return;
    T reach = 0;
    for (Index j = lane_index(); j < rows.columns; j += kWarp) reach = max(reach, abs(rows(row, j)));
    for (int apart = kWarp / 2; apart > 0; apart /= 2) reach = max(reach, __shfl_xor_sync(kAllLanes, reach, apart));
    const double gain = gain_for(reach, planes);
    if (lane_index() == 0) out[row] = {1, 0, gain, 0, 1 / gain, 0};
}

/// MurmurHash3's finaliser.
__device__ unsigned mixed(unsigned x) {
    x = (x ^ (x >> 16)) * 0x85EB'CA6B;
    x = (x ^ (x >> 13)) * 0xC2B2'AE35;
    return x ^ (x >> 16);
}

/// A thread owns 16 terms of a line, and so 16 bytes of each plane. A warp lies along the rows in memory.
template <Real T, bool OfRows>
__global__ void __launch_bounds__(kItemThreads)
    split_digits(PickedRows<T> values, const Quantization* quantization, int planes, Index plane_lines, unsigned seed,
                 MatrixView<std::int8_t> digits) {
    const Index lines = OfRows ? values.count : values.block.columns;
    const Index terms = OfRows ? values.block.columns : values.count;
    const Index line = Index{blockIdx.x} * (OfRows ? blockDim.y : blockDim.x) + (OfRows ? threadIdx.y : threadIdx.x);
    const Index first =
        kAlignment * (Index{blockIdx.y} * (OfRows ? blockDim.x : blockDim.y) + (OfRows ? threadIdx.x : threadIdx.y));
    if (line >= lines || first >= terms) return;

    T stored[kAlignment];
#pragma unroll
    for (int k = 0; k < kAlignment; ++k) {
        const Index term = std::min(first + k, terms - 1);
        stored[k] = OfRows ? values.block(line, term) : values[term][line];
    }

    // With 128 added to every digit, none is negative, so they are the bytes of the sum. Flipping a top bit undoes
    // that.
    constexpr std::uint64_t kBias = 0x8080'8080'8080'8080;
    const Quantization own = quantization[line];
    const unsigned stream = mixed(seed) + static_cast<unsigned>(line * kMostTerms);
    std::uint64_t words[kAlignment];
#pragma unroll
    for (int k = 0; k < kAlignment; ++k) {
        const double dither = mixed(stream + static_cast<unsigned>(first + k)) * 0x1p-32;
        const std::uint64_t whole = __double2ll_rd((stored[k] * own.prescale - own.origin) * own.gain + dither);
        words[k] = first + k < terms ? (whole - own.shift + kBias) ^ kBias : 0;
    }
    for (int plane = 0; plane < planes; ++plane) {
        unsigned packed[4] = {};
#pragma unroll
        for (int k = 0; k < kAlignment; ++k) {
            packed[k / 4] |= static_cast<unsigned>(words[k] & 0xFF) << (k % 4 * 8);
            words[k] >>= 8;
        }
        *reinterpret_cast<uint4*>(&digits(plane * plane_lines + line, first)) = {packed[0], packed[1], packed[2],
                                                                                 packed[3]};
    }
}

/// The products of planes `left` and on with planes `right` and on, in squares of `side`.
struct PlaneProducts {
    MatrixView<const int> values;
    Index side;
    int left;
    int lefts;
    int right;
    int rights;
};

/// A thread owns an entry of the total. A pair whose mirror is never multiplied counts twice.
__global__ void __launch_bounds__(kItemThreads)
    fold_planes(PlaneProducts products, const Quantization* quantization, double terms, double weight,
                const double* shifts, MatrixView<double> total) {
    const Index i = blockIdx.y;
    const Index j = thread_index();
    if (j >= total.columns) return;
    const auto place_value = [](int digit) { return __longlong_as_double((1023LL + 8 * digit) << 52); };
    double sum = 0;
    for (int p = 0; p < products.lefts; ++p) {
        for (int q = 0; q < products.rights; ++q) {
            sum += (products.right + q < products.left ? 2 : 1) * place_value(products.left + p + products.right + q) *
                   products.values(p * products.side + i, q * products.side + j);
        }
    }
    // In this order the centring of bytes is exact too.
    const bool centres = products.left == 0 && shifts != nullptr;
    if (centres) sum = (terms * sum - quantization[i].sum * quantization[j].sum) / terms;
    total(i, j) += sum * quantization[i].step * quantization[j].step + (centres ? weight * shifts[i] * shifts[j] : 0);
}

/// A thread owns an entry below the diagonal.
__global__ void __launch_bounds__(kItemThreads) average_with_mirror(MatrixView<double> total) {
    const Index i = blockIdx.y;
    const Index j = thread_index();
    if (j < i) total(i, j) = (total(i, j) + total(j, i)) / 2;
}

Shape over_entries(Index side) { return {dim3(divide_up(side, kItemThreads), side), kItemThreads}; }

/// Whether the products of all the planes are so small that one call must take them, or it would not fill the GPU.
bool in_one_product(const Context& context, Index side) {
    constexpr Index kTile = 128;
    return side * side <= std::min(2 * context.card().multiprocessors * kTile * kTile, context.block_bytes() / 2);
}

}  // namespace

// Three planes hold what float32 does, and seven what float64 does. Five hold float32 values far below their own
// rounding. Floats multiply one triangle, at a smaller share of their peak.
int DigitProducts::planes_for(const Context& context, Element element, Dtype precision, Index lines) {
    constexpr Index kFewestLines = 256;   // fewer leave most multiprocessors without a tile
    constexpr Index kMostLines = 46'000;  // more would have over 2³¹ products
    const int planes = size_of(element) == 1 ? 1 : element == Element::f64 ? 7 : precision == Dtype::f32 ? 3 : 5;
    const bool is_faster =
        lines >= kFewestLines && pairs_of(planes) <= 0.75 * context.card().integer_speedup(precision);
    const bool can = lines <= kMostLines && context.card().i8_speedup > 0 && blas::multiplies_integers();
    return can && context.strategies().integer_products(is_faster) ? planes : 0;
}

Index DigitProducts::terms_at_once(const Context& context, Index lines, Index usual, Index all) {
    constexpr Index kAmple = 8192;
    const Index wanted = std::min(lines, kAmple);
    const bool has_room = context.could_hold(64 * lines * lines);
    return std::min({std::max(usual, has_room ? wanted : 0), kMostTerms, all});
}

DigitProducts::DigitProducts(Context& context, int planes, Index lines, Index most_terms)
    : context_(context),
      planes_(planes),
      lines_(round_up(lines, kAlignment)),
      stride_(round_up(most_terms, kAlignment)),
      down_(in_one_product(context, planes * lines_) ? planes : 1),
      across_(static_cast<int>(std::clamp<Index>(context.block_bytes() / (2 * lines_ * lines_), down_, planes))),
      quantization_(context, lines),
      digits_(context, planes * lines_ * stride_),
      products_(context, down_ * lines_ * across_ * lines_) {
    if (lines_ > lines) digits_.clear();
}

template <Real T>
void DigitProducts::add_columns(const PickedRows<T>& rows, const ColumnScale* centring, const ColumnMoments* moments,
                                double weight, const double* shifts, MatrixView<double> total) {
    launch(context_, "quantize_columns", quantize_columns, total.rows, centring, moments, total.rows, rows.count,
           planes_, quantization_.data());
    add(rows, false, weight, shifts, total);
}

template <Real T>
void DigitProducts::add_rows(MatrixView<const T> panel, MatrixView<double> total) {
    launch(context_, "quantize_rows", quantize_rows<T>, panel.rows * kWarp, panel, planes_, quantization_.data());
    add<T>({panel}, true, 0, nullptr, total);
}

template <Real T>
void DigitProducts::add(const PickedRows<T>& values, bool of_rows, double weight, const double* shifts,
                        MatrixView<double> total) {
    const Index terms = of_rows ? values.block.columns : values.count;
    const MatrixView<std::int8_t> digits = digits_.view(planes_ * lines_, round_up(terms, kAlignment), stride_);
    const dim3 block(kWarp, kItemThreads / kWarp);
    const dim3 grid(divide_up(total.rows, of_rows ? block.y : block.x),
                    divide_up(terms, kAlignment * (of_rows ? block.x : block.y)));
    launch(context_, "split_digits", of_rows ? split_digits<T, true> : split_digits<T, false>, {grid, block}, values,
           quantization_.data(), planes_, lines_, ++turns_, digits);

    for (int left = 0; left < planes_; left += down_) {
        for (int right = 0; right < left + down_; right += across_) {
            const int rights = std::min(across_, left + down_ - right);
            const MatrixView<int> products = products_.view(down_ * lines_, rights * lines_, rights * lines_);
            blas::row_products(context_, digits.slice_rows(left * lines_, products.rows),
                               digits.slice_rows(right * lines_, products.columns), products);
            launch(context_, "fold_planes", fold_planes, over_entries(total.rows),
                   {products, lines_, left, down_, right, rights}, quantization_.data(), static_cast<double>(terms),
                   weight, shifts, total);
        }
    }
}

void DigitProducts::finish(Context& context, MatrixView<double> total) {
    launch(context, "average_with_mirror", average_with_mirror, over_entries(total.rows), total);
}

template void DigitProducts::add_columns(const PickedRows<float>&, const ColumnScale*, const ColumnMoments*, double,
                                         const double*, MatrixView<double>);
template void DigitProducts::add_columns(const PickedRows<double>&, const ColumnScale*, const ColumnMoments*, double,
                                         const double*, MatrixView<double>);
template void DigitProducts::add_rows(MatrixView<const float>, MatrixView<double>);
template void DigitProducts::add_rows(MatrixView<const double>, MatrixView<double>);

}  // namespace lowdim::cuda
