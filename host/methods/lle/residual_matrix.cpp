#include "methods/lle/residual_matrix.hpp"

#include <numeric>

#include "core/parallel.hpp"

namespace lowdim::methods {
namespace {

/// The places at which each point stands in a list.
class Occurrences {
public:
    Occurrences(std::span<const int> list, Index points) : starts_(points + 1), places_(list.size()) {
        for (const int point : list) ++starts_[point];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (Index at = std::ssize(list) - 1; at >= 0; --at) places_[--starts_[list[at]]] = at;
    }

    std::span<const Index> operator()(Index point) const {
        return std::span(places_).subspan(starts_[point], starts_[point + 1] - starts_[point]);
    }

private:
    std::vector<Index> starts_;
    std::vector<Index> places_;
};

}  // namespace

// The points are numbered breadth first, and each one's neighbourhood is written as it leaves the queue.
ResidualMatrix::ResidualMatrix(std::span<const backend::Neighbor> neighbors, const LocalResiduals& residuals,
                               int threads)
    : threads_(threads),
      width_(std::ssize(neighbors) / residuals.functionals.rows() + 1),
      places_(residuals.functionals.rows(), -1),
      local_{{residuals.functionals.rows(), residuals.functionals.columns()},
             {residuals.bases.rows(), residuals.bases.columns()}} {
    std::vector<Index> queue;
    const auto place = [&](Index point) {
        if (places_[point] < 0) {
            places_[point] = static_cast<int>(queue.size());
            queue.push_back(point);
        }
        return places_[point];
    };
    members_.reserve(places_.size() * width_);
    for (Index row = 0, root = 0; row < std::ssize(places_); ++row) {
        while (row == std::ssize(queue)) place(root++);
        const Index point = queue[row];
        members_.push_back(place(point));
        for (const backend::Neighbor& neighbor : neighbors.subspan(point * (width_ - 1), width_ - 1))
            members_.push_back(place(neighbor.row));
        std::ranges::copy(residuals.functionals.row(point), &local_.functionals(row, 0));
        if (basis_size() > 0) std::ranges::copy(residuals.bases.row(point), &local_.bases(row, 0));
    }
}

void ResidualMatrix::multiply(MatrixView<const double> vectors, MatrixView<double> images) const {
    const Index functionals = functional_count();
    const Index bases = basis_size();
    const Index rows = height();
    share_out(points(), workers_for(vectors.rows * std::ssize(members_), threads_), [&](int, Index begin, Index end) {
        std::vector<double> y(width_);
        for (Index place = begin; place < end; ++place) {
            for (Index v = 0; v < vectors.rows; ++v) {
                std::ranges::transform(members(place), y.begin(), [&](int member) { return vectors(v, member); });
                const std::span image = images.row(v).subspan(place * rows, rows);
                for (Index k = 0; k < functionals; ++k) image[k] = dot(functional(place, k), y);
                const std::span outside = image.subspan(functionals);
                std::copy_n(y.begin() + 1, outside.size(), outside.begin());
                for (Index k = 0; k < bases; ++k)
                    add_multiple(outside, -dot(basis_vector(place, k), outside), basis_vector(place, k));
            }
        }
    });
}

// What an image has outside a basis is projected again, since the rounding that it has inside would count as a step.
void ResidualMatrix::multiply_transposed(MatrixView<const double> images, MatrixView<double> vectors) const {
    const Index functionals = functional_count();
    const Index bases = basis_size();
    const Index rows = height();
    set_to_zero(vectors);
    deal_out(vectors.rows, workers_for(vectors.rows * std::ssize(members_), threads_), [&](int, Index v) {
        std::vector<double> y(width_);
        for (Index place = 0; place < points(); ++place) {
            const std::span image = images.row(v).subspan(place * rows, rows);
            const std::span outside = image.subspan(functionals);
            std::ranges::fill(y, 0.0);
            std::ranges::copy(outside, y.begin() + 1);
            for (Index k = 0; k < bases; ++k)
                add_multiple(std::span(y).subspan(1), -dot(basis_vector(place, k), outside), basis_vector(place, k));
            for (Index k = 0; k < functionals; ++k) add_multiple(y, image[k], functional(place, k));
            for (Index k = 0; const int member : members(place)) vectors(v, member) += y[k++];
        }
    });
}

void ResidualMatrix::local_row(Index place, Index member, std::span<double> out) const {
    std::ranges::fill(out, 0.0);
    for (Index k = 0; k < functional_count(); ++k)
        add_multiple(out, functional(place, k)[member], functional(place, k));
    if (basis_size() == 0 || member == 0) return;
    out[member] += 1;
    for (Index k = 0; k < basis_size(); ++k)
        add_multiple(out.subspan(1), -basis_vector(place, k)[member - 1], basis_vector(place, k));
}

// Gustavson's (1978) product. A row is the sum of local rows, one for each neighbourhood that has its point.
backend::SymmetricMatrix ResidualMatrix::normal_matrix(const std::function<void(Index)>& check_entries,
                                                       const ProgressCallback& progress) const {
    const Occurrences uses_of(members_, points());

    // Calls `visit(worker, row, columns)`, where the columns are in no order and lack the diagonal.
    const auto for_each_row = [&](const auto& visit) {
        const Index length = 1 + (1 << 16) / (width_ * width_);
        std::vector met_in(threads_, std::vector<Index>(points(), -1));
        const auto tell = [&](double) { report(progress, {"ordering", 0, 0}); };
        deal_out(divide_up(points(), length), threads_, 64, tell, [&](int worker, Index piece) {
            std::vector<int> columns;
            for (Index row = piece * length; row < std::min((piece + 1) * length, points()); ++row, columns.clear()) {
                met_in[worker][row] = row;
                for (const Index use : uses_of(row)) {
                    for (const int member : members(use / width_)) {
                        if (std::exchange(met_in[worker][member], row) != row) columns.push_back(member);
                    }
                }
                visit(worker, row, columns);
            }
        });
    };

    backend::SymmetricMatrix m{std::vector<int>(points() + 1), {}, {}, std::vector<double>(points())};
    for_each_row([&](int, Index row, std::span<int> columns) { m.starts[row + 1] = static_cast<int>(columns.size()); });
    check_entries(std::accumulate(m.starts.begin(), m.starts.end(), Index{0}));
    std::partial_sum(m.starts.begin(), m.starts.end(), m.starts.begin());
    m.columns.resize(m.starts.back());
    m.values.resize(m.starts.back());

    Matrix<double> scratch = zeros<double>(threads_, points() + width_ + 16);
    for_each_row([&](int worker, Index row, std::span<int> columns) {
        const std::span sums = scratch.row(worker);
        const std::span local = sums.subspan(points(), width_);
        for (const Index use : uses_of(row)) {
            local_row(use / width_, use % width_, local);
            for (Index k = 0; const int member : members(use / width_)) sums[member] += local[k++];
        }
        m.diagonal[row] = std::exchange(sums[row], 0);
        std::ranges::sort(columns);
        for (int at = m.starts[row]; const int column : columns) {
            m.columns[at] = column;
            m.values[at++] = std::exchange(sums[column], 0);
        }
    });
    return m;
}

}  // namespace lowdim::methods
