#include "checks/lle_reference.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "checks/reference.hpp"

namespace bench {
namespace {

std::vector<double> step(const HostView& view, Index from, Index to) {
    const auto subtract = [&](const auto& x) {
        std::vector<double> difference(x.columns);
        for (Index j = 0; j < x.columns; ++j) difference[j] = static_cast<double>(x(to, j)) - x(from, j);
        return difference;
    };
    return std::visit(subtract, view);
}

/// By Gauss–Jordan elimination on (G + reg · trace(G) · I) w = 1.
std::vector<double> barycenter(const std::vector<std::vector<double>>& steps) {
    const Index count = std::ssize(steps);
    Matrix<double> system(count, count + 1);
    double trace = 0;
    for (Index i = 0; i < count; ++i) {
        for (Index j = 0; j < count; ++j) system(i, j) = dot(steps[i], steps[j]);
        system(i, count) = 1;
        trace += system(i, i);
    }
    for (Index i = 0; i < count; ++i) system(i, i) += LleOptions().reg * trace;
    for (Index pivot = 0; pivot < count; ++pivot) {
        for (Index i = 0; i < count; ++i) {
            const double factor = i == pivot ? 0 : system(i, pivot) / system(pivot, pivot);
            for (Index j = pivot; j <= count; ++j) system(i, j) -= factor * system(pivot, j);
        }
    }
    std::vector<double> weights;
    for (Index i = 0; i < count; ++i) weights.push_back(system(i, count) / system(i, i));
    const double total = std::reduce(weights.begin(), weights.end());
    for (double& weight : weights) weight /= total;
    return weights;
}

}  // namespace

double share_of_wrong_lists(const HostView& x, const Neighbors& found) {
    constexpr Index kRows = 50;
    const Index rows = samples_of(x).rows();
    const Index count = found.n_neighbors;
    double wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (Index sample = 0; sample < kRows; ++sample) {
        const Index row = sample * (rows - 1) / (kRows - 1);
        std::vector<double> squares(rows, HUGE_VAL);
        for (Index other = 0; other < rows; ++other) {
            const std::vector<double> difference = step(x, row, other);
            if (other != row) squares[other] = dot(difference, difference);
        }
        std::vector<double> least(count);
        std::ranges::partial_sort_copy(squares, least);

        // Rows that tie to rounding may come in either order, but none may come twice.
        const auto is_at = [&](Index neighbor, double square) {
            return std::abs(std::exchange(squares[neighbor], HUGE_VAL) - square) <= 1e-13 * square;
        };
        if (!std::ranges::equal(std::span(found.rows).subspan(row * count, count), least, is_at)) ++wrong;
    }
    return wrong / kRows;
}

LleReference::LleReference(const HostView& x) : neighbors_(find_neighbors(Device::cpu(), samples_of(x))) {
    if (share_of_wrong_lists(x, neighbors_) > 0) throw std::runtime_error("the CPU's neighbours are wrong");
    const Index count = neighbors_.n_neighbors;
    for (Index row = 0; row < samples_of(x).rows(); ++row) {
        std::vector<std::vector<double>> steps;
        for (Index k = 0; k < count; ++k) steps.push_back(step(x, row, neighbors_.rows[row * count + k]));
        std::ranges::copy(barycenter(steps), std::back_inserter(weights_));
    }

    const Index rows = samples_of(x).rows();
    for (Index j = 0; j < std::min<Index>(samples_of(x).columns(), 16); ++j) {
        std::vector<double> column(rows);
        for (Index row = 0; row < rows; ++row) {
            column[row] =
                std::visit([&](const auto& typed) { return static_cast<double>(typed(row, j)) - typed(0, j); }, x);
        }
        const double mean = std::reduce(column.begin(), column.end()) / static_cast<double>(rows);
        for (double& value : column) value -= mean;
        const std::vector<double> image = times(column, false);
        most_first_eigenvalue_ = std::fmin(most_first_eigenvalue_, dot(image, image) / dot(column, column));
    }
}

std::vector<double> LleReference::times(const std::vector<double>& y, bool transposed) const {
    std::vector<double> image = y;
    for (Index at = 0; at < std::ssize(weights_); ++at) {
        const Index row = at / neighbors_.n_neighbors;
        const Index column = neighbors_.rows[at];
        image[transposed ? column : row] -= weights_[at] * y[transposed ? row : column];
    }
    return image;
}

double LleReference::error(const Lle& model) const {
    constexpr double kSlack = 1e-6;
    const Index rows = model.rows();
    std::vector<std::vector<double>> basis{std::vector(rows, 1 / std::sqrt(rows))};
    double error = 0;
    for (const double eigenvalue : model.eigenvalues()) {
        const Index k = std::ssize(basis) - 1;
        std::vector<double>& y = basis.emplace_back();
        for (Index row = 0; row < rows; ++row) y.push_back(model.embedding()(row, k));
        const std::vector<double> image = times(y, false);
        std::vector<double> residual = times(image, true);
        for (Index row = 0; row < rows; ++row) residual[row] -= eigenvalue * y[row];

        double flaw = worse(0, std::sqrt(dot(residual, residual)));
        for (const std::vector<double>& other : basis) flaw = worse(flaw, dot(y, other) - (&other == &y ? 1 : 0));
        if (flaw > kSlack) return INFINITY;
        error = worse(error, (eigenvalue - dot(image, image)) / std::max(dot(image, image), 1e-16));
    }
    return model.eigenvalues().front() <= most_first_eigenvalue_ * (1 + kSlack) + 1e-16 ? error : INFINITY;
}

}  // namespace bench
