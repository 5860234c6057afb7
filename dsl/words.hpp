/// @file
/// The words from which expressions are made: products, element-wise functions and reductions.
///
/// Each takes only expressions, so under `using namespace heddle`, `exp(1.0)` means what it did.
#pragma once

#include <heddle/dsl/expressions.hpp>

namespace heddle {

/// @addtogroup language
/// @{

/// The matrix product of two `matrix` operands, either of which may be in `conj` or `transpose`,
/// or scaled by a `per_block`: `matrix * scale` or `(matrix - zero) * scale`. For `b1`, it counts
/// the bits that are set in both. A description has one or two different products, which it may use
/// often.
template <class A, class B>
constexpr detail::Matmul<A, B, false> matmul(A a, B b) {
  return {{}, {detail::number_in(a), detail::number_in(b)}};
}

/// The same with a `depth` of its own in place of the problem's k, or in `row_groups` or
/// `depth_groups`.
template <class A, class B, class Length>
  requires(detail::Expression<A> || detail::Expression<B>)
constexpr detail::Matmul<A, B, false, Length> matmul(A a, B b, Length /*depth*/) {
  return {{}, {detail::number_in(a), detail::number_in(b)}};
}

/// Like `matmul` for `b1` matrices, but counts the bits that differ.
template <class A, class B>
constexpr detail::Matmul<A, B, true> xor_popcount(A /*a*/, B /*b*/) {
  return {};
}

/// The same with a `depth` or with groups.
template <class A, class B, class Length>
  requires(detail::Expression<A> || detail::Expression<B>)
constexpr detail::Matmul<A, B, true, Length> xor_popcount(A /*a*/, B /*b*/, Length /*depth*/) {
  return {};
}

/// A factor with its rows and columns exchanged. It costs nothing, and the matrix is still bound
/// as it was declared.
template <detail::Expression X>
constexpr auto transpose(X x) {
  return detail::call(detail::functions::Transpose{}, x);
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

/// GELU's approximation x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2.
template <detail::Expression X>
constexpr auto gelu_tanh(X x) {
  return detail::call(detail::functions::GeluTanh{}, x);
}

/// e to the power @p x.
template <detail::Expression X>
constexpr auto exp(X x) {
  return detail::call(detail::functions::Exp{}, x);
}

/// The natural logarithm.
template <detail::Expression X>
constexpr auto log(X x) {
  return detail::call(detail::functions::Log{}, x);
}

/// The square root.
template <detail::Expression X>
constexpr auto sqrt(X x) {
  return detail::call(detail::functions::Sqrt{}, x);
}

/// 1 / sqrt(x).
template <detail::Expression X>
constexpr auto rsqrt(X x) {
  return detail::call(detail::functions::Rsqrt{}, x);
}

/// The magnitude of a real @p x.
template <detail::Expression X>
constexpr auto abs(X x) {
  return detail::call(detail::functions::Abs{}, x);
}

/// The larger of @p x and @p y, element by element. NaN in either gives NaN.
template <class X, class Y>
  requires detail::EitherExpression<X, Y>
constexpr auto maximum(X x, Y y) {
  return detail::call(detail::functions::Maximum{}, x, y);
}

/// The smaller of @p x and @p y, element by element. NaN in either gives NaN.
template <class X, class Y>
  requires detail::EitherExpression<X, Y>
constexpr auto minimum(X x, Y y) {
  return detail::call(detail::functions::Minimum{}, x, y);
}

/// @p x where @p condition is not 0, and @p y elsewhere. Both are evaluated everywhere.
template <detail::Expression Condition, class X, class Y>
constexpr auto where(Condition condition, X x, Y y) {
  return detail::call(detail::functions::Where{}, condition, x, y);
}

/// @p x, rounded as a store to a @p T would round it. It stays in the expression's type.
template <class T, detail::Expression X>
constexpr auto cast(X x) {
  return detail::call(detail::functions::Cast<T>{}, x);
}

/// The value that @p x has in column `j ^ N` of the same row, for rotary embeddings.
/// @tparam N  a power of two up to 64. Twice it must divide n
template <int N = 1, detail::Expression X>
constexpr auto partner(X x) {
  return detail::call(detail::functions::Partner<N>{}, x);
}

/// The user's own element-wise @p function of @p arguments.
///
/// It must be trivially copyable and `__host__ __device__`. It gets values in the expression's
/// type, and `row` and `column` as `int64_t`. Its result is converted to the expression's type.
template <class F, class... Arguments>
constexpr auto map(F function, Arguments... arguments) {
  return detail::call(detail::functions::Custom<F>{function}, arguments...);
}

/// The sum of @p x. Like every reduction, it runs along each row if it is assigned to a `per_row`,
/// down each column for a `per_column`, and over both for a `scalar`. Over nothing it is 0.
template <detail::Expression X>
constexpr auto sum(X x) {
  return detail::call(detail::folds::Sum{}, x);
}

/// The reduction to the highest value, or NaN if there is one. Over nothing it is the type's
/// lowest.
template <detail::Expression X>
constexpr auto max(X x) {
  return detail::call(detail::folds::Max{}, x);
}

/// The reduction to the lowest value, or NaN if there is one. Over nothing it is the type's
/// highest.
template <detail::Expression X>
constexpr auto min(X x) {
  return detail::call(detail::folds::Min{}, x);
}

/// The reduction to the first index of the highest value, or of a NaN. Over nothing it is -1.
template <detail::Expression X>
constexpr auto argmax(X x) {
  return detail::call(detail::folds::ArgMax{}, x);
}

/// The reduction to the first index of the lowest value, or of a NaN. Over nothing it is -1.
template <detail::Expression X>
constexpr auto argmin(X x) {
  return detail::call(detail::folds::ArgMin{}, x);
}

/// The reduction to log(sum(exp(x))), which does not overflow. Over nothing it is -infinity.
template <detail::Expression X>
constexpr auto logsumexp(X x) {
  return detail::call(detail::folds::LogSumExp{}, x);
}

/// Each element's row, counted from 0 in each matrix.
inline constexpr detail::IndexOf<detail::Along::column> row{};
/// Each element's column, counted from 0.
inline constexpr detail::IndexOf<detail::Along::row> column{};

/// @}

}  // namespace heddle
