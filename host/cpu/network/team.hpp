#pragma once

#include <array>

#include "lowdim/matrix.hpp"

namespace lowdim::cpu {

/// The element-wise half of the team that the optimisers' loops run on: one thread.
struct Team {
    Index size = 0;

    template <class Function>
    void for_each(const Function& function) const {
        for (Index i = 0; i < size; ++i) function(i);
    }

    template <int N, class Function>
    std::array<double, N> sum(const Function& function) const {
        std::array<double, N> totals{};
        for (Index i = 0; i < size; ++i) {
            const std::array<double, N> terms = function(i);
            for (int k = 0; k < N; ++k) totals[k] += terms[k];
        }
        return totals;
    }
};

}  // namespace lowdim::cpu
