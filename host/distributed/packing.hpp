// What ranks send each other, as bytes, in this machine's byte order.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "backend/backend.hpp"
#include "lowdim/group.hpp"
#include "lowdim/model.hpp"

namespace lowdim::distributed {

template <class T>
std::string bytes_of(std::span<const T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
std::vector<T> values_of(std::string_view bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    return values;
}

/// The fold for `Group::reduce` that adds lists of doubles, entry by entry.
inline void add_doubles(std::string& lower, std::string_view higher) {
    std::vector<double> both = values_of<double>(lower);
    std::ranges::transform(both, values_of<double>(higher), both.begin(), std::plus());
    lower = bytes_of<double>(both);
}

/// Rank 0's model, whose arrays are all float64, on every rank.
Model broadcast(Group& group, const std::optional<Model>& model);

/// Each part takes 24 bytes, 48 for each column, and 8 for each product on or below the diagonal.
std::string pack(std::span<const backend::PartMoments> parts);

/// Throws `DataError` unless the bytes have the length that they claim.
std::vector<backend::PartMoments> unpack(std::string_view bytes);

}  // namespace lowdim::distributed
