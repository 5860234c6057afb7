/// @file
/// What each word of the language means, written apart from the library's functions.
#pragma once

#include <heddle/benchmark/signature.hpp>
#include <heddle/dsl/anatomy.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace heddle::detail::bench {

/// The Type that stands for @p T.
template <class T>
inline constexpr auto type_of =
    static_cast<Type>(position_of<Types<f16, bf16, e4m3, e5m2, float, double, c32, c64, std::int8_t,
                                        std::uint8_t, std::int32_t, e8m0, e2m1, s4, u4, b1>,
                                  T>);

/// A function that a GPU may approximate.
template <class F>
concept Approximate =
    OneOf<F, functions::Gelu, functions::GeluTanh, functions::Silu, functions::Sigmoid,
          functions::Tanh, functions::Exp, functions::Log, functions::Sqrt, functions::Rsqrt>;

/// A function that gives 1 or 0.
template <class F>
concept Comparison =
    OneOf<F, functions::Less, functions::LessEqual, functions::Equal, functions::NotEqual>;

/// A function that reduces.
template <class F>
concept Reducing =
    OneOf<F, folds::Sum, folds::Max, folds::Min, folds::ArgMax, folds::ArgMin, folds::LogSumExp>;

/// The Fold that stands for @p F.
template <Reducing F>
inline constexpr auto fold_of = static_cast<Fold>(
    position_of<
        Types<folds::Sum, folds::Max, folds::Min, folds::ArgMax, folds::ArgMin, folds::LogSumExp>,
        F>);

/// The real part of @p x.
template <class Number>
auto real_of(Number x) {
  if constexpr (Complex<Number>) {
    return x.real();
  } else {
    return x;
  }
}

/// What the language's function @p F gives for @p x.
template <class F, class Number>
Number meaning(F /*function*/, Number x) {
  if constexpr (std::is_same_v<F, functions::Negate>) {
    return -x;
  } else if constexpr (std::is_same_v<F, functions::Conjugate>) {
    if constexpr (Complex<Number>) x.imag(-x.imag());
    return x;
  } else if constexpr (OneOf<F, functions::Relu, functions::Abs>) {
    return x < 0 ? (std::is_same_v<F, functions::Abs> ? -x : 0) : x;
  } else if constexpr (std::is_same_v<F, functions::Gelu>) {
    return x * std::erfc(-x / std::numbers::sqrt2) / 2;
  } else if constexpr (std::is_same_v<F, functions::GeluTanh>) {
    return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
  } else if constexpr (std::is_same_v<F, functions::Tanh>) {
    return std::tanh(x);
  } else if constexpr (std::is_same_v<F, functions::Exp>) {
    return std::exp(x);
  } else if constexpr (std::is_same_v<F, functions::Log>) {
    return std::log(x);
  } else if constexpr (OneOf<F, functions::Sqrt, functions::Rsqrt>) {
    return std::is_same_v<F, functions::Sqrt> ? std::sqrt(x) : 1 / std::sqrt(x);
  } else {
    static_assert(OneOf<F, functions::Sigmoid, functions::Silu>);
    return (std::is_same_v<F, functions::Silu> ? x : 1) / (1 + std::exp(-x));
  }
}

/// What `cast<T>` gives.
template <class T, class Number>
Number meaning(functions::Cast<T> /*function*/, Number x) {
  if constexpr (Complex<T>) {
    using Real = typename T::value_type;
    if constexpr (Complex<Number>) {
      return {static_cast<Real>(x.real()), static_cast<Real>(x.imag())};
    } else {
      return static_cast<Real>(x);
    }
  } else if constexpr (Integer<T>) {
    const auto real = static_cast<double>(x);
    constexpr TypeFacts facts = bench::facts_of(type_of<T>);
    return std::isnan(real) ? 0 : std::clamp(std::rint(real), facts.lowest, facts.highest);
  } else {
    return static_cast<Common<T>>(static_cast<T>(x));
  }
}

/// What the language's function @p F gives for @p x and @p y.
template <class F, class Number>
Number meaning(F /*function*/, Number x, Number y) {
  if constexpr (std::is_same_v<F, functions::Plus>) {
    return x + y;
  } else if constexpr (std::is_same_v<F, functions::Minus>) {
    return x - y;
  } else if constexpr (std::is_same_v<F, functions::Times>) {
    return x * y;
  } else if constexpr (std::is_same_v<F, functions::Over>) {
    return x / y;
  } else if constexpr (OneOf<F, functions::Equal, functions::NotEqual>) {
    return (x == y) == std::is_same_v<F, functions::Equal> ? 1 : 0;
  } else if constexpr (OneOf<F, functions::Less, functions::LessEqual>) {
    return x < y || (x == y && std::is_same_v<F, functions::LessEqual>) ? 1 : 0;
  } else if constexpr (std::is_same_v<F, functions::Modulo>) {
    const auto divisor = static_cast<Index>(bench::real_of(y));
    return divisor == 0 ? 0 : static_cast<Index>(bench::real_of(x)) % divisor;
  } else {
    static_assert(OneOf<F, functions::Maximum, functions::Minimum>);
    if (std::isnan(x) || std::isnan(y)) return x + y;
    return (x < y) == std::is_same_v<F, functions::Maximum> ? y : x;
  }
}

/// What `clamp` gives.
template <class Number>
Number meaning(functions::Clamp /*function*/, Number x, Number low, Number high) {
  return least(most(x, low), high);
}

/// What `where` gives.
template <class Number>
Number meaning(functions::Where /*function*/, Number condition, Number x, Number y) {
  return condition == Number{} ? y : x;
}

}  // namespace heddle::detail::bench
