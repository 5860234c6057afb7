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

/// The bits of @p x rounded to tf32's 11 bits of precision. Tensor cores would cut it instead.
/// Ties go away from zero before Hopper, and to even from it on.
HEDDLE_DEVICE std::uint32_t round_to_tf32(float x) {
  std::uint32_t rounded = 0;
#if __CUDA_ARCH__ >= 900
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
#else
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
#endif
  return rounded;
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

/// @}

}  // namespace heddle::backends::ptx
