#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "lowdim/lowdim.hpp"

namespace bench {

using namespace lowdim;

/// The workloads' data, each made when it is first asked for.
class Inputs {
public:
    /// `small` gives sizes that only show that everything runs.
    explicit Inputs(bool small) : small_(small) {}

    bool small() const { return small_; }

    /// The rank of `tall` and `tall_with_validation`.
    Index rank() const { return small_ ? 6 : 140; }

    /// 80,000 × 617: a product of two standard normal factors, plus noise of deviation 0.1.
    const Matrix<float>& tall();

    /// The same with 100,000 rows, of which 80,000 train.
    const Matrix<float>& tall_with_validation();

    /// 100,000 × 20 of rank 5: what `lowdim analyze` generates.
    const Matrix<float>& example();

    /// ISOLET from LOWDIM_DATA_DIR. Where that is unset, data of its shape whose eigenvalues fall as slowly.
    const Matrix<double>& isolet();
    std::string isolet_name() const;

    /// Fashion-MNIST's training images, from Debian's package. Without that, data of their shape with a similar
    /// spectrum.
    const Matrix<float>& images();
    std::string images_name() const;

    /// The first 10,000 of them.
    const Matrix<float>& few_images();

    /// 100,000 points of a swiss roll, with noise of 0.05.
    const Matrix<double>& roll();

    /// 5,000 × 20,000, made as `tall` is, but of `wide_rank`.
    const Matrix<float>& wide();
    Index wide_rank() const { return small_ ? 6 : 100; }

    /// Writes those that the peers need, if they were made, as .npy files.
    void save(const std::filesystem::path& folder) const;

private:
    std::optional<std::filesystem::path> isolet_file() const;

    bool has_images() const;

    bool small_;
    std::optional<Matrix<float>> tall_;
    std::optional<Matrix<float>> tall_with_validation_;
    std::optional<Matrix<float>> example_;
    std::optional<Matrix<double>> isolet_;
    std::optional<Matrix<float>> images_;
    std::optional<Matrix<float>> few_images_;
    std::optional<Matrix<double>> roll_;
    std::optional<Matrix<float>> wide_;
};

}  // namespace bench
