/// @file
/// Expressions: trees whose shape is a type, and whose only data are literals and functors.
///
/// Nothing here checks anything. A mistake becomes part of the type, and the rules report it once.
#pragma once

#include <heddle/backends/epilogue/functions.hpp>
#include <heddle/core/layouts.hpp>
#include <heddle/core/types.hpp>

#include <boost/hana/tuple.hpp>

namespace heddle {
namespace detail {

namespace functions = backends::functions;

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
template <class A, class B, bool Xor>
struct Matmul : Node {};

/// An element-wise function @p F of other nodes.
template <class F, class... Arguments>
struct Call : Node {
  F function;                           ///< One of `functions`.
  hana::tuple<Arguments...> arguments;  ///< The nodes.
};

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

/// `output = expression`.
template <class Out, class Right>
struct Assignment {
  Right expression;  ///< What is assigned.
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

}  // namespace detail

/// @addtogroup language
/// @{

/// The matrix product of two `matrix` operands, either of which may be in `conj`. For `b1`, it
/// counts the bits that are set in both. An expression has one product, which it may use often.
template <class A, class B>
constexpr detail::Matmul<A, B, false> matmul(A /*a*/, B /*b*/) {
  return {};
}

/// Like `matmul` for `b1` matrices, but counts the bits that differ.
template <class A, class B>
constexpr detail::Matmul<A, B, true> xor_popcount(A /*a*/, B /*b*/) {
  return {};
}

/// The complex conjugate of a factor or of any value. Real values stay as they are.
template <detail::Expression X>
constexpr auto conj(X x) {
  return detail::call(detail::functions::Conjugate{}, x);
}

/// @p x, or 0 where it is negative. NaN stays NaN.
template <detail::Expression X>
constexpr auto relu(X x) {
  return detail::call(detail::functions::Relu{}, x);
}

/// x (1 + erf(x / sqrt 2)) / 2.
template <detail::Expression X>
constexpr auto gelu(X x) {
  return detail::call(detail::functions::Gelu{}, x);
}

/// x sigmoid(x).
template <detail::Expression X>
constexpr auto silu(X x) {
  return detail::call(detail::functions::Silu{}, x);
}

/// 1 / (1 + exp(-x)).
template <detail::Expression X>
constexpr auto sigmoid(X x) {
  return detail::call(detail::functions::Sigmoid{}, x);
}

/// The hyperbolic tangent.
template <detail::Expression X>
constexpr auto tanh(X x) {
  return detail::call(detail::functions::Tanh{}, x);
}

/// @p x held within [@p low, @p high], which are literals or expressions.
template <class X, class Low, class High>
  requires(detail::Expression<X> || detail::EitherExpression<Low, High>)
constexpr auto clamp(X x, Low low, High high) {
  return detail::call(detail::functions::Clamp{}, x, low, high);
}

/// The user's own element-wise @p function of @p arguments.
///
/// It must be trivially copyable and `__host__ __device__`. It gets values in the expression's
/// type, and `row` and `column` as `int64_t`. Its result is converted to the expression's type.
template <class F, class... Arguments>
constexpr auto map(F function, Arguments... arguments) {
  return detail::call(detail::functions::Custom<F>{function}, arguments...);
}

/// Each element's row, counted from 0 in each matrix.
inline constexpr detail::IndexOf<detail::Along::column> row{};
/// Each element's column, counted from 0.
inline constexpr detail::IndexOf<detail::Along::row> column{};

/// @}

}  // namespace heddle
