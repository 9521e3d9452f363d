#pragma once

#include "lowdim/model.hpp"
#include "lowdim/neighbors.hpp"

namespace lowdim {

/// A model that lays rows out by their neighbours. It holds a copy of the distinct training rows, and has no inverse.
///
/// `transform` places each row by its nearest training rows, which it finds exactly. One that equals a training row,
/// once it is rounded to their precision, gets that row's scores.
class LOWDIM_API Embedding : public Model {
public:
    Index rows() const;  ///< that it was fitted on
    Index distinct_rows() const;
    Index n_neighbors() const;
    Metric metric() const;
    bool standardized() const;

    /// The training rows' scores, on the host.
    MatrixView<const double> embedding() const;

    /// The measured share of the true neighbours that its fit found, if that searched approximately.
    std::optional<double> search_recall() const;

private:
    friend struct detail::Access;
    using Model::Model;
};

}  // namespace lowdim
