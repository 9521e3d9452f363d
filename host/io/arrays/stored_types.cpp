#include "io/arrays/stored_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace lowdim::io {
namespace {

template <class Stored>
Stored value_at(const char* bytes, bool swapped) {
    Stored value{};
    std::memcpy(&value, bytes, sizeof(Stored));
    if (swapped) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
    return value;
}

template <class Stored, bool Swapped>
void load_in_order(const char* bytes, std::span<double> values) {
    for (std::size_t j = 0; j < values.size(); ++j)
        values[j] = static_cast<double>(value_at<Stored>(bytes + j * sizeof(Stored), Swapped));
}

template <class Stored>
std::string spell(const char* bytes, bool swapped) {
    const auto value = value_at<Stored>(bytes, swapped);
    if constexpr (std::is_integral_v<Stored>) return fmt::to_string(+value);
    return fmt::to_string(static_cast<double>(value));
}

template <class Stored>
constexpr StoredType stored_as(std::string_view name) {
    std::optional<Element> element;
    if constexpr (Storable<Stored>) element = kElementOf<Stored>;
    return {name, sizeof(Stored), element,
            [](const char* bytes, bool swapped, std::span<double> values) {
                (swapped && sizeof(Stored) > 1 ? load_in_order<Stored, true> : load_in_order<Stored, false>)(bytes,
                                                                                                             values);
            },
            spell<Stored>};
}

// A file does not say whose long double it holds, so like NumPy we take it for this machine's.
constexpr std::array kStoredTypes{
    stored_as<Half>("f2"),          stored_as<float>("f4"),
    stored_as<double>("f8"),        stored_as<long double>(sizeof(long double) == 16 ? "f16" : "f12"),
    stored_as<std::int8_t>("i1"),   stored_as<std::int16_t>("i2"),
    stored_as<std::int32_t>("i4"),  stored_as<std::int64_t>("i8"),
    stored_as<std::uint8_t>("u1"),  stored_as<std::uint16_t>("u2"),
    stored_as<std::uint32_t>("u4"), stored_as<std::uint64_t>("u8"),
    stored_as<std::uint8_t>("b1")};

}  // namespace

const StoredType* find_stored_type(std::string_view name) {
    const auto* found = std::ranges::find(kStoredTypes, name, &StoredType::name);
    return found == kStoredTypes.end() ? nullptr : found;
}

}  // namespace lowdim::io
