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

/// Field number @p i of those of @p bits (up to 8) that fill @p bytes, low bits first.
inline unsigned field(const void* bytes, int i, int bits) {
  return static_cast<const std::uint8_t*>(bytes)[i * bits / 8] >> (i * bits % 8) &
         ((1U << bits) - 1);
}

}  // namespace heddle::emulator
