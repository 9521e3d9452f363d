#include "data.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <random>

#include "checks/bare.hpp"

namespace bench {
namespace {

Matrix<float> normals(Index rows, Index columns, float deviation, unsigned seed) {
    constexpr Index kPiece = 1 << 16;
    Matrix<float> matrix(rows, columns);
#pragma omp parallel for
    for (Index first = 0; first < rows * columns; first += kPiece) {
        std::mt19937_64 engine(first + seed);
        std::normal_distribution<float> normal(0, deviation);
        std::generate_n(matrix.data() + first, std::min(kPiece, rows * columns - first),
                        [&] { return normal(engine); });
    }
    return matrix;
}

/// Factor k has a variance of k to the power of −`decay`.
Matrix<float> factor_product(const DataSpec& spec, Index rank, float decay) {
    Matrix<float> loadings = normals(rank, spec.columns, 1, 1);
    for (Index k = 0; k < rank; ++k) {
        for (float& value : loadings.row(k)) value *= std::pow(static_cast<float>(k + 1), -decay / 2);
    }
    Matrix<float> data = normals(spec.rows, spec.columns, 0.1F, 2);
    bare::multiply<float>(normals(spec.rows, rank, 1, 3), false, loadings, false, data, 1);
    return data;
}

AnyMatrix in_memory(const Samples& rows) {
    return rows.dtype() == Dtype::f32 ? AnyMatrix(converted<float>(rows)) : converted<double>(rows);
}

struct RealSet {
    const char* name;
    std::filesystem::path file;
    Index rows;
    Index columns;
    ReadOptions options;
    float decay;  ///< of its stand-in
};

Data real_or_similar(const DataSpec& spec, const RealSet& set) {
    if (spec.rows > set.rows || spec.columns != set.columns || !std::filesystem::exists(set.file))
        return {factor_product(spec, std::min(spec.rows, spec.columns), set.decay), "generated"};
    return {in_memory(read_table({set.file}, set.options).samples().slice_rows(0, spec.rows)), set.name};
}

Data in_own_precision(const DataSpec& spec) {
    switch (spec.source) {
        case Source::factors: {
            const Index rank =
                std::clamp<Index>(std::min(spec.rows, spec.columns) / 4, 1, spec.rows < spec.columns ? 100 : 140);
            return {factor_product(spec, rank, 0), fmt::format("rank {}", rank), rank};
        }
        case Source::example: {
            const LowRankOptions options{spec.rows, spec.columns, std::min(LowRankOptions().rank, spec.columns)};
            return {generate_low_rank<float>(Device::cpu(), options), fmt::format("rank {}", options.rank),
                    options.rank};
        }
        case Source::embeddings: return {factor_product(spec, std::min(spec.rows, spec.columns), 1), "generated"};
        case Source::isolet: {
            const char* folder = std::getenv("LOWDIM_DATA_DIR");
            const auto file =
                folder != nullptr ? std::filesystem::path(folder) / "isolet.data.gz" : std::filesystem::path();
            return real_or_similar(spec, {"ISOLET", file, 7797, 617, {.label = "last"}, 1.2F});
        }
        case Source::images:
            return real_or_similar(spec, {"Fashion-MNIST",
                                          "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz",
                                          60'000,
                                          784,
                                          {},
                                          1.3F});
        default: return {generate_swiss_roll<double>(Device::cpu(), {spec.rows, 0.05}).points, "swiss roll"};
    }
}

}  // namespace

Data make_data(const DataSpec& spec) {
    Data data = in_own_precision(spec);
    if (data.dtype() == spec.dtype) return data;
    data.values = spec.dtype == Dtype::f32 ? AnyMatrix(converted<float>(data.view())) : converted<double>(data.view());
    return data;
}

Bytes::Bytes(const Data& data) {
    Matrix<float> rounded = converted<float>(data.view());
    const auto [least, most] = std::ranges::minmax(std::span(rounded.data(), data.rows() * data.columns()));
    Matrix<float> words(data.rows(), (data.columns() + 3) / 4);
    std::fill_n(words.data(), words.rows() * words.columns(), 0.0F);
    for (Index i = 0; i < data.rows(); ++i) {
        for (Index j = 0; j < data.columns(); ++j) {
            rounded(i, j) = static_cast<float>(std::round(255 * (1.0 * rounded(i, j) - least) / (1.0 * most - least)));
            std::as_writable_bytes(words.row(i))[j] = static_cast<std::byte>(static_cast<int>(rounded(i, j)));
        }
    }
    levels = {std::move(rounded), data.name, std::nullopt, data.from_user};
    packed = share(AnyMatrix(std::move(words)));
}

Samples Bytes::in(const HostView& packed, Index columns) {
    const auto words = std::get<MatrixView<const float>>(packed);
    return {words.data, Element::u8, words.rows, columns, 4 * words.stride, words.memory};
}

Data read_data(const std::vector<std::filesystem::path>& files, const ReadOptions& options) {
    const Table table = read_table(files, options);
    AnyMatrix values = in_memory(table.samples());
    for (const std::string& note : table.notes) fmt::print(stderr, "{}\n", note);
    for (const std::string& warning : table.warnings) fmt::print(stderr, "warning: {}\n", warning);
    const auto varies = [](const auto& x) {
        for (Index i = 1; i < x.rows(); ++i) {
            if (!std::ranges::equal(x.row(i), x.row(0))) return true;
        }
        return false;
    };
    if (!std::visit(varies, values))
        throw DataError("the data has no two different rows, so there is nothing to reduce");
    return {std::move(values), files.front().filename().string(), std::nullopt, true};
}

}  // namespace bench
