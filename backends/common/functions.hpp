/// @file
/// The element-wise functions of the language, as they run.
#pragma once

#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/core/convert.hpp>

/// The element-wise functions, each on values of the expression's one type.
namespace heddle::backends::functions {

/// What the lowering asks of a built-in function.
/// @tparam Floating  whether it makes an integer expression `float`
/// @tparam Real      whether it has no meaning for complex numbers
template <bool Floating, bool Real>
struct Builtin {
  static constexpr bool floating = Floating;  ///< Whether it makes an integer expression `float`.
  static constexpr bool real = Real;          ///< Whether it has no meaning for complex numbers.
};

/// -x. Integers wrap.
struct Negate : Builtin<false, false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    if constexpr (Integer<T>) {
      return multiply(x, -1);
    } else {
      return -x;
    }
  }
};

/// The complex conjugate of x.
struct Conjugate : Builtin<false, false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    return conjugate_if<true>(x);
  }
};

/// x + y. Integers wrap.
struct Plus : Builtin<false, false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return add(x, y);
  }
};

/// x - y. Integers wrap.
struct Minus : Builtin<false, false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return add(x, Negate{}(y));
  }
};

/// x * y. Integers wrap.
struct Times : Builtin<false, false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return multiply(x, y);
  }
};

/// x / y.
struct Over : Builtin<true, false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return x / y;
  }
};

/// x, or 0 if it is negative. NaN stays.
struct Relu : Builtin<false, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    return x < T{} ? T{} : x;
  }
};

/// x held within [low, high]. NaN in any of the three gives NaN.
struct Clamp : Builtin<false, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T low, T high) const {
    if constexpr (!Integer<T>) {
      if (std::isnan(low) || std::isnan(high)) return low + high;
    }
    return least(most(x, low), high);
  }
};

/// 1 / (1 + exp(-x)). In `float` on a GPU it takes two approximate instructions.
struct Sigmoid : Builtin<true, true> {
  /// The value.
  HEDDLE_HOST_DEVICE float operator()(float x) const {
    return ptx::fast_reciprocal(1.0F + ptx::fast_exp(-x));
  }
  /// The value.
  HEDDLE_HOST_DEVICE double operator()(double x) const { return 1.0 / (1.0 + std::exp(-x)); }
};

/// x * sigmoid(x).
struct Silu : Builtin<true, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    return x * Sigmoid{}(x);
  }
};

/// The hyperbolic tangent.
struct Tanh : Builtin<true, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    return std::tanh(x);
  }
};

/// x * (1 + erf(x / sqrt(2))) / 2.
struct Gelu : Builtin<true, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    return T{0.5} * x * (T{1} + std::erf(x * static_cast<T>(0.7071067811865476)));
  }
};

/// The user's own function, given to `map`.
template <class F>
struct Custom {
  F function;  ///< The user's object.
};

}  // namespace heddle::backends::functions
