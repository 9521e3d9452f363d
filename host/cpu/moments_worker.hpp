#pragma once

#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "cpu/scale_rows.hpp"

namespace lowdim::cpu {

/// Gathers the moments of one part over one thread's rows, a block at a time. Only the constructor allocates.
template <Real T>
class MomentsWorker {
public:
    /// The scratch in which a block is centred and multiplied. One thread's workers share it.
    struct Scratch {
        Matrix<T> centred;
        Matrix<T> products;

        Scratch(Index columns, backend::Order order);
    };

    MomentsWorker(const std::vector<double>& prescale, backend::Order order);

    /// The row must stay where it is until the next `flush`.
    void add(const T* row, Scratch& scratch) {
        pending_.push_back(row);
        if (std::ssize(pending_) == kBlockRows) flush(scratch);
    }
    void flush(Scratch& scratch);

    /// Folds in another thread's rows.
    void merge(const MomentsWorker& other);

    backend::PartMoments take() { return std::move(total_); }

private:
    /// Bounds the error of a float32 product, and is long enough for SYRK to run at its full rate.
    static constexpr Index kBlockRows = 1024;

    bool wants_products() const { return total_.products.rows() > 0; }

    backend::PartMoments total_;
    std::vector<const T*> pending_;
    ScalingArrays centring_;
    std::vector<double> sums_;
    std::vector<double> squares_;
    std::vector<T> lows_;
    std::vector<T> highs_;
    std::vector<double> shifts_;
};

}  // namespace lowdim::cpu
