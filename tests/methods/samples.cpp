// Samples of any type and layout give what the same values give as plain rows.
#include <Eigen/Core>

#include "support/pca_checks.hpp"

namespace test {
namespace {

/// binary16 by its definition.
double value_of_half(int bits) {
    const int exponent = bits >> 10 & 31;
    const double size = exponent == 0 ? std::ldexp(bits & 1023, -24) : std::ldexp(1024 + (bits & 1023), exponent - 25);
    return bits >> 15 == 0 ? size : -size;
}

enum class Layout { rows, columns, every_other, reversed };

/// A table of rank 3 and some noise, in the type `T` and with padding, on the host or the device.
template <Storable T>
class Stored {
public:
    Stored(Index rows, Index columns, Layout layout, Place place) {
        const Grid z = low_rank(rows, columns, 3, 0.1);
        values = z_scores(z, z);
        const Strides strides = layout == Layout::columns       ? Strides(1, rows + 3)
                                : layout == Layout::every_other ? Strides(2 * columns + 1, 2)
                                : layout == Layout::rows        ? Strides(columns + 3)
                                                                : Strides(-columns, -1);
        const Index start = layout == Layout::reversed ? rows * columns - 1 : 0;
        Matrix<double> memory(1, 2 * (rows + 3) * (columns + 3));
        std::ranges::fill(memory.row(0), NAN);
        for (Index i = 0; i < rows; ++i) {
            for (Index j = 0; j < columns; ++j)
                reinterpret_cast<T*>(memory.data())[start + i * strides.row + j * strides.column] = round(values[i][j]);
        }
        memory_ = place == Place::device ? device().upload(memory) : std::move(memory);
        samples = Samples(reinterpret_cast<const T*>(memory_.data()) + start, rows, columns, strides, memory_.memory());
    }

    Grid values;
    Samples samples;

private:
    /// Stores a z-score, and leaves in it what was stored.
    static T round(double& value) {
        const double whole = std::clamp(std::round(30 * value), -127.0, 127.0);
        if constexpr (std::same_as<T, Half>) {
            const int bits = 0x3C80 + static_cast<int>(whole);
            value = value_of_half(bits);
            return {static_cast<std::uint16_t>(bits)};
        } else {
            return static_cast<T>(value = whole + (std::is_unsigned_v<T> ? 128 : 0));
        }
    }

    Matrix<double> memory_;
};

}  // namespace

TEST_CASE("every float16 has its value", "[samples][cpu]") {
    Index wrong = 0;
    for (int bits = 0; bits < 1 << 16; ++bits) {
        const float value = Half{static_cast<std::uint16_t>(bits)};
        const bool is_right = (bits & 0x7C00) != 0x7C00 ? value == value_of_half(bits)
                              : (bits & 1023) == 0      ? value == (bits >> 15 == 0 ? INFINITY : -INFINITY)
                                                        : std::isnan(value);
        wrong += is_right ? 0 : 1;
    }
    CHECK(wrong == 0);
}

TEMPLATE_TEST_CASE("PCA and its scores are right for any type and layout", "[samples]", std::uint8_t, std::int8_t, Half,
                   float, double) {
    const Layout layout = GENERATE(Layout::rows, Layout::columns, Layout::every_other, Layout::reversed);
    const Place place = GENERATE(Place::host, Place::device);
    const auto [rows, columns] = GENERATE(std::pair<Index, Index>(70, 9), std::pair<Index, Index>(11, 37));
    CAPTURE(layout, place, rows);
    const Stored<TestType> data(rows, columns, layout, place);
    REQUIRE(values_of(data.samples) == data.values);

    const Vector expected = first(principal_axes(scaled(data.values, false)).values, 3);
    for (const PcaSolver solver : {PcaSolver::covariance, PcaSolver::svd}) {
        const Pca pca = fit_pca(device(), data.samples, {.keep = 3, .solver = solver});
        CHECK(largest_relative_difference(pca.explained_variance(), expected) < 1e-4);
        const AnyMatrix scores = pca.transform(device(), data.samples);
        CHECK(Samples(scores).dtype() == (std::same_as<TestType, double> ? Dtype::f64 : Dtype::f32));
        const Vector spreads = times({deviations(values_of(scores))}, std::sqrt(rows)).front();
        CHECK(largest_relative_difference(pca.singular_values(), spreads) < 1e-4);
    }
    CHECK(largest_relative_difference(fit_pca(device(), data.samples.in_float64(), {.keep = 3}).explained_variance(),
                                      expected) < 1e-11);
}

TEST_CASE("every method takes bytes in columns as it takes rows of floats", "[samples]") {
    const Place place = GENERATE(Place::host, Place::device);
    const Stored<std::uint8_t> data(120, 40, GENERATE(Layout::rows, Layout::columns), place);
    Data<float> plain(data.values, place);
    const std::vector<std::function<Model(const Samples&)>> fits{
        [](const Samples& x) { return fit_zscale(device(), x); },
        [](const Samples& x) { return fit_pca(device(), x, {.keep = Auto{}}); },
        [](const Samples& x) {
            return fit_network(device(), x,
                               {.optimizer = Optimizer::sgd, .max_nodes = 1, .min_gain = 0, .max_epochs = 3});
        },
        [](const Samples& x) { return fit_gaussian(device(), x, {.keep = 5}); },
        [](const Samples& x) { return fit_sparse(device(), x, {.keep = 5}); },
        [](const Samples& x) { return fit_sparse(device(), x, {.keep = 5, .standardize = true}); },
        [](const Samples& x) { return fit_lle(device(), x); }};
    for (const auto& fit : fits) {
        const Model model = fit(data.samples);
        CAPTURE(model.kind());
        const Grid expected = to_grid(fit(plain.samples()).transform(device(), plain.view()));
        CHECK(largest_difference(values_of(model.transform(device(), data.samples)), expected) < 1e-3);

        Data<float> source(data.values, Place::source);
        const Matrix<float> streamed = model.transform(device(), source);
        CHECK(largest_difference(to_grid(streamed), expected) < 1e-3);

        Matrix<double> wider(120, model.n_components());
        model.transform(device(), data.samples, wider);
        CHECK(largest_difference(to_grid(wider), expected) < 1e-3);
    }
    CHECK(find_neighbors(device(), data.samples).rows == find_neighbors(device(), plain.samples()).rows);
}

TEST_CASE("bytes in columns take no more of a GPU's memory than bytes in rows", "[gpu][cuda]") {
    const auto peak = [](Layout layout) {
        const Stored<std::uint8_t> data(600, 64, layout, Place::host);
        take_peak_memory(device());
        fit_pca(device(), data.samples, {.keep = 2, .solver = PcaSolver::randomized});
        return take_peak_memory(device());
    };
    CHECK(peak(Layout::columns) == peak(Layout::rows));
}

TEST_CASE("Eigen's matrices and blocks go in as they lie", "[samples]") {
    const Grid values = low_rank(50, 6, 2, 0.01);
    const Eigen::MatrixXd matrix = Eigen::MatrixXd::NullaryExpr(50, 6, [&](Index i, Index j) { return values[i][j]; });
    const Pca pca = fit_pca(device(), matrix, {.keep = 0.95, .standardize = true});
    CHECK(largest_relative_difference(pca.explained_variance(), first(principal_axes(scaled(values, true)).values, 2)) <
          1e-11);

    const Matrix<double> scores = pca.transform(device(), matrix.bottomRows(20));
    CHECK(to_grid(scores) ==
          to_grid(pca.transform(device(), Data<double>(Grid(values.begin() + 30, values.end())).view())));
    CHECK(Samples(matrix.transpose()).is<double>());
    CHECK(Samples(matrix.transpose()).data() == matrix.data());

    const Eigen::Matrix<Eigen::half, 2, 2> halves = Eigen::Matrix2f{{1, -2.5}, {3, 0.25}}.cast<Eigen::half>();
    CHECK(values_of(halves) == Grid{{1, -2.5}, {3, 0.25}});
    STATIC_REQUIRE(!std::convertible_to<Eigen::MatrixXi, Samples>);
    STATIC_REQUIRE(!std::convertible_to<Eigen::MatrixX<Eigen::bfloat16>, Samples>);
}

TEST_CASE("a bad value in a source or in float16 is named by its row and column", "[samples]") {
    const ZScale model = fit_zscale(device(), Data<double>(awkward(5, 2)).samples());
    const auto fault = [&](const Samples& samples) -> std::pair<Index, Index> {
        try {
            model.transform(device(), samples);
        } catch (const RowError& error) {
            return {error.row.value(), error.column.value()};
        }
        return {};
    };
    Data<double> source({{1, 2}, {3, 4}, {5, NAN}}, Place::source);
    CHECK(fault(source) == std::pair<Index, Index>(2, 1));
    const std::array<Half, 4> halves{{{0}, {0x7C00}, {0}, {0}}};
    CHECK(fault(Samples(halves.data(), 2, 2, {1, 2})) == std::pair<Index, Index>(1, 0));

    Matrix<float> narrower(3, 2);
    check_error<InvalidArgument>([&] { model.transform(device(), source, narrower); }, {"float64"});
    check_error<InvalidArgument>([&] { Samples(source).slice_rows(2, 2); }, {"outside"});
}

}  // namespace test
