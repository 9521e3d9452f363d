// Moments as bytes, in this machine's byte order.
#pragma once

#include <string>
#include <string_view>

#include "backend/backend.hpp"

namespace lowdim::methods {

/// Each part takes 24 bytes, 48 for each column, and 8 for each product on or below the diagonal.
std::string pack(std::span<const backend::PartMoments> parts);

/// Throws `DataError` unless the bytes have the length that they claim.
std::vector<backend::PartMoments> unpack(std::string_view bytes);

}  // namespace lowdim::methods
