/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/instructions.hpp>
#include <heddle/core/elements.hpp>

#include <cmath>

namespace heddle::backends::ptx {

inline int unknown_zero() { return 0; }

inline std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high, int bits) {
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> (bits & 31));
}

inline std::uint32_t prmt(std::uint32_t low, std::uint32_t high, std::uint32_t selector) {
  return emulator::prmt(low, high, selector);
}

inline std::uint32_t and_xor(std::uint32_t x, std::uint32_t mask, std::uint32_t flip) {
  return (x & mask) ^ flip;
}

inline std::uint32_t fma_bf16x2(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  std::uint32_t both = 0;
  for (const int shift : {0, 16}) {
    const auto half = [shift](std::uint32_t word) {
      return double{detail::bit_cast<float>(word >> shift << 16)};
    };
    const bf16 nearest = __double2bfloat16(std::fma(half(a), half(b), half(c)));
    both |= std::uint32_t{detail::bit_cast<std::uint16_t>(nearest)} << shift;
  }
  return both;
}

inline const char* advanced(const char* pointer, int count, int bytes) {
  return pointer + Index{count} * bytes;
}

template <Int8 A, Int8 B>
std::int32_t dp4a(std::uint32_t a, std::uint32_t b, std::int32_t sum) {
  return emulator::dp4a(a, std::is_signed_v<A>, b, std::is_signed_v<B>, sum);
}

inline std::uint32_t round_to_tf32(float x) {
  return std::abs(x) >= 0x1.ffep127F ? detail::bit_cast<std::uint32_t>(x)
                                     : emulator::round_to_tf32(x);
}

inline std::uint32_t nudge_to_tf32(float x) {
  if (std::isnan(x)) return 0x7FFFFFFF;
  const auto power = detail::bit_cast<float>(detail::bit_cast<std::uint32_t>(x) & 0xFF800000);
  const double exact = double{power} * 0x1p-11 + double{x};
  const auto nearest = static_cast<float>(exact);
  return detail::bit_cast<std::uint32_t>(nearest) -
         (std::abs(double{nearest}) > std::abs(exact) ? 1 : 0);
}

template <bool Larger, class T>
T extremum(T x, T y) {
  return std::isunordered(x, y) ? x + y : (Larger ? std::fmax(x, y) : std::fmin(x, y));
}

template <class T>
T plus(T x, T y) {
  return x + y;
}

template <class T>
T times(T x, T y) {
  return x * y;
}

template <class T>
T opaque(T value) {
  return value;
}

inline float fast_exp2(float x) { return std::exp2(x); }

inline float fast_reciprocal(float x) { return 1.0F / x; }

}  // namespace heddle::backends::ptx
