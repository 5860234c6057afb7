/// @file
/// The element types, and what the library knows about each.
#pragma once

#include <heddle/core/utility.hpp>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

// nvcc finds CCCL by itself. Plain C++ needs its folder only for complex numbers.
#if __has_include(<cuda/std/__fwd/complex.h>)
#include <cuda/std/__fwd/complex.h>
#else
/// @cond
namespace heddle::detail::cuda::std {
template <class Real>
class complex;  // NOLINT(readability-identifier-naming)
}  // namespace heddle::detail::cuda::std
/// @endcond
#endif

namespace heddle {

/// IEEE half precision.
/// @ingroup language
using f16 = __half;
/// Brain floating point: `float`'s exponent and 8 bits of precision.
/// @ingroup language
using bf16 = __nv_bfloat16;
/// 8-bit floating point with 4 exponent bits.
/// @ingroup language
using e4m3 = __nv_fp8_e4m3;
/// 8-bit floating point with 5 exponent bits.
/// @ingroup language
using e5m2 = __nv_fp8_e5m2;
/// Signed 4-bit integers, two to a byte, low bits first. Bound as a byte pointer.
/// @ingroup language
struct s4 {};
/// Unsigned 4-bit integers, two to a byte, low bits first. Bound as a byte pointer.
/// @ingroup language
struct u4 {};
/// 4-bit floating point for factors, two to a byte, low bits first: a sign, and 0, 0.5, 1, 1.5, 2,
/// 3, 4 or 6. Bound as a byte pointer.
/// @ingroup language
struct e2m1 {};
/// A power of two in one byte, for scales. It may be bound as a byte pointer.
/// @ingroup language
struct e8m0 {
  std::uint8_t exponent;  ///< The value is 2 to the power of this minus 127, or NaN for 255.
};
/// Single bits, eight to a byte, low bits first. Bound as a byte pointer.
/// @ingroup language
struct b1 {};

namespace detail {

/// Single-precision complex. Its definition is compiled only by users who include it.
using c32 = cuda::std::complex<float>;
/// Double-precision complex.
using c64 = cuda::std::complex<double>;

/// A type of less than a byte.
template <class T>
concept Packed = OneOf<T, s4, u4, e2m1, b1>;
/// An 8-bit integer.
template <class T>
concept Int8 = OneOf<T, std::int8_t, std::uint8_t>;
/// A 4-bit integer.
template <class T>
concept Int4 = OneOf<T, s4, u4>;
/// Any integer element.
template <class T>
concept Integer = Int4<T> || Int8<T> || OneOf<T, b1, std::int32_t>;
/// An 8-bit floating-point element.
template <class T>
concept Float8 = OneOf<T, e4m3, e5m2>;
/// A 16-bit floating-point element.
template <class T>
concept Float16 = OneOf<T, f16, bf16>;
/// A number of 4 or 8 bits, which either of those holds exactly.
template <class T>
concept Narrow = Int4<T> || Int8<T> || Float8<T> || OneOf<T, e2m1>;
/// A complex element.
template <class T>
concept Complex = OneOf<T, c32, c64>;
/// Any type that an operand may hold.
template <class T>
concept Element =
    Integer<T> || Narrow<T> || Float16<T> || Complex<T> || OneOf<T, e8m0, float, double>;

/// The width of one element.
template <class T>
inline constexpr int bits_of = std::is_same_v<T, b1> ? 1 : (Packed<T> ? 4 : 8 * int{sizeof(T)});

/// How many elements make 16 bytes, the widest access that a thread can make.
template <class T>
inline constexpr int per_chunk = 128 / bits_of<T>;

/// The bytes that @p count elements fill, or the byte in which element number @p count lies.
template <class T, class Count>
HEDDLE_HOST_DEVICE constexpr Count bytes_of(Count count) {
  if constexpr (Packed<T>) {
    return count >> (bits_of<T> == 4 ? 1 : 3);
  } else {
    return count * static_cast<Count>(sizeof(T));
  }
}

/// The name of an element type in plans and messages.
template <class T>
inline constexpr const char* name_of = "?";
/// @cond
// clang-format off
template <> inline constexpr const char* name_of<f16> = "f16";
template <> inline constexpr const char* name_of<bf16> = "bf16";
template <> inline constexpr const char* name_of<e4m3> = "e4m3";
template <> inline constexpr const char* name_of<e5m2> = "e5m2";
template <> inline constexpr const char* name_of<float> = "f32";
template <> inline constexpr const char* name_of<double> = "f64";
template <> inline constexpr const char* name_of<std::int8_t> = "s8";
template <> inline constexpr const char* name_of<std::uint8_t> = "u8";
template <> inline constexpr const char* name_of<std::int32_t> = "s32";
template <> inline constexpr const char* name_of<c32> = "complex f32";
template <> inline constexpr const char* name_of<c64> = "complex f64";
template <> inline constexpr const char* name_of<s4> = "s4";
template <> inline constexpr const char* name_of<u4> = "u4";
template <> inline constexpr const char* name_of<e2m1> = "e2m1";
template <> inline constexpr const char* name_of<e8m0> = "e8m0";
template <> inline constexpr const char* name_of<b1> = "b1";
// clang-format on
/// @endcond

/// The type in which elements @p Ts meet: `int32_t` if all are integers, else at least `float`.
template <class... Ts>
using Common =
    std::conditional_t<(Integer<Ts> && ...), std::int32_t,
                       std::conditional_t<(OneOf<Ts, double, c64> || ...),
                                          std::conditional_t<(Complex<Ts> || ...), c64, double>,
                                          std::conditional_t<(Complex<Ts> || ...), c32, float>>>;

}  // namespace detail
}  // namespace heddle
