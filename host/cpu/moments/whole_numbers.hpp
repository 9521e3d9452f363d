// Pixels and genotypes often come as floats: from text, from a stream, or from `astype`. They are bytes all the same.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "backend/moments.hpp"

namespace lowdim::cpu {

/// Turns blocks of floats into signed bytes, for as long as they are whole numbers from 0 to 255, or from −128 to 127.
class WholeNumbers {
public:
    /// The values less 128, or as they are if the first block has a negative one. They last until the next call.
    /// Nothing, if any is no such byte.
    template <Real T>
    std::optional<MatrixView<const std::int8_t>> narrow(MatrixView<const T> block, int threads);

    /// Turns the moments of those bytes into the values'.
    void restore(backend::PartMoments& moments) const;

private:
    std::optional<int> origin_;
    std::vector<std::int8_t> bytes_;
};

}  // namespace lowdim::cpu
