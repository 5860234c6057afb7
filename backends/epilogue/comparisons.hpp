/// @file
/// The element-wise functions that compare and choose.
#pragma once

#include <heddle/backends/epilogue/functions.hpp>

namespace heddle::backends::functions {

/// A function that gets indices and integer operands in 64 bits, if all its arguments are such.
template <bool Real>
struct Exacting : Builtin<false, Real> {
  static constexpr bool exacting = true;  ///< It is one.
};

/// 1 if x < y, else 0.
struct Less : Exacting<true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return x < y ? T{1} : T{};
  }
};

/// 1 if x <= y, else 0.
struct LessEqual : Exacting<true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return x <= y ? T{1} : T{};
  }
};

/// 1 if x == y, else 0.
struct Equal : Exacting<false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return x == y ? T{1} : T{};
  }
};

/// 0 if x == y, else 1.
struct NotEqual : Exacting<false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return x == y ? T{} : T{1};
  }
};

/// The remainder of x / y, which has the sign of x. It is 0 if y is.
struct Modulo : Exacting<false> {
  /// The value. A GPU has no instruction that divides, and most divisors are powers of two.
  HEDDLE_HOST_DEVICE Index operator()(Index x, Index y) const {
    if (y == 0 || y == -1) return 0;
    return x >= 0 && y > 0 && (y & (y - 1)) == 0 ? x & (y - 1) : x % y;
  }
};

/// The function @p F on 64-bit integers, in an expression of any type.
template <class F>
struct Exact : F {};

/// x where the condition is not 0, and y where it is.
struct Where : Builtin<false, false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T condition, T x, T y) const {
    return condition == T{} ? y : x;
  }
};

/// The larger of x and y if @p Larger is set, else the smaller. NaN in either gives NaN.
template <bool Larger>
struct Extremum : Builtin<false, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return Larger ? most(x, y) : least(x, y);
    } else {
      return ptx::extremum<Larger>(x, y);
    }
  }
};
using Maximum = Extremum<true>;   ///< The larger.
using Minimum = Extremum<false>;  ///< The smaller.

}  // namespace heddle::backends::functions
