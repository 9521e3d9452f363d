#include "methods/dimension/split_data.hpp"

#include <algorithm>
#include <cmath>

namespace lowdim::methods {

SplitData::SplitData(Backend& device, Samples rows, const backend::Partition& whole, Dtype precision, Measured measured,
                     std::span<const Index> rare_columns)
    : backend(device),
      samples(std::move(rows)),
      partition(whole),
      effective(measured.effective),
      dtype(precision),
      scaling(standardizing(measured.moments.front())) {
    std::vector<backend::PartMoments>& moments = measured.moments;
    for (Index j = 0; j < std::ssize(scaling); ++j) {
        if (scaling[j].gain == 0) {
            screening.constant_columns.push_back(j);
        } else if (std::ranges::binary_search(rare_columns, j)) {
            screening.rare_columns.push_back(j);
            scaling[j].gain = 0;
        }
    }

    const std::vector<double> errors = product_errors(moments.front());
    for (Index j = 0; j < std::ssize(scaling); ++j)
        product_error = std::max(product_error, scaling[j].gain > 0 ? errors[j] : 0);

    const bool wide = moments.front().products.rows() == 0;
    Backend& algebra = backend.suited_to(std::ssize(scaling));
    const auto weighted_rows = [&](int part) {
        Matrix<double> z = backend.gather({samples, partition, part, scaling});
        for (Index row = 0, place = 0; row < std::ssize(measured.factors); ++row) {
            if (partition.part_of(row) == part) multiply(z.row(place++), measured.factors[row]);
        }
        return z;
    };
    for (int part = 0; part < partition.parts(); ++part) {
        parts.push_back(
            wide ? SecondMoments::from_rows(backend, weighted_rows(part), part == backend::Partition::kTraining)
                 : SecondMoments::of(algebra, moments[part], scaling));
        moments[part].products = {};
        if (!std::isfinite(parts.back().trace()))
            throw DataError("a held-out row lies so far from the training rows that its squared z-score overflows");
    }
    training_columns = std::move(moments.front());
}

std::vector<double> SplitData::active() const {
    std::vector<double> weights(scaling.size(), 1);
    mask(weights);
    return weights;
}

Index SplitData::active_columns() const {
    return std::ssize(scaling) - std::ranges::count(scaling, 0.0, &backend::ColumnScale::gain);
}

std::vector<Matrix<double>> SplitData::times(MatrixView<const double> vectors) const {
    Backend& algebra = training().backend();
    Matrix<double> all = algebra.scratch(std::ssize(parts) * vectors.rows, vectors.columns, 8);
    const auto of_part = [&](Index part) { return all.view().slice_rows(part * vectors.rows, vectors.rows); };
    for (Index part = 0; part < std::ssize(parts); ++part) parts[part].times(vectors, of_part(part));
    all = algebra.fetched(std::move(all));
    std::vector<Matrix<double>> products;
    for (Index part = 0; part < std::ssize(parts); ++part) products.push_back(copy_as<double>(of_part(part)));
    return products;
}

void SplitData::mask(std::span<double> weights) const {
    for (std::size_t j = 0; j < scaling.size(); ++j) {
        if (scaling[j].gain == 0) weights[j] = 0;
    }
}

}  // namespace lowdim::methods
