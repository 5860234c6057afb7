/// @file
/// The element types as bit patterns, written from their definitions and not with CUDA's
/// conversions, which the library uses.
#pragma once

#include <cuda_runtime_api.h>

#include <cmath>
#include <cstdint>

namespace conformance {

using Index = std::int64_t;

// clang-format off
enum class Type {
  none, f16, bf16, e4m3, e5m2, e2m1, e8m0, f32, f64, c32, c64, s8, u8, s32, s4, u4, b1
};
// clang-format on

__host__ __device__ constexpr bool is_integer(Type type) { return type >= Type::s8; }
__host__ __device__ constexpr bool is_complex(Type type) {
  return type == Type::c32 || type == Type::c64;
}

/// The width of an element.
__host__ __device__ constexpr int bits(Type type) {
  constexpr int widths[] = {0, 16, 16, 8, 8, 4, 8, 32, 64, 64, 128, 8, 8, 32, 4, 4, 1};
  return widths[static_cast<int>(type)];
}

/// The type of a complex number's two parts; any other type is its own.
__host__ __device__ constexpr Type part_of(Type type) {
  return type == Type::c32 ? Type::f32 : (type == Type::c64 ? Type::f64 : type);
}

/// An element of any type, exactly.
struct Value {
  double re = 0, im = 0;

  __host__ __device__ friend Value operator+(Value x, Value y) {
    return {x.re + y.re, x.im + y.im};
  }
  __host__ __device__ friend Value operator*(Value x, Value y) {
    // A real infinity times a real number must not meet inf * 0.
    if (x.im == 0 && y.im == 0) return {x.re * y.re};
    return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
  }
};

/// 2 to the power @p exponent, which a normal `double` must hold. It is much faster than `ldexp`.
__host__ __device__ inline double two_to(int exponent) {
  return __builtin_bit_cast(double, static_cast<std::uint64_t>(exponent + 1023) << 52);
}

/// A binary floating-point format narrower than `float`.
struct Minifloat {
  int exponent_bits, fraction_bits;
  std::uint64_t largest;  ///< The pattern of the largest finite number.
  bool saturates;         ///< Whether what is too large becomes that number, and not infinity.
  bool has_nan = true;    ///< Without one, NaN becomes that number too.

  __host__ __device__ static constexpr Minifloat of(Type type) {
    if (type == Type::f16) return {5, 10, 0x7bff, false};
    if (type == Type::bf16) return {8, 7, 0x7f7f, false};
    if (type == Type::e2m1) return {2, 1, 0x7, true, false};
    return type == Type::e4m3 ? Minifloat{4, 3, 0x7e, true} : Minifloat{5, 2, 0x7b, true};
  }

  [[nodiscard]] __host__ __device__ std::uint64_t sign() const {
    return std::uint64_t{1} << (exponent_bits + fraction_bits);
  }
  [[nodiscard]] __host__ __device__ int least_exponent() const {
    return 2 - (1 << (exponent_bits - 1));
  }

  [[nodiscard]] __host__ __device__ std::uint64_t encode(double x) const {
    if (std::isnan(x)) return sign() - 1;
    const double size = fmin(fabs(x), 0x1p200);
    const int exponent = size < two_to(least_exponent()) ? least_exponent() : ilogb(size);
    // Patterns count upwards through the numbers, so a carry out of the fraction is harmless.
    auto pattern = static_cast<std::uint64_t>(rint(size * two_to(fraction_bits - exponent))) +
                   (static_cast<std::uint64_t>(exponent - least_exponent()) << fraction_bits);
    if (pattern > largest) pattern = saturates ? largest : largest + 1;
    return pattern | (std::signbit(x) ? sign() : 0);
  }

  [[nodiscard]] __host__ __device__ double decode(std::uint64_t pattern) const {
    const std::uint64_t size = pattern & (sign() - 1);
    if (size > largest + 1 || (has_nan && size == sign() - 1)) return NAN;
    const int exponent = static_cast<int>(size >> fraction_bits);
    const int steps = exponent > 0 ? exponent - 1 : 0;
    const auto digits = static_cast<double>(size - (std::uint64_t(steps) << fraction_bits));
    const double x =
        size > largest ? INFINITY : digits * two_to(least_exponent() + steps - fraction_bits);
    return (pattern & sign()) != 0 ? -x : x;
  }
};

/// The least value of an integer type.
__host__ __device__ constexpr Index least_of(Type type) {
  const bool has_sign = type == Type::s4 || type == Type::s8 || type == Type::s32;
  return has_sign ? -(Index{1} << (bits(type) - 1)) : 0;
}

/// The greatest value of an integer type.
__host__ __device__ constexpr Index greatest_of(Type type) {
  return least_of(type) + (Index{1} << bits(type)) - 1;
}

/// The pattern of the number of the real @p type that is nearest to @p x, ties going to even.
__host__ __device__ inline std::uint64_t encode(Type type, double x) {
  if (is_integer(type)) {
    const double clamped = fmin(fmax(x, double(least_of(type))), double(greatest_of(type)));
    const auto whole = static_cast<Index>(std::isnan(x) ? 0 : rint(clamped));
    return static_cast<std::uint64_t>(whole) & ((std::uint64_t{1} << bits(type)) - 1);
  }
  if (type == Type::f64) return __builtin_bit_cast(std::uint64_t, x);
  if (type == Type::f32) return __builtin_bit_cast(std::uint32_t, static_cast<float>(x));
  if (type == Type::e8m0) {  // It has neither a sign nor a zero.
    return std::isnan(x) ? 255
                         : std::uint64_t(fmin(fmax(rint(log2(fabs(x))), -127.0), 127.0) + 127);
  }
  return Minifloat::of(type).encode(x);
}

/// The number of the real @p type that has this @p pattern.
__host__ __device__ inline double decode(Type type, std::uint64_t pattern) {
  if (is_integer(type)) {
    const auto whole = static_cast<Index>(pattern);
    return double(whole > greatest_of(type) ? whole - (Index{1} << bits(type)) : whole);
  }
  if (type == Type::f64) return __builtin_bit_cast(double, pattern);
  if (type == Type::f32) return __builtin_bit_cast(float, static_cast<std::uint32_t>(pattern));
  if (type == Type::e8m0) return pattern == 255 ? NAN : two_to(static_cast<int>(pattern) - 127);
  return Minifloat::of(type).decode(pattern);
}

/// @p x as an element of @p type, or as one part of such an element, would hold it.
__host__ __device__ inline double rounded(Type type, double x) {
  return decode(part_of(type), encode(part_of(type), x));
}

}  // namespace conformance
