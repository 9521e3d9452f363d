#include "inputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "bare.hpp"

namespace bench {
namespace {

constexpr const char* kImagesFile = "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz";

Matrix<float> normals(Index rows, Index columns, float deviation, unsigned seed) {
    std::mt19937 engine(seed);
    std::normal_distribution<float> normal(0, deviation);
    Matrix<float> matrix(rows, columns);
    std::generate_n(matrix.data(), rows * columns, [&] { return normal(engine); });
    return matrix;
}

/// Factor k has a variance of k to the power of −`decay`.
Matrix<float> factor_product(Index rows, Index columns, Index rank, float decay = 0) {
    Matrix<float> loadings = normals(rank, columns, 1, 1);
    for (Index k = 0; k < rank; ++k) {
        for (float& value : loadings.row(k)) value *= std::pow(static_cast<float>(k + 1), -decay / 2);
    }
    Matrix<float> data = normals(rows, columns, 0.1F, 2);
    bare::add_product(normals(rows, rank, 1, 3), loadings, data);
    return data;
}

}  // namespace

const Matrix<float>& Inputs::tall() {
    if (!tall_) tall_ = small_ ? factor_product(1200, 37, rank()) : factor_product(80'000, 617, rank());
    return *tall_;
}

const Matrix<float>& Inputs::tall_with_validation() {
    if (!tall_with_validation_) tall_with_validation_ = factor_product(tall().rows() * 5 / 4, tall().columns(), rank());
    return *tall_with_validation_;
}

const Matrix<float>& Inputs::example() {
    if (!example_) example_ = generate_low_rank<float>(Device::cpu(), {.rows = small_ ? 1000 : 100'000});
    return *example_;
}

const Matrix<double>& Inputs::isolet() {
    if (isolet_) return *isolet_;
    if (const auto file = isolet_file()) {
        return isolet_.emplace(std::get<Matrix<double>>(read_table({*file}, {.label = "last"}).values));
    }
    const Index columns = small_ ? 71 : 617;
    const Matrix<float> data = factor_product(small_ ? 500 : 7797, columns, columns, 1.2F);
    std::copy_n(data.data(), data.rows() * columns, isolet_.emplace(data.rows(), columns).data());
    return *isolet_;
}

std::string Inputs::isolet_name() const { return isolet_file() ? "ISOLET" : "generated"; }

const Matrix<float>& Inputs::images() {
    if (images_) return *images_;
    if (has_images()) return images_.emplace(std::get<Matrix<float>>(read_table({kImagesFile}).values));
    return images_.emplace(small_ ? factor_product(1200, 49, 49, 1.3F) : factor_product(60'000, 784, 784, 1.3F));
}

std::string Inputs::images_name() const { return has_images() ? "Fashion-MNIST" : "generated"; }

const Matrix<float>& Inputs::few_images() {
    if (!few_images_) few_images_ = Device::cpu().download(images().view().slice_rows(0, images().rows() / 6));
    return *few_images_;
}

const Matrix<double>& Inputs::roll() {
    if (!roll_) roll_ = generate_swiss_roll<double>(Device::cpu(), {small_ ? 150 : 100'000, 0.05}).points;
    return *roll_;
}

const Matrix<float>& Inputs::wide() {
    if (!wide_) wide_ = small_ ? factor_product(61, 301, wide_rank()) : factor_product(5000, 20'000, wide_rank());
    return *wide_;
}

void Inputs::save(const std::filesystem::path& folder) const {
    if (tall_) write_matrix(folder / "tall.npy", *tall_);
    if (example_) write_matrix(folder / "example.npy", *example_);
    if (images_) write_matrix(folder / "images.npy", *images_);
    if (few_images_) write_matrix(folder / "few_images.npy", *few_images_);
    if (roll_) write_matrix(folder / "roll.npy", *roll_);
    if (wide_) write_matrix(folder / "wide.npy", *wide_);
}

bool Inputs::has_images() const { return !small_ && std::filesystem::exists(kImagesFile); }

std::optional<std::filesystem::path> Inputs::isolet_file() const {
    const char* folder = std::getenv("LOWDIM_DATA_DIR");
    if (small_ || folder == nullptr || *folder == '\0') return std::nullopt;
    return std::filesystem::path(folder) / "isolet.data.gz";
}

}  // namespace bench
