// The parts of a page. One that does not apply comes back empty.
#pragma once

#include "lowdim/lowdim.hpp"
#include "report/page.hpp"
#include "report/sample.hpp"

namespace lowdim::report {

// ---- curves.cpp

struct Mark {
    Index dimension;
    std::string label;
};

/// `shares` are those of the whole variance. `complete` says whether these are all the eigenvalues.
Section spectrum_section(std::span<const double> eigenvalues, std::span<const double> shares,
                         const std::vector<Mark>& marks, bool complete);

Figure variance_table(std::span<const double> variances, std::span<const double> shares);

/// A chart of the first `count` eigenvalues.
Figure noise_figure(const NoiseSpectrum& noise, Index count);

Section manifold_section(std::span<const ManifoldScale> rungs, std::optional<double> estimate);
Section growth_section(const Growth& growth, std::span<const double> alignment);

// ---- histograms.cpp

/// Histograms of the columns as they are, and as any `scaling` leaves them.
Section columns_section(const Sample& sample, const std::vector<std::string>& names, const LinearModel* scaling);
Section distortion_section(const Distortion& distortion, double eps);

// ---- neighbors.cpp

Figure score_table(const NeighborScore& score);
Section recall_section(const SizeChoice& choice);

// ---- outliers.cpp

Section outliers_section(const Device& device, const Pca& pca, const Table& table, const Sample& sample);

// ---- weights.cpp

/// The heaviest columns of each component, or each as a curve if the columns are a series, as a spectrum's are.
/// `noun` is what one of them is called, and the `shares` of the variance may be empty.
Section weights_section(MatrixView<const double> components, const std::vector<std::string>& names,
                        std::string_view noun, std::span<const double> shares);

// ---- images.cpp

/// Whether rows of this shape are grey or RGB pictures.
bool is_image(const std::vector<Index>& shape);
Section images_section(const Device& device, const LinearModel& model, const Sample& sample,
                       const std::vector<Index>& shape);
Figure component_images(MatrixView<const double> components, const std::vector<Index>& shape, std::string_view noun,
                        std::span<const double> shares);

/// "component 2 (19.3%)", where there are `shares`.
inline std::string score_name(std::string_view noun, Index score, std::span<const double> shares) {
    return std::string(noun) + " " + std::to_string(score + 1) +
           (shares.empty() ? "" : " (" + percent(shares[score]) + ")");
}

/// A column's name or number, as HTML.
inline std::string column_name(const std::vector<std::string>& names, Index column, std::size_t most_characters = 32) {
    return names.empty() || names[column].empty() ? "column " + std::to_string(column + 1)
                                                  : escaped(names[column], most_characters);
}

}  // namespace lowdim::report
