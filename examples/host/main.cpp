// PCA of data in host memory, on whichever device is best: fit, save, load and apply.
#include <cmath>
#include <iostream>
#include <lowdim/lowdim.hpp>
#include <vector>

int main() try {
    // Points on a tilted ellipse, far from the origin: three columns, but two dimensions.
    constexpr lowdim::Index kRows = 1000;
    std::vector<float> values;
    for (lowdim::Index i = 0; i < kRows; ++i) {
        const auto angle = static_cast<float>(i);
        values.insert(values.end(), {250 + 3 * std::cos(angle), std::sin(angle), std::cos(angle) + std::sin(angle)});
    }
    const lowdim::MatrixView<const float> x{values.data(), kRows, 3};

    const auto device = lowdim::Device::best();
    lowdim::save(lowdim::fit_pca(device, x, {.keep = lowdim::Variance{0.99}}), "pca.safetensors");

    const auto pca = lowdim::load<lowdim::Pca>("pca.safetensors");
    const lowdim::Matrix<float> scores = pca.transform(device, x);
    const lowdim::Matrix<float> restored = pca.inverse_transform(device, scores);
    std::cout << scores.columns() << " components on " << device.info().id << "; " << x(0, 0) << " comes back as "
              << restored(0, 0) << '\n';
} catch (const std::exception& error) {  // every lowdim::Error is one
    std::cerr << error.what() << '\n';
    return 1;
}
