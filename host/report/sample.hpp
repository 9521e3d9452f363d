#pragma once

#include "lowdim/io.hpp"
#include "lowdim/model.hpp"

namespace lowdim::report {

struct RowName {
    /// "row 12: Aruba (Americas)", as HTML of a bounded length.
    std::string title() const;

    Index input_row;
    std::string name;
    std::string label;
};

/// For these places, which rise. A row's name is in the first carried column that tells most of them apart.
std::vector<RowName> name_rows(const Table& table, std::span<const Index> places);

/// The rows that a page draws.
struct Sample {
    Matrix<double> scores(const Device& device, const Model& model) const;

    std::vector<Index> places;  ///< in the table, rising
    Samples rows;               ///< sparse if the table is
    std::vector<RowName> names;
    std::optional<std::string> label_name;
    std::string description;  ///< "344 rows", or "a sample of 3000 rows"
};

/// A row from each of up to 3,000 equal stretches of the table. Fewer are taken if they, or their scores, are wide.
Sample draw_sample(const Table& table, Index components, std::uint64_t seed, std::span<const Index> far_rows);

Matrix<double> in_float64(const Samples& samples);
std::vector<double> column_of(MatrixView<const double> matrix, Index column);

}  // namespace lowdim::report
