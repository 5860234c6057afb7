/// @file
/// A float as the sum of two numbers that tensor cores take (Ootomo and Yokota, arXiv 2203.03341).
#pragma once

#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/core/convert.hpp>

namespace heddle::backends {

/// Values as registers of @p Part: f16, or `float` for tf32. Each is high + low / `scale`.
///
/// An infinity, or a value too large for f16 parts, makes its products NaN.
/// @ingroup tile
template <class Part, int Words>
struct Split {
  /// The low part of an f16 split is scaled up, or it would underflow long before the high part.
  static constexpr float scale = std::is_same_v<Part, f16> ? 2048.0F : 1.0F;

  Array<std::uint32_t, Words> high;  ///< The values, rounded.
  Array<std::uint32_t, Words> low;   ///< What the rounding lost, as far as a part holds it.
};

/// The Split of floats, or of f16 values, which either kind of part holds exactly.
/// @tparam Stored  whether the parts go to memory. Tensor cores cut a low part, but TMA would round
/// it
template <class Part, bool Stored = false, OneOf<float, f16> T, int N>
HEDDLE_DEVICE Split<Part, bytes_of<Part>(N) / 4> split(const Array<T, N>& values) {
  using Result = Split<Part, bytes_of<Part>(N) / 4>;
  Result parts{};
  HEDDLE_UNROLL
  for (int i = 0; i < parts.high.size; ++i) {
    if constexpr (std::is_same_v<Part, f16>) {
      const __half2 high = __floats2half2_rn(values[2 * i], values[2 * i + 1]);
      const float2 kept = __half22float2(high);
      parts.high[i] = bit_cast<std::uint32_t>(high);
      parts.low[i] = detail::bit_cast<std::uint32_t>(__floats2half2_rn(
          (values[2 * i] - kept.x) * Result::scale, (values[2 * i + 1] - kept.y) * Result::scale));
    } else if constexpr (std::is_same_v<T, f16>) {
      parts.high[i] = detail::bit_cast<std::uint32_t>(detail::widen(values[i]));
    } else {
      // What is left has 12 bits at most, so cutting one off loses no more than rounding would. And
      // the parts of the largest floats then add up to no more than those.
      constexpr std::uint32_t tf32_bits = 0xFFFFE000;
      parts.high[i] = ptx::nudge_to_tf32(values[i]) & tf32_bits;
      parts.low[i] =
          detail::bit_cast<std::uint32_t>(values[i] - detail::bit_cast<float>(parts.high[i]));
      if constexpr (Stored) parts.low[i] &= tf32_bits;
    }
  }
  return parts;
}

/// The Split of registers that already hold f16 values.
template <class Part, int Words>
HEDDLE_DEVICE Split<Part, Words> split(const Array<std::uint32_t, Words>& registers) {
  return {registers, {}};
}

/// How many tensor-core products the product @p P takes. The one of the two low parts is dropped.
template <class P>
inline constexpr int split_products = std::is_same_v<typename P::A, typename P::B> ? 3 : 2;

}  // namespace heddle::backends
