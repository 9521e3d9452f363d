#include "methods/split_data.hpp"

#include <algorithm>
#include <cmath>

#include "methods/checks.hpp"
#include "methods/moments.hpp"
#include "methods/rows.hpp"

namespace lowdim::methods {
namespace {

backend::Partition checked_partition(backend::Backend& backend, const Samples& samples, const NetworkOptions& options) {
    check_samples(backend, samples);
    return {count_parts(samples.rows(), options.split), options.seed};
}

/// A column that hardly varies in the training rows gives a rare value elsewhere a z-score in the hundreds.
std::vector<Index> find_swamping(const backend::PartMoments& validation, const backend::Scaling& scaling,
                                 double train_mse) {
    constexpr double kFar = 10;  // for a mean square that should be about 1
    std::vector<Index> columns;
    double total = 0;
    for (Index j = 0; j < std::ssize(scaling); ++j) {
        const double square = mean_square(validation, j, scaling[j]);
        if (square < kFar) continue;
        columns.push_back(j);
        total += square;
    }
    return total > train_mse / 2 ? columns : std::vector<Index>();
}

}  // namespace

SplitData::SplitData(backend::Backend& device, const Samples& samples, const NetworkOptions& options)
    : backend(device), partition(checked_partition(device, samples, options)), dtype(samples.dtype()), held{samples} {
    // A single sweep is better off streamed: each block is uploaded once, while the one before it is multiplied.
    const bool wide = samples.columns() > samples.rows();
    if (wide) check_may_be_held(samples);
    if (wide || options.optimizer == Optimizer::sgd) held = backend.storage->hold(samples);

    scale_parts(measure(backend, held.samples, partition, wide ? backend::Order::columns : backend::Order::pairs,
                        options.progress));
}

SplitData::SplitData(backend::Backend& device, const backend::Partition& whole, Dtype precision,
                     std::vector<backend::PartMoments> moments)
    : backend(device), partition(whole), dtype(precision), held{MatrixView<const double>()} {
    scale_parts(std::move(moments));
}

void SplitData::scale_parts(std::vector<backend::PartMoments> moments) {
    const bool wide = moments.front().products.rows() == 0;
    scaling = standardizing(moments.front());
    for (int part = 0; part < partition.parts(); ++part) {
        parts.push_back(wide ? SecondMoments::from_rows(backend,
                                                        backend.maps->gather({held.samples, partition, part, scaling}),
                                                        part == backend::Partition::kTraining)
                             : SecondMoments::from_matrix(backend, second_moments(moments[part], scaling)));
        moments[part].products = {};
        if (!std::isfinite(parts.back().trace())) {
            throw DataError("a held-out row lies so far from the training rows that its squared z-score overflows");
        }
    }
    swamping_columns = find_swamping(moments[static_cast<int>(Part::validation)], scaling, training().trace());
    training_columns = std::move(moments.front());
}

Index SplitData::constant_columns() const { return std::ranges::count(scaling, 0.0, &backend::ColumnScale::gain); }

Index SplitData::most_dimensions() const {
    return std::min(std::ssize(scaling) - constant_columns(), partition.counts().training - 1);
}

void SplitData::mask(std::span<double> weights) const {
    for (std::size_t j = 0; j < scaling.size(); ++j) {
        if (scaling[j].gain == 0) weights[j] = 0;
    }
}

}  // namespace lowdim::methods
