/// @file
/// What the emulator keeps in a tensor map's 128 bytes.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>

namespace heddle::emulator {

inline constexpr int most_dimensions = 5;

/// A tensor and its box. Dimensions past the rank have a size of 1.
struct Tensor {
  char* data;
  std::array<std::int64_t, most_dimensions> sizes;
  std::array<std::int64_t, most_dimensions> strides;  ///< In bytes. The first is an element's.
  std::array<std::int16_t, most_dimensions> box;
  std::int16_t rank;
  std::int16_t swizzle;  ///< The bytes within which chunks change places: 16 if they do not.
  bool rounds_to_tf32;
  std::uint64_t seal;  ///< Tells a map from other bytes.

  /// The one that @p map was encoded from.
  static Tensor of(const CUtensorMap& map);
};

/// Where a swizzle that spans @p bytes puts the shared @p address: the number of its chunk of 16
/// bytes is XORed with that of its 128. TMA and wgmma both go by the address, not by the box.
constexpr int swizzled(int address, int bytes) { return address ^ (address >> 3 & (bytes - 16)); }

}  // namespace heddle::emulator
