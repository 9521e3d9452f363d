// What the tests share: the device under test, and data in the forms that callers have it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "lowdim/lowdim.hpp"
#include "support/catch.hpp"
#include "support/reference.hpp"

namespace test {

using namespace lowdim;

/// "cpu" or "cuda", from LOWDIM_TEST_DEVICE.
std::string device_name();
bool on_gpu();

/// Whether the GPU is a simulator, which wants small sizes.
bool simulated();

/// A count that a longer run may set.
Index from_environment(const char* name, Index otherwise);

/// Ends this case. The others still run, and unless one fails the program ends with the status that CTest reports as
/// skipped.
[[noreturn]] void skip(std::string_view reason);

/// The device under test. Where that is a GPU and there is none, the whole run is skipped before it starts.
/// LOWDIM_TEST_CARDS makes it several, and LOWDIM_TEST_ALTERNATIVE reverses one of their strategies.
const Device& device();

/// A file of LOWDIM_DATA_DIR. Skips where that is unset, so call it outside any assertion.
std::filesystem::path data_file(std::string_view name);

/// Checks that `action` throws an `Expected` whose message holds every one of `phrases`.
template <class Expected>
void check_error(const std::function<void()>& action, std::initializer_list<std::string_view> phrases) {
    std::string message = "(nothing was thrown)";
    try {
        action();
    } catch (const Expected& error) {
        message = error.what();
    }
    CAPTURE(message);
    for (const std::string_view phrase : phrases) CHECK(message.find(phrase) != std::string::npos);
}

inline bool warns(const std::vector<std::string>& warnings, std::string_view phrase) {
    return std::ranges::any_of(warnings,
                               [&](const std::string& text) { return text.find(phrase) != std::string::npos; });
}

/// A few roundings of `T`.
template <Real T>
inline constexpr double kTolerance = std::same_as<T, float> ? 2e-6 : 1e-12;

enum class Place { host, device, source };

/// A table in the precision of `T`, with `padding` NaNs after each row.
template <Real T>
class Data : public RowSource<T> {
public:
    explicit Data(const Grid& values, Place place = Place::host, Index padding = 0);

    /// The values as `T` holds them.
    const Grid& stored() const { return stored_; }

    /// On the device for `Place::device`, and else on the host.
    MatrixView<T> view();
    Samples samples() { return place_ == Place::source ? Samples(*this) : Samples(view()); }

    /// Reads the memory back, checking that the padding is untouched.
    Grid current() const;

    Index rows() const override { return std::ssize(stored_); }
    Index columns() const override { return std::ssize(stored_.front()); }
    void read(Index first, MatrixView<T> block) override;

private:
    Place place_;
    Grid stored_;
    Matrix<T> memory_;
    Index next_row_ = 0;
};

Grid to_grid(MatrixView<const float> matrix);
Grid to_grid(MatrixView<const double> matrix);
Grid values_of(const Samples& samples);
Grid values_of(const Table& table);
Vector to_vector(std::span<const double> values);

/// A folder that is removed with its contents.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path write(std::string_view name, std::string_view bytes) const;
    std::string read(std::string_view name) const;

private:
    std::filesystem::path path_;
};

}  // namespace test
