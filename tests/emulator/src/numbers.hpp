/// @file
/// PTX's number formats.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace heddle::emulator {

/// Fills `matrix[places[i]]` with element i of @p registers. A double holds every type exactly.
using Unpack = void(const void* registers, std::span<const int> places, double* matrix);

/// The reverse, rounding as a tensor core does.
using Pack = void(const double* matrix, std::span<const int> places, void* registers);

/// An element type of a matrix instruction.
struct Format {
  std::string_view name;  ///< In PTX.
  int bits;               ///< Its width.
  Unpack* unpack;         ///< Reads it.
  Pack* pack;             ///< Writes it, if it can be an accumulator.
};

/// The format that PTX calls @p name.
const Format& format_named(std::string_view name);

/// The bits of a float that tf32 has.
inline constexpr std::uint32_t tf32_bits = 0xFFFFE000;

/// The float with these @p bits, rounded to tf32 with ties to even.
constexpr std::uint32_t nearest_even_tf32(std::uint32_t bits) {
  const bool is_nan = (bits & 0x7FFFFFFF) > 0x7F800000;
  return (is_nan ? 0x7FFFFFFF : bits + 0xFFF + (bits >> 13 & 1)) & tf32_bits;
}

/// The bits of a double that a float sum of products of @p factor keeps from one instruction to the
/// next. Tensor cores cut it towards zero, and one of fp8 products to 14 bits.
constexpr std::uint64_t bits_kept_of_sums(const Format& factor) {
  return ~0ULL << (53 - (factor.bits == 8 ? 14 : 24));
}

/// @p value, rounded to f16.
double nearest_f16(double value);

/// Field number @p i of those of @p bits (up to 8) that fill @p bytes, low bits first.
inline unsigned field(const void* bytes, int i, int bits) {
  return static_cast<const std::uint8_t*>(bytes)[i * bits / 8] >> (i * bits % 8) &
         ((1U << bits) - 1);
}

}  // namespace heddle::emulator
