/// @file
/// Single instructions that C++ has no operator for.
#pragma once

#include <heddle/core/elements.hpp>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

#ifdef __CUDACC__

/// 0, which neither nvcc nor ptxas can know: grids have one dimension.
HEDDLE_DEVICE int unknown_zero() { return static_cast<int>(blockIdx.z); }

/// The low word of the 64 bits @p high : @p low, shifted right by @p bits (0 to 31).
HEDDLE_DEVICE std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high, int bits) {
  return __funnelshift_r(low, high, static_cast<unsigned>(bits));
}

/// Four of the eight bytes of @p high : @p low. Each nibble of @p selector is the number of one.
HEDDLE_DEVICE std::uint32_t prmt(std::uint32_t low, std::uint32_t high, std::uint32_t selector) {
  asm("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(selector));
  return low;
}

/// (@p x & @p mask) ^ @p flip, as one `lop3`. With two constants, the compiler would make two.
HEDDLE_DEVICE std::uint32_t and_xor(std::uint32_t x, std::uint32_t mask, std::uint32_t flip) {
  asm("lop3.b32 %0, %0, %1, %2, (0xF0 & 0xCC) ^ 0xAA;" : "+r"(x) : "r"(mask), "r"(flip));
  return x;
}

/// @p a * @p b + @p c on two bf16 in each, rounded once. Subnormal numbers are kept.
HEDDLE_DEVICE std::uint32_t fma_bf16x2(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
  return a;
}

/// @p pointer, moved by @p count times @p bytes. The compiler would take several instructions.
HEDDLE_DEVICE const char* advanced(const char* pointer, int count, int bytes) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(pointer) : "r"(count), "r"(bytes));
  return pointer;
}

/// @p sum plus the four products of the bytes of @p a and @p b, which are @p A and @p B. Wraps.
template <Int8 A, Int8 B>
HEDDLE_DEVICE std::int32_t dp4a(std::uint32_t a, std::uint32_t b, std::int32_t sum) {
  if constexpr (std::is_signed_v<A> && std::is_signed_v<B>) {
    asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  } else if constexpr (std::is_signed_v<A>) {
    asm("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  } else if constexpr (std::is_signed_v<B>) {
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  } else {
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  }
  return sum;
}

/// Bits that tensor cores read as @p x rounded to tf32's 11 bits of precision. Ties go away from
/// zero before Hopper, and to even from it on. A finite @p x that would round to infinity is left
/// as it is: tensor cores ignore the low 13 bits, and so read the largest tf32.
HEDDLE_DEVICE std::uint32_t round_to_tf32(float x) {
  std::uint32_t rounded = 0;
#if __CUDA_ARCH__ >= 900
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
#else
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
#endif
  return ::fabsf(x) >= 0x1.ffep127F ? __float_as_uint(x) : rounded;
}

/// The same for a main loop, in two instructions, of which one is for the idle floating-point pipe.
/// Ties go away from zero, and subnormal numbers towards it.
///
/// It adds half of tf32's last place, and leaves the low 13 bits for the tensor cores to cut off.
/// An addition that rounds towards zero cannot overflow, and keeps infinities and NaNs.
HEDDLE_DEVICE std::uint32_t nudge_to_tf32(float x) {
  constexpr std::uint32_t sign_and_exponent = 0xFF800000;
  std::uint32_t nudged = 0;
  asm("fma.rz.f32 %0, %1, %2, %3;"
      : "=r"(nudged)
      : "r"(__float_as_uint(x) & sign_and_exponent), "f"(0x1p-11F), "f"(x));
  return nudged;
}

#endif

/// 2 to the power @p x, by the special function unit on a GPU.
HEDDLE_HOST_DEVICE float fast_exp2(float x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return exp2f(x);
#endif
}

/// 1 / @p x, by the special function unit on a GPU.
HEDDLE_HOST_DEVICE float fast_reciprocal(float x) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1.0F / x;
#endif
}

/// The @p Larger of @p x and @p y, or else the smaller, or NaN if either is. From Ampere on that is
/// one instruction for floats.
template <bool Larger, OneOf<float, double> T>
HEDDLE_HOST_DEVICE T extremum(T x, T y) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, float>) {
    if constexpr (Larger) {
      asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    } else {
      asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    }
    return x;
  } else  // NOLINT(readability-braces-around-statements)
#endif
    return (Larger ? y > x : y < x) || y != y ? y : x;  // NOLINT(misc-redundant-expression)
}

/// @p x + @p y, which a GPU never fuses with a multiplication.
template <OneOf<float, double> T>
HEDDLE_HOST_DEVICE T plus(T x, T y) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    return __fadd_rn(x, y);
  } else {
    return __dadd_rn(x, y);
  }
#else
  return x + y;
#endif
}

/// @p x * @p y, which a GPU never fuses with an addition.
template <OneOf<float, double> T>
HEDDLE_HOST_DEVICE T times(T x, T y) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    return __fmul_rn(x, y);
  } else {
    return __dmul_rn(x, y);
  }
#else
  return x * y;
#endif
}

/// @p value, which in a kernel nvcc can no longer tell to be the same as any other.
template <class T>
HEDDLE_HOST_DEVICE T opaque(T value) {
#ifdef __CUDA_ARCH__
  auto words = detail::bit_cast<Array<std::uint32_t, int{sizeof(T) / 4}>>(value);
  HEDDLE_UNROLL
  for (int i = 0; i < words.size; ++i) asm volatile("" : "+r"(words[i]));
  return detail::bit_cast<T>(words);
#else
  return value;
#endif
}

/// @}

}  // namespace heddle::backends::ptx
