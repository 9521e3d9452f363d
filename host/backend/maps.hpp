// What models do to rows.
#pragma once

#include <functional>
#include <optional>

#include "backend/formulas/column_scale.hpp"
#include "backend/formulas/partition.hpp"
#include "lowdim/samples.hpp"

namespace lowdim::backend {

/// A matrix on the host, with a factor for each row or for none.
struct Weights {
    MatrixView<const double> matrix;
    std::vector<double> factors{};
    std::shared_ptr<const void> storage{};  ///< of the matrix, if nothing else holds it

    template <Real T>
    Matrix<T> as() const {
        Matrix<T> product(matrix.rows, matrix.columns);
        for (Index i = 0; i < matrix.rows; ++i) {
            const double factor = factors.empty() ? 1 : factors[i];
            for (Index j = 0; j < matrix.columns; ++j) product(i, j) = static_cast<T>(factor * matrix(i, j));
        }
        return product;
    }
};

struct MapTask {
    Samples in;  ///< in memory, and of the precision of `out` or a lower one
    AnyView out;
    int threads;  ///< of the CPU, whose maps serve all its devices
    std::function<void(double share_done)> report;
};

/// A model in the form, the precision and the memory in which a device applies it.
class RowMap {
public:
    virtual ~RowMap() = default;

    /// Returns whether the input and the results are all finite.
    virtual bool apply(const MapTask& task) const = 0;

    /// The same with no wait, on a GPU and for a task in its memory. `Maps::finish_queued` gives the verdict.
    virtual void queue(const MapTask& task) const { apply(task); }
};

/// The rows of one part, scaled.
struct ScaledPart {
    Samples samples;
    Partition partition;
    int part = 0;
    Scaling scaling;

    Index rows() const { return partition.count(part); }
};

class Maps {
public:
    virtual ~Maps() = default;

    /// Forward, a row is scaled and then multiplied by `weights`ᵀ. Backward, it is multiplied by `weights` and then
    /// unscaled, by a scaling that is inverted already. Any weights have a row, and outlive the result.
    virtual std::unique_ptr<RowMap> prepare(Direction direction, const Scaling& scaling,
                                            const std::optional<Weights>& weights, Dtype dtype) = 0;

    /// Waits, and returns whether all that maps have queued since the last call was finite.
    virtual bool finish_queued() { return true; }

    /// For each scaled row z, ‖z − z · encoderᵀ · decoder‖².
    virtual std::vector<double> errors(const Samples& samples, const Scaling& scaling, const Weights& encoder,
                                       const Weights& decoder) = 0;

    /// The part's rows in their order, for the host to read.
    virtual Matrix<double> gather(const ScaledPart& part) = 0;
};

}  // namespace lowdim::backend
