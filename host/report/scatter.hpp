#pragma once

#include "report/colouring.hpp"
#include "report/page.hpp"

namespace lowdim::report {

/// Plots of a sample's scores.
class Scatter {
public:
    /// `noun` is what one of the scores belongs to, such as "component". `shares` of the variance may be empty.
    Scatter(Matrix<double> scores, const Sample& sample, std::string_view noun, std::span<const double> shares = {});

    /// How classes are marked. An embedding's are far from normal, and so get no ellipse.
    enum class Marks { none, names, ellipses };

    Figure first_two(Marks marks = Marks::ellipses) const;

    /// The other pairs among the first four scores.
    std::vector<Figure> further_pairs() const;

    /// The first two scores, with the columns that load most on them.
    Figure biplot(MatrixView<const double> loadings, const std::vector<std::string>& names) const;

    Figure correlation_circle(MatrixView<const double> correlations, const std::vector<std::string>& names) const;

private:
    std::string title_of(Index score) const;
    std::vector<Point> points_of(Index across, Index up) const;

    /// Up to so many of the rows.
    Chart plot(Index across, Index up, Index most_points, Marks marks) const;

    Matrix<double> scores_;
    const Sample& sample_;
    std::string_view noun_;
    std::span<const double> shares_;
    Colouring colouring_;
};

}  // namespace lowdim::report
