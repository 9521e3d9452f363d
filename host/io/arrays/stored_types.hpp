#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lowdim/samples.hpp"

namespace lowdim::io {

/// How a binary file holds a number.
struct StoredType {
    std::string_view name;  ///< the kind and size as NumPy spells them, such as "f4"
    Index size;
    std::optional<Element> element;  ///< set if samples can be stored in it

    /// Converts values that lie side by side.
    void (*load)(const char* bytes, bool swapped, std::span<double> values);

    /// One value as text, with all its digits.
    std::string (*spell)(const char* bytes, bool swapped);

    bool is_integer() const { return !name.starts_with('f'); }

    /// The narrowest precision that has all its digits, or the most of them.
    Dtype dtype() const { return size >= (is_integer() ? 4 : 8) ? Dtype::f64 : Dtype::f32; }
};

/// Null for a name of anything but a real, integer or boolean type.
const StoredType* find_stored_type(std::string_view name);

}  // namespace lowdim::io
