// Most numbers in a table have a few digits and no exponent. These are read eight bytes at once, with no branch on
// their sign or their length, either of which would be guessed wrongly half of the time.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace lowdim::io {

/// So many bytes must be readable from the start of a short number.
inline constexpr int kShortNumberBytes = 10;

/// Reads a sign, and the digits and the one decimal mark that come next, as far as eight bytes hold them. Returns their
/// end, or null if they have no digit. The digits and the power of ten are exact, so their quotient is correctly
/// rounded.
inline const char* read_short_number(const char* first, char decimal, double& value) {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t kEach = 0x0101'0101'0101'0101;
    static constexpr std::array<double, 16> kDivisors{1,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                      -1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7};
    const int negative = *first == '-' ? 1 : 0;
    first += negative;
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, first, sizeof(bytes));
    bytes ^= '0' * kEach;

    // The top bit of each byte that is no digit. A carry can only come from such a byte, and only hides later digits.
    const std::uint64_t others = ((bytes + 0x76 * kEach) | bytes) & (0x80 * kEach);
    const int whole = std::countr_zero(others) / 8;
    const bool has_mark = whole < 8 && first[whole] == decimal;
    const int length = has_mark ? std::countr_zero(others & (others - 1)) / 8 : whole;
    const int digits = length - (has_mark ? 1 : 0);
    if (digits == 0) return nullptr;

    const std::uint64_t below_mark = ((others & (0 - others)) >> 7) - 1;
    std::uint64_t number = ((bytes & below_mark) | ((bytes >> 8) & ~below_mark)) << (64 - 8 * digits);
    number = (number * 10 + (number >> 8)) & 0x00FF'00FF'00FF'00FF;
    number = (number * 100 + (number >> 16)) & 0x0000'FFFF'0000'FFFF;
    number = (number * 10'000 + (number >> 32)) & 0xFFFF'FFFF;
    value = static_cast<std::int32_t>(number) / kDivisors[8 * negative + digits - whole];
    return first + length;
}

}  // namespace lowdim::io
