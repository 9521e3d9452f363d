#include "lowdim/screening.hpp"

#include "core/wording.hpp"

namespace lowdim {

namespace {

std::vector<std::string> sentences_about(const Screening& screening, std::span<const std::string> column_names,
                                         std::span<const Index> row_numbers) {
    const auto& [rows, constant, rare, repeated, independent] = screening;
    const auto verb = [](const std::vector<Index>& list) { return list.size() == 1 ? "is" : "are"; };
    const auto number = [&](std::size_t i) {
        return fmt::to_string(i < row_numbers.size() ? row_numbers[i] : screening.outlier_rows[i] + 1);
    };
    std::vector<std::string> warnings;
    if (!rows.empty()) {
        warnings.push_back(fmt::format("{} {} far from all the others, and left out of the estimate and the fit",
                                       list_first("row", rows.size(), number), verb(rows)));
    }
    if (!constant.empty()) {
        warnings.push_back(fmt::format("{} {} constant in the training rows, to within rounding",
                                       list_columns(column_names, constant), verb(constant)));
    }
    if (!rare.empty()) {
        warnings.push_back(fmt::format("{} {} constant but for a few rows, and left out of the estimate and the fit",
                                       list_columns(column_names, rare), verb(rare)));
    }
    return warnings;
}

}  // namespace

std::vector<std::string> warnings_about(const Screening& screening) { return sentences_about(screening, {}, {}); }

std::vector<std::string> relabeled(std::vector<std::string> warnings, const Screening& screening,
                                   std::span<const std::string> column_names, std::span<const Index> row_numbers) {
    const std::vector<std::string> plain = warnings_about(screening);
    const std::vector<std::string> named = sentences_about(screening, column_names, row_numbers);
    for (std::size_t i = 0; i < plain.size(); ++i) std::ranges::replace(warnings, plain[i], named[i]);
    return warnings;
}

}  // namespace lowdim
