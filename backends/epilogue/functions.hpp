/// @file
/// The element-wise functions of the language, as they run.
#pragma once

#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/core/convert.hpp>

#include <numbers>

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
    if constexpr (std::is_integral_v<T>) {
      return detail::multiply(x, T{-1});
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
    return detail::conjugate_if<true>(x);
  }
};

/// x + y. Integers wrap.
struct Plus : Builtin<false, false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return detail::add(x, y);
  }
};

/// x - y. Integers wrap.
struct Minus : Builtin<false, false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return detail::add(x, Negate{}(y));
  }
};

/// x * y. Integers wrap.
struct Times : Builtin<false, false> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x, T y) const {
    return detail::multiply(x, y);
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
    if constexpr (!std::is_integral_v<T>) {
      if (std::isnan(low) || std::isnan(high)) return low + high;
    }
    return least(most(x, low), high);
  }
};

/// 1 / (1 + exp(-x)). In `float` on a GPU it takes two approximate instructions.
struct Sigmoid : Builtin<true, true> {
  /// The value.
  HEDDLE_HOST_DEVICE float operator()(float x) const {
    return ptx::fast_reciprocal(1.0F + ptx::fast_exp2(x * -std::numbers::log2e_v<float>));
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
  /// The value, without the cost of `erf`. It is relu(x) - |x| Q(|x|), for the normal
  /// distribution's tail Q. The polynomial is a minimax fit of log2 Q, weighted so that Q is within
  /// 1.2e-7. It falls steadily up to 16, where Q has long underflowed.
  HEDDLE_HOST_DEVICE float operator()(float x) const {
    const float t = std::fmin(std::fabs(x), 16.0F);
    const float high = 0.007724075F + t * (-0.000647772867F + t * 1.77577245e-5F);
    const float slope = -1.15111686F + t * (-0.459082726F + t * (-0.0529267662F + t * high));
    return Relu{}(x)-t * ptx::fast_exp2(t * slope - 1.0F);
  }
  /// The value.
  HEDDLE_HOST_DEVICE double operator()(double x) const {
    return 0.5 * x * (1.0 + std::erf(x / std::numbers::sqrt2));
  }
};

/// GELU's approximation by `tanh`: x * (1 + tanh(u)) / 2, which is x * sigmoid(2 u), for
/// u = sqrt(2 / pi) * (x + 0.044715 x^3).
struct GeluTanh : Builtin<true, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    constexpr double linear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return x * Sigmoid{}(x * (static_cast<T>(linear) + static_cast<T>(0.044715 * linear) * x * x));
  }
};

/// e to the power x.
struct Exp : Builtin<true, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    return std::exp(x);
  }
};

/// The natural logarithm.
struct Log : Builtin<true, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    return std::log(x);
  }
};

/// The square root.
struct Sqrt : Builtin<true, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    return std::sqrt(x);
  }
};

/// 1 / sqrt(x).
struct Rsqrt : Builtin<true, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    return 1 / std::sqrt(x);
  }
};

/// |x|. Integers wrap.
struct Abs : Builtin<false, true> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return x < 0 ? Negate{}(x) : x;
    } else {
      return std::fabs(x);
    }
  }
};

/// x, rounded as a store to @p To would round it.
template <class To>
struct Cast : Builtin<!Integer<To>, !Complex<To>> {
  /// The value.
  template <class T>
  HEDDLE_HOST_DEVICE T operator()(T x) const {
    if constexpr (Complex<To> && !Complex<T>) {
      return Cast<typename To::value_type>{}(x);
    } else if constexpr (Packed<To>) {
      return static_cast<T>(detail::unpack<To>(detail::convert<To>(x), 0));
    } else {
      return detail::convert<T>(detail::convert<To>(x));
    }
  }
};

/// The mark of `partner`. It never runs: its argument's leaves read column j ^ @p N instead.
template <int N>
struct Partner : Builtin<false, false> {
  static constexpr int mask = N;  ///< The bits of the column that it changes.
};

/// The mark of `transpose`. It never runs: its factor is read in the other layout instead.
struct Transpose : Builtin<false, false> {};

/// The user's own function, given to `map`.
template <class F>
struct Custom {
  F function;  ///< The user's object.
};

}  // namespace heddle::backends::functions
