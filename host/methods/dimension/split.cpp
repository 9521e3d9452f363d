#include "lowdim/split.hpp"

#include <algorithm>
#include <cmath>

#include "backend/formulas/partition.hpp"
#include "methods/method.hpp"

namespace lowdim {

void check(const Split& split) {
    const double total = split.training + split.validation + split.test;
    require(split.training > 0 && split.validation > 0 && split.test >= 0 && std::abs(total - 1) < 1e-9, "split",
            fmt::format("{:g}% / {:g}% / {:g}%", 100 * split.training, 100 * split.validation, 100 * split.test),
            "training, validation and test shares that add up to 100%, the first two above 0");
}

SplitCounts count_parts(Index rows, const Split& split) {
    check(split);
    const auto held_out = [&](double share) {
        return share > 0 ? std::max<Index>(1, std::llround(share * static_cast<double>(rows))) : 0;
    };
    SplitCounts counts{.validation = held_out(split.validation), .test = held_out(split.test)};
    counts.training = rows - counts.validation - counts.test;
    if (counts.training < 2)
        fail<DataError>("too few rows: the split leaves {} of {} for training, which needs at least 2",
                        std::max<Index>(counts.training, 0), rows);
    return counts;
}

std::vector<Part> assign_parts(Index rows, const Split& split, std::uint64_t seed) {
    const backend::Partition partition(count_parts(rows, split), seed);
    std::vector<Part> parts(rows);
    for (Index row = 0; row < rows; ++row) parts[row] = static_cast<Part>(partition.part_of(row));
    return parts;
}

}  // namespace lowdim
