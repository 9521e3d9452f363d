#include "cuda/strategies.hpp"

#include <array>

#include "core/wording.hpp"

namespace lowdim::cuda {

Strategies::Strategies(std::string_view alternative) : alternative_(alternative) {
    constexpr std::array kNames{"integers", "floats", "syrk", "syevd", "cublas", "float32", "barriers"};
    require(alternative.empty() || std::ranges::count(kNames, alternative) > 0, "alternative", in_quotes(alternative),
            fmt::format("empty or one of {}", fmt::join(kNames, ", ")));
}

}  // namespace lowdim::cuda
