/// @file
/// Expressions: trees whose shape is a type, and whose only data are literals and functors.
///
/// Nothing here checks anything. A mistake becomes part of the type, and the rules report it once.
#pragma once

#include <heddle/backends/epilogue/folds.hpp>
#include <heddle/core/layouts.hpp>
#include <heddle/core/types.hpp>

#include <boost/hana/tuple.hpp>

namespace heddle::detail {

namespace functions = backends::functions;
namespace folds = backends::folds;

/// The mark of every node of an expression.
struct Node {};

/// An operand, or anything built from operands.
template <class T>
concept Expression = std::is_base_of_v<Node, T>;

/// Two things that an operator of the language may join.
template <class X, class Y>
concept EitherExpression = Expression<X> || Expression<Y>;

/// A number in an expression.
template <class T>
struct Literal : Node {
  T value;  ///< The number.
};

/// An element's column if it changes @p Direction a row, else its row.
template <Along Direction>
struct IndexOf : Node {};

/// The product of @p A and @p B, or with @p Xor the count of their differing bits.
/// @tparam Length  the Depth or the Groups that it names, or void
template <class A, class B, bool Xor, class Length = void>
struct Matmul : Node {
  float zeros[2] = {};  ///< The number that is subtracted from each factor, if any.
};

/// An element-wise function @p F of other nodes.
template <class F, class... Arguments>
struct Call : Node {
  F function;                           ///< One of `functions`.
  hana::tuple<Arguments...> arguments;  ///< The nodes.
};

/// The number in @p factor, which has one at most, or else 0.
template <class Factor>
constexpr float number_in(const Factor& /*factor*/) {
  return 0;
}
/// That of a literal.
template <class T>
  requires std::is_arithmetic_v<T>
constexpr float number_in(const Literal<T>& factor) {
  return static_cast<float>(factor.value);
}
/// That among a call's arguments.
template <class F, class First, class... Rest>
constexpr float number_in(const Call<F, First, Rest...>& factor) {
  const float first = detail::number_in(hana::at_c<0>(factor.arguments));
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return first + detail::number_in(hana::at_c<1>(factor.arguments));
  }
}

/// @p T as a node.
template <class T>
using Lifted = std::conditional_t<Expression<T>, T, Literal<T>>;

/// @p x as a node.
template <class T>
constexpr Lifted<T> lift(T x) {
  if constexpr (Expression<T>) {
    return x;
  } else {
    return {{}, x};
  }
}

/// The node that applies @p function to @p arguments.
template <class F, class... Ts>
constexpr Call<F, Lifted<Ts>...> call(F function, Ts... arguments) {
  return {{}, function, hana::tuple<Lifted<Ts>...>(detail::lift(arguments)...)};
}

/// An expression that is assigned to an operand.
template <class Destination, class Right, class Rows = void>
struct Assignment {
  /// The output.
  using Target = Destination;
  /// The operand that picks the output's rows, or void.
  using Picker = Rows;
  /// The expression's type.
  using Tree = Right;

  Right expression;  ///< What is assigned.
};

/// What `gemm` may have been meant to take: an assignment, or by mistake a bare expression.
template <class T>
concept MeantAsStatement = Expression<T> || requires { typename T::Picker; };

/// The rows of the matrix @p M that the operand @p Rows picks.
template <class M, class Rows>
struct Picked : Node {
  /// The assignment that scatters @p expression to those rows.
  template <class E>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  constexpr Assignment<M, Lifted<E>, Rows> operator=(E expression) const {
    return {detail::lift(expression)};
  }

  /// What a rule rejects: rows that are scattered cannot be read.
  template <class E>
  constexpr auto operator+=(E expression) const {
    return *this = detail::call(functions::Plus{}, *this, expression);
  }
};

/// The negative of @p x.
template <Expression X>
constexpr auto operator-(X x) {
  return detail::call(functions::Negate{}, x);
}

/// The element-wise sum.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator+(X x, Y y) {
  return detail::call(functions::Plus{}, x, y);
}

/// The element-wise difference.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator-(X x, Y y) {
  return detail::call(functions::Minus{}, x, y);
}

/// The element-wise product. A chain of them with a zero `scalar` is zero, and reads nothing.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator*(X x, Y y) {
  return detail::call(functions::Times{}, x, y);
}

/// The element-wise quotient. It makes an integer expression `float`.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator/(X x, Y y) {
  return detail::call(functions::Over{}, x, y);
}

/// The remainder of indices and integer operands, as in C++. It is 0 if @p y is.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator%(X x, Y y) {
  return detail::call(functions::Modulo{}, x, y);
}

/// 1 where @p x equals @p y, else 0. Like all comparisons, it is exact between indices and integer
/// operands.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator==(X x, Y y) {
  return detail::call(functions::Equal{}, x, y);
}

/// 0 where @p x equals @p y, else 1.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator!=(X x, Y y) {
  return detail::call(functions::NotEqual{}, x, y);
}

/// 1 where @p x is less than @p y, else 0.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator<(X x, Y y) {
  return detail::call(functions::Less{}, x, y);
}

/// 1 where @p x is at most @p y, else 0.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator<=(X x, Y y) {
  return detail::call(functions::LessEqual{}, x, y);
}

/// 1 where @p x is more than @p y, else 0.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator>(X x, Y y) {
  return detail::call(functions::Less{}, y, x);
}

/// 1 where @p x is at least @p y, else 0.
template <class X, class Y>
  requires EitherExpression<X, Y>
constexpr auto operator>=(X x, Y y) {
  return detail::call(functions::LessEqual{}, y, x);
}

}  // namespace heddle::detail
