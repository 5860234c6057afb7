/// @file
/// The rules on each node of an expression, and on what may be assigned to what.
#pragma once

#include <heddle/dsl/errors.hpp>
#include <heddle/dsl/traits.hpp>

namespace heddle::detail {

/// How an error shows @p T: an operand or a depth by its name, and a call by its function.
template <class T>
struct Shown : std::type_identity<T> {};
/// @cond
template <class T>
  requires(IsOperand<T>::value || IsDepth<T>::value || IsGroups<T>::value)
struct Shown<T> : std::type_identity<Named<T>> {};
template <class F, class... Arguments>
struct Shown<Call<F, Arguments...>> : std::type_identity<F> {};
template <class A, class B, bool Xor, class Own>
struct Shown<Matmul<A, B, Xor, Own>>
    : std::type_identity<Matmul<typename Shown<A>::type, typename Shown<B>::type, Xor>> {};
/// @endcond

/// What the user's function gets for the node @p N, in an expression of type @p Value.
template <class N, class Value>
using Passed =
    std::conditional_t<OneOf<N, IndexOf<Along::row>, IndexOf<Along::column>>, Index, Value>;

/// A function whose result, for @p Arguments, can be converted to @p Value.
template <class F, class Value, class... Arguments>
concept Yields =
    std::is_invocable_v<const F&, Arguments...> &&
    ValueFor<std::decay_t<std::invoke_result_t<const F&, Arguments...>>, Common<Value, float>>;

/// The rules on the node @p N of an expression of type @p Value, which may run @p OnHost.
template <class N, class Value, bool OnHost>
struct NodeRules : FirstError<> {};
/// @cond
template <class T, class Value, bool OnHost>
struct NodeRules<Literal<T>, Value, OnHost>
    : FirstError<Rule<std::is_arithmetic_v<T>, errors::NotANumber<T>>> {};
template <class F, class... Arguments, class Value, bool OnHost>
struct NodeRules<Call<F, Arguments...>, Value, OnHost>
    : FirstError<
          Rule<!F::real || !Complex<Value>, errors::FunctionNeedsReal<F>>,
          Rule<!Reduces<F> || !(has_reduction<Arguments> || ...), errors::ReductionsNest<F>>> {};
template <Kind K, class Word, class T, class L, class Value, bool OnHost>
struct NodeRules<Operand<K, Word, T, L>, Value, OnHost>
    : FirstError<Rule<!Blocked<L>, errors::BlocksOutsideAFactor<Word>>,
                 Rule<!OneOf<T, e2m1, e8m0>, errors::TypeMisplaced<Word, T>>> {};
template <class X, class Value, bool OnHost>
struct NodeRules<Call<functions::Transpose, X>, Value, OnHost>
    : FirstError<errors::TransposeNotAFactor<typename Shown<X>::type>> {};
template <class M, class Rows, class Value, bool OnHost>
struct NodeRules<Picked<M, Rows>, Value, OnHost> : FirstError<errors::GatherMisplaced<Named<M>>> {};
template <class X, class Y, class Value, bool OnHost>
struct NodeRules<Call<functions::Modulo, X, Y>, Value, OnHost>
    : FirstError<
          Rule<whole<X> && whole<Y>,
               errors::RemainderNeedsIntegers<typename Shown<X>::type, typename Shown<Y>::type>>> {
};
template <class T, class X, class Value, bool OnHost>
struct NodeRules<Call<functions::Cast<T>, X>, Value, OnHost>
    : FirstError<
          Rule<Element<T> && !OneOf<T, b1, e2m1, e8m0>, errors::CastToUnknown<T>>,
          Rule<Complex<T> || !Complex<Value>, errors::FunctionNeedsReal<functions::Cast<T>>>> {};
template <int N, class X, class Value, bool OnHost>
struct NodeRules<Call<functions::Partner<N>, X>, Value, OnHost>
    : FirstError<Rule<(N >= 1 && N <= 64 && power_of_two_in(N) == N), errors::PartnerDistance<N>>> {
};
template <class F, class... Arguments, class Value, bool OnHost>
struct NodeRules<Call<functions::Custom<F>, Arguments...>, Value, OnHost>
    : FirstError<Rule<OnHost || !std::is_pointer_v<F>, errors::FunctorIsAPointer<F>>,
                 Rule<std::is_trivially_copyable_v<F>, errors::FunctorNotCopyable<F>>,
                 Rule<Yields<F, Value, Passed<Arguments, Value>...>,
                      errors::FunctorNotCallable<F, Passed<Arguments, Value>...>>> {};
/// @endcond

/// Whether the node @p N has one value for each result of an output of the kind @p K.
template <class N, Kind K>
inline constexpr bool beside_reduction = !IsMatmul<N>::value;
/// @cond
template <Kind Own, class Word, class T, class L, Kind K>
inline constexpr bool beside_reduction<Operand<Own, Word, T, L>, K> =
    Own == K || Own == Kind::scalar;
template <Along Direction, Kind K>
inline constexpr bool beside_reduction<IndexOf<Direction>, K> =
    K == (Direction == Along::row ? Kind::per_column : Kind::per_row);
template <class F, class... Arguments, Kind K>
inline constexpr bool beside_reduction<Call<F, Arguments...>, K> =
    Reduces<F> || (!Crosses<F> && (beside_reduction<Arguments, K> && ...));
/// @endcond

/// That @p Rows, unless it is void, is an operand that can pick rows.
template <class Rows>
struct PickerRule
    : FirstError<Rule<std::is_void_v<Rows>, errors::NotAnIndex<typename Shown<Rows>::type>>> {};
/// @cond
template <class Word, class L>
struct PickerRule<Operand<Kind::per_row, Word, std::int32_t, L>> : FirstError<> {};
/// @endcond

/// That the kind of the output @p Out suits the expression @p E.
template <class Out, class E>
using KindRules = std::conditional_t<
    Out::kind == Kind::matrix, Rule<!has_reduction<E>, errors::ReductionInAMatrix<Named<Out>>>,
    All<Rule<has_reduction<E>, errors::OutputNotAMatrix<Named<Out>>>,
        Rule<beside_reduction<E, Out::kind>, errors::NotReduced<Named<Out>>>,
        Rule<Out::kind != Kind::scalar || !locates<E>, errors::IndexOfBothAxes<Named<Out>>>>>;

}  // namespace heddle::detail
