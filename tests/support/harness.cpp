#include "support/harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>

namespace test {
namespace {

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

template <Real T>
Grid grid_of(MatrixView<const T> matrix) {
    if (matrix.memory == Memory::device) return grid_of<T>(device().download(matrix));
    Grid grid;
    for (Index i = 0; i < matrix.rows; ++i) grid.emplace_back(matrix.row(i).begin(), matrix.row(i).end());
    return grid;
}

}  // namespace

std::string device_name() { return environment("LOWDIM_TEST_DEVICE") == "cuda" ? "cuda" : "cpu"; }
bool on_gpu() { return device_name() == "cuda"; }
Index from_environment(const char* name, Index otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stol(text) : otherwise;
}

bool simulated() { return on_gpu() && !environment("GPUSIM").empty(); }

const Device& device() {
    static const Device kDevice = [] {
        std::vector<int> cards(from_environment("LOWDIM_TEST_CARDS", 1));
        std::iota(cards.begin(), cards.end(), 0);
        return on_gpu() ? Device::gpus(cards, {.alternative = environment("LOWDIM_TEST_ALTERNATIVE")})
                        : Device::cpu({.threads = 3});
    }();
    return kDevice;
}

std::filesystem::path data_file(std::string_view name) {
    const std::filesystem::path folder = environment("LOWDIM_DATA_DIR");
    if (folder.empty()) skip("LOWDIM_DATA_DIR is unset");
    return std::filesystem::absolute(folder / name);
}

template <Real T>
Data<T>::Data(const Grid& values, Place place, Index padding)
    : place_(place), stored_(values), memory_(std::ssize(values), std::ssize(values.front()) + padding) {
    for (Index i = 0; i < memory_.rows(); ++i) {
        std::ranges::fill(memory_.row(i), NAN);
        for (Index j = 0; j < std::ssize(values[i]); ++j) stored_[i][j] = memory_(i, j) = static_cast<T>(values[i][j]);
    }
    if (place == Place::device) memory_ = device().upload(memory_);
}

template <Real T>
MatrixView<T> Data<T>::view() {
    return memory_.view().slice_columns(0, columns());
}

template <Real T>
Grid Data<T>::current() const {
    Grid grid = to_grid(memory_);
    bool padding_intact = true;
    for (Vector& row : grid) {
        padding_intact &=
            std::all_of(row.begin() + columns(), row.end(), [](double value) { return std::isnan(value); });
        row.resize(columns());
    }
    CHECK(padding_intact);
    return grid;
}

template <Real T>
void Data<T>::read(Index first, MatrixView<T> block) {
    if (first != 0 && first != next_row_) FAIL("the blocks of a sweep must be consecutive");
    for (Index i = 0; i < block.rows; ++i) std::copy_n(&memory_(first + i, 0), columns(), &block(i, 0));
    next_row_ = first + block.rows;
}

template class Data<float>;
template class Data<double>;

Grid to_grid(MatrixView<const float> matrix) { return grid_of(matrix); }
Grid to_grid(MatrixView<const double> matrix) { return grid_of(matrix); }
Grid values_of(const Samples& samples) {
    Matrix<double> all(samples.rows(), samples.columns());
    (samples.memory() == Memory::host ? Device::cpu({1}) : device()).copy(samples, all);
    return to_grid(all);
}
Grid values_of(const Table& table) { return values_of(table.samples()); }

Vector to_vector(std::span<const double> values) { return {values.begin(), values.end()}; }

Scratch::Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "lowdim-test-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    path_ = name;
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(std::string_view name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
}

std::string Scratch::read(std::string_view name) const {
    std::ostringstream text;
    text << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return text.str();
}

}  // namespace test
