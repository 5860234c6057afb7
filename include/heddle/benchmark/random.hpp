/// @file
/// Random numbers that any thread, on the CPU or the GPU, can find from their place alone.
#pragma once

#include <heddle/core/utility.hpp>

#include <cstdint>

namespace heddle::detail::bench {

/// Number @p i of the SplitMix64 sequence that starts at @p seed.
HEDDLE_HOST_DEVICE constexpr std::uint64_t random_bits(std::uint64_t seed, Index i) {
  std::uint64_t x = seed + (static_cast<std::uint64_t>(i) + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

}  // namespace heddle::detail::bench
