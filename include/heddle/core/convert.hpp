/// @file
/// Conversions between element types, and the arithmetic that is the same on every backend.
///
/// Only named CUDA functions are used, since PyTorch's builds turn the operators of `__half` off.
#pragma once

#include <heddle/core/elements.hpp>

#include <cmath>

namespace heddle::detail {

/// @cond
// These hide any global operators that the user has for complex numbers from the library's code.
struct NoOperand {};
void operator+(NoOperand, NoOperand) = delete;
void operator-(NoOperand, NoOperand) = delete;
void operator*(NoOperand, NoOperand) = delete;
void operator/(NoOperand, NoOperand) = delete;
bool operator==(NoOperand, NoOperand) = delete;
bool operator!=(NoOperand, NoOperand) = delete;
/// @endcond

/// An element as a number that C++ can compute with. Exact.
template <class T>
HEDDLE_HOST_DEVICE Common<T> widen(T x) {
  if constexpr (std::is_same_v<T, f16>) {
    return __half2float(x);
  } else if constexpr (std::is_same_v<T, bf16>) {
    return __bfloat162float(x);
  } else if constexpr (std::is_same_v<T, e8m0>) {
    // A float's exponent field. Its first and last values need a bit of mantissa: 2^-127, and NaN.
    const std::uint32_t half = x.exponent == 0 || x.exponent == 255 ? 1U << 22 : 0;
    return detail::bit_cast<float>(std::uint32_t{x.exponent} << 23 | half);
  } else {
    return static_cast<Common<T>>(x);
  }
}

/// @p x rounded to nearest even and held within [@p Low, @p High]. NaN gives 0.
template <std::int32_t Low, std::int32_t High, class From>
HEDDLE_HOST_DEVICE std::int32_t saturate(From x) {
  if constexpr (std::is_integral_v<From>) {
    return static_cast<std::int32_t>(most(least(x, High), Low));
  } else {
    if (x >= static_cast<From>(High)) return High;
    if (x > static_cast<From>(Low)) return static_cast<std::int32_t>(std::rint(x));
    return x <= static_cast<From>(Low) ? Low : 0;
  }
}

/// What holds one converted element: itself, or for a packed type a byte with the low bits set.
template <class T>
using Unpacked = std::conditional_t<Packed<T>, std::uint8_t, T>;

/// @p x as a @p To, rounded once to nearest even. Integers and fp8 saturate.
template <class To, class From>
HEDDLE_HOST_DEVICE Unpacked<To> convert(From x) {
  constexpr bool from_double = std::is_same_v<From, double>;
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else if constexpr (Float16<From> || Float8<From> || Int8<From> || std::is_same_v<From, e8m0>) {
    return detail::convert<To>(detail::widen(x));
  } else if constexpr (Complex<To>) {
    using Real = typename To::value_type;
    if constexpr (Complex<From>) {
      return {static_cast<Real>(x.real()), static_cast<Real>(x.imag())};
    } else {
      return {static_cast<Real>(x), Real{}};
    }
  } else if constexpr (std::is_same_v<To, f16>) {
    // An integer that a float cannot hold is far past the largest f16, so it is rounded once.
    return from_double ? __double2half(static_cast<double>(x))
                       : __float2half_rn(static_cast<float>(x));
  } else if constexpr (std::is_same_v<To, bf16>) {
    if constexpr (std::is_same_v<From, std::int32_t>) {
      return __int2bfloat16_rn(x);
    } else {
      return from_double ? __double2bfloat16(static_cast<double>(x))
                         : __float2bfloat16_rn(static_cast<float>(x));
    }
  } else if constexpr (Float8<To>) {
    return To(static_cast<std::conditional_t<from_double, double, float>>(x));
  } else if constexpr (std::is_same_v<To, std::int32_t>) {
    if constexpr (std::is_integral_v<From>) {
      return static_cast<To>(x);
    } else {
      return detail::saturate<INT32_MIN, INT32_MAX>(x);
    }
  } else if constexpr (Integer<To>) {
    constexpr int values = 1 << bits_of<To>;
    constexpr int low = OneOf<To, std::int8_t, s4> ? -values / 2 : 0;
    return static_cast<Unpacked<To>>(detail::saturate<low, low + values - 1>(x) & (values - 1));
  } else {
    return static_cast<To>(x);
  }
}

/// Converts a run of values. The GPU rounds two floats to 16 bits in one instruction, and widens
/// either bf16 of a pair in one.
template <class To, class From, int N>
HEDDLE_HOST_DEVICE Array<Unpacked<To>, N> convert_each(const Array<From, N>& x) {
  if constexpr (Float16<To> && std::is_same_v<From, float> && N % 2 == 0) {
    Array<std::uint32_t, N / 2> pairs;
    HEDDLE_UNROLL
    for (int i = 0; i < N; i += 2) {
      if constexpr (std::is_same_v<To, f16>) {
        pairs[i / 2] = detail::bit_cast<std::uint32_t>(__floats2half2_rn(x[i], x[i + 1]));
      } else {
        pairs[i / 2] = detail::bit_cast<std::uint32_t>(__floats2bfloat162_rn(x[i], x[i + 1]));
      }
    }
    return detail::bit_cast<Array<To, N>>(pairs);
  } else if constexpr (std::is_same_v<To, float> && std::is_same_v<From, bf16> && N % 2 == 0) {
    const auto pairs = detail::bit_cast<Array<std::uint32_t, N / 2>>(x);
    Array<std::uint32_t, N> words;
    HEDDLE_UNROLL
    for (int i = 0; i < N; ++i)
      words[i] = i % 2 == 0 ? pairs[i / 2] << 16 : pairs[i / 2] & 0xFFFF0000;
    return detail::bit_cast<Array<To, N>>(words);
  } else {
    Array<Unpacked<To>, N> result;
    HEDDLE_UNROLL
    for (int i = 0; i < N; ++i) result[i] = detail::convert<To>(x[i]);
    return result;
  }
}

/// The packed element at @p position in @p byte.
template <Packed T>
HEDDLE_HOST_DEVICE constexpr Common<T> unpack(std::uint8_t byte, int position) {
  const int field = (byte >> (position * bits_of<T>)) & ((1 << bits_of<T>)-1);
  if constexpr (std::is_same_v<T, e2m1>) {
    constexpr std::uint32_t doubled = 0xC8643210;  // Twice each magnitude, in a nibble.
    return static_cast<float>(doubled >> (field & 7) * 4 & 15) * (field < 8 ? 0.5F : -0.5F);
  } else {
    return std::is_same_v<T, s4> ? (field ^ 8) - 8 : field;
  }
}

/// The real element of @p T that @p bits are, or for a packed type hold at @p position.
template <class T>
HEDDLE_HOST_DEVICE float value_in(Unpacked<T> bits, [[maybe_unused]] int position) {
  if constexpr (Packed<T>) {
    return static_cast<float>(detail::unpack<T>(bits, position));
  } else {
    return detail::convert<float>(bits);
  }
}

/// @p a + @p b in their own type. Integers wrap.
template <class T>
HEDDLE_HOST_DEVICE T add(T a, T b) {
  if constexpr (OneOf<T, std::int32_t, Index>) {
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<T>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
  } else {
    return detail::convert<T>(detail::widen(a) + detail::widen(b));
  }
}

/// @p a * @p b. Integers wrap, and complex numbers take the plain formula, as in BLAS.
template <class T>
HEDDLE_HOST_DEVICE T multiply(T a, T b) {
  if constexpr (OneOf<T, std::int32_t, Index>) {
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<T>(static_cast<Unsigned>(a) * static_cast<Unsigned>(b));
  } else if constexpr (Complex<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

/// @p sum + @p a * @p b, kept in the accumulator's type.
template <class Sum>
HEDDLE_HOST_DEVICE Sum multiply_add(Common<Sum> a, Common<Sum> b, Sum sum) {
  if constexpr (Complex<Sum>) {
    // Written from the sum outwards, this is four fused multiply-adds.
    return {sum.real() + a.real() * b.real() - a.imag() * b.imag(),
            sum.imag() + a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return detail::convert<Sum>(detail::add(detail::widen(sum), detail::multiply(a, b)));
  }
}

/// The complex conjugate of @p x if @p Conjugate is set; otherwise, or if it is real, @p x.
template <bool Conjugate, class T>
HEDDLE_HOST_DEVICE T conjugate_if(T x) {
  if constexpr (Conjugate && Complex<T>) {
    return {x.real(), -x.imag()};
  } else {
    return x;
  }
}

}  // namespace heddle::detail
